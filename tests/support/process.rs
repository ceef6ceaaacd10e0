//! Commands that a test watches, interrupts or kills while they run.

use std::fs::File;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::process_status;
use super::stack::{Run, Stack};

/// A script that notes its id in `stalled`, ignores SIGINT, and copies its input once there is a file `go`.
const STALL: &str = "#!/bin/sh
trap '' INT
echo $$ > stalled.$$ && mv stalled.$$ stalled
until [ -e go ]; do sleep 0.2; done
exec cat
";

/// A command under way, in a process group of its own as under a shell.
pub struct Running<'a> {
    stack: &'a Stack,
    child: Child,
}

/// A process that a test has started, or one of its descendants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(pub u32);

impl Stack {
    /// Adds [`STALL`] to the project as `./stall`.
    pub fn with_stall(self) -> Self {
        // Written by a child, since a file that this process had open while another test forked cannot be run.
        let script = r#"printf %s "$0" > stall && chmod +x stall"#;
        self.run(self.command("sh").args(["-c", script, STALL])).unwrap().succeeds();
        self
    }

    /// Starts one of this stack's commands.
    pub fn start(&self, command: &mut Command) -> Running<'_> {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| File::create(self.project().join(name)).unwrap());
        Running { stack: self, child: command.stdout(stdout).stderr(stderr).process_group(0).spawn().unwrap() }
    }

    /// This stack's live processes whose command line holds `text`.
    pub fn processes(&self, text: &str) -> Vec<Process> {
        let found = self.leftover_processes().into_iter().filter(|process| process.contains(text));
        found.map(|process| Process(process.split(' ').next().unwrap().parse().unwrap())).collect()
    }

    /// The names in a folder, given from the project.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.project().join(folder)).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Fails after two minutes, which is less than Pulumi's plugins take to notice that the engine is gone.
    #[track_caller]
    pub fn wait_until(&self, mut done: impl FnMut() -> bool) {
        for _ in 0..1200 {
            if done() {
                return;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        let said = ["stdout", "stderr"].map(|name| std::fs::read_to_string(self.project().join(name)));
        panic!(
            "waited in vain, with {:#?}\n{}",
            self.leftover_processes(),
            said.map(Result::unwrap_or_default).concat()
        );
    }

    /// Waits until no process is left but `others`.
    #[track_caller]
    pub fn wait_until_alone(&self, others: &[Process]) {
        self.wait_until(|| self.processes("").iter().all(|process| others.contains(process)));
    }
}

impl Running<'_> {
    pub fn process(&self) -> Process {
        Process(self.child.id())
    }

    /// Waits until `./stall` runs, and returns it.
    #[track_caller]
    pub fn stalled(&mut self) -> Process {
        let file = self.stack.project().join("stalled");
        self.stack.wait_until(|| file.exists() || self.child.try_wait().unwrap().is_some());
        assert!(file.exists(), "{}", self.finish().text());
        Process(self.stack.read("stalled").trim().parse().unwrap())
    }

    /// What a terminal does on Ctrl-C.
    pub fn ctrl_c(&self) {
        kill_process_group(Pid::from_child(&self.child), Signal::INT).unwrap();
    }

    /// Waits for its end.
    #[track_caller]
    pub fn finish(&mut self) -> Run {
        self.stack.wait_until(|| self.child.try_wait().unwrap().is_some());
        let status = self.child.wait().unwrap();
        let code = status.code().unwrap_or(128 + status.signal().unwrap_or_default());
        Run { code, stdout: self.stack.read("stdout"), stderr: self.stack.read("stderr") }
    }
}

impl Process {
    pub fn signal(self, signal: Signal) {
        kill_process(Pid::from_raw(self.0 as i32).unwrap(), signal).unwrap();
    }

    pub fn kill(self) {
        self.signal(Signal::KILL);
    }

    /// Its parent, or 0 if it has ended.
    pub fn parent(self) -> Self {
        Self(process_status::parent(self.0).unwrap_or(0))
    }
}
