//! Ending all that a plugin has started, at any depth, when nobody else will.
//!
//! The engine makes each plugin the leader of a process group, and most descendants stay in it. But a
//! language host starts plugins too, each in a group of its own. A variable that they inherit marks those.

use std::sync::LazyLock;
use std::time::SystemTime;

use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group, test_kill_process_group};

/// The variable's name, and a value that no other process has had.
pub static MARK: LazyLock<(&str, String)> = LazyLock::new(|| {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    ("INLAY_STARTED_BY", format!("{}-{}", std::process::id(), now.as_nanos()))
});

/// Whether this process has a group of its own. Another's group is not inlay's to signal.
pub fn have_own_group() -> bool {
    // Signal 0 to the group of id 1 would go to every process.
    !getpid().is_init() && test_kill_process_group(getpid()).is_ok()
}

/// Asks the group to end, as the engine would.
pub fn interrupt() {
    signal_group(Signal::INT);
}

/// Kills them, and this process with its group. A daemon, which has left the session, is spared.
pub fn kill() {
    let (name, value) = &*MARK;
    let mark = format!("{name}={value}");
    let own_session = session("self");
    for id in all_processes() {
        if session(id.as_raw_pid()) == own_session && has_variable(id, &mark) {
            let _ = kill_process(id, Signal::KILL);
        }
    }
    signal_group(Signal::KILL);
}

/// Only Linux lists them, so elsewhere there are none.
fn all_processes() -> impl Iterator<Item = Pid> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
}

/// Whether the process started with `assignment`, which is `NAME=value`, in its environment.
fn has_variable(id: Pid, assignment: &str) -> bool {
    let variables = std::fs::read(format!("/proc/{}/environ", id.as_raw_pid())).unwrap_or_default();
    variables.split(|byte| *byte == 0).any(|variable| variable == assignment.as_bytes())
}

/// The id of a process's session. It is read from `/proc`, since `getsid` cannot say that a session was made outside
/// this container.
fn session(process: impl std::fmt::Display) -> Option<String> {
    let status = std::fs::read(format!("/proc/{process}/stat")).ok()?;
    // After the name come the state, the parent, the group and the session.
    String::from_utf8_lossy(&status).rsplit(')').next()?.split_whitespace().nth(3).map(String::from)
}

fn signal_group(signal: Signal) {
    if have_own_group() {
        let _ = kill_process_group(getpid(), signal);
    }
}
