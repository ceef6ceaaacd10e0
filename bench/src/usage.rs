//! What a command costs, with every process that it starts.
//!
//! The command runs under a second copy of this program, which adopts its orphans. That copy is also
//! small, and Linux counts the memory of a process's parent towards its peak.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rustix::process::{WaitOptions, getpid, set_child_subreaper, wait};
use serde::{Deserialize, Serialize};

use crate::rounds::median;
use crate::support::stack::Stack;
use crate::table::{self, size, time};

const FLAG: &str = "--report-usage-of";

/// Times are in seconds.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Usage {
    pub elapsed: f64,
    pub processor: f64,
    /// The peak resident bytes of the largest process.
    pub memory: f64,
}

impl Usage {
    /// Runs `words` in the stack's project, and returns its cost and its standard output.
    pub fn of(stack: &Stack, words: &[&str]) -> Result<(Self, String)> {
        let run = stack.run(stack.command(std::env::current_exe()?).arg(FLAG).args(words))?;
        ensure!(run.code == 0, "`{}` failed:\n{}", words.join(" "), run.text());
        Ok((serde_json::from_str(run.stderr.lines().last().unwrap_or_default())?, run.stdout))
    }

    /// Prints it as the row called `name`.
    pub fn show(self, name: &str) {
        table::row(name, &[time(self.elapsed), time(self.processor), size(self.memory)]);
    }

    /// The median of each figure.
    pub fn median(all: &[Self]) -> Self {
        let of = |figure: fn(&Self) -> f64| median(all.iter().map(figure));
        Self { elapsed: of(|it| it.elapsed), processor: of(|it| it.processor), memory: of(|it| it.memory) }
    }
}

/// If this process is the second copy, runs the command and ends standard error with its cost.
pub fn serve_if_asked() -> Option<Result<()>> {
    let mut words = std::env::args_os().skip(1);
    words.next().filter(|word| word == FLAG)?;
    Some(report(Command::new(words.next()?).args(words)))
}

fn report(command: &mut Command) -> Result<()> {
    set_child_subreaper(Some(getpid()))?;
    let start = Instant::now();
    let status = command.status().context("cannot start the command")?;
    let elapsed = start.elapsed().as_secs_f64();
    ensure!(status.success(), "{status}");
    while wait(WaitOptions::empty()).is_ok() {}
    let used = of_children();
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let (processor, memory) = (seconds(used.ru_utime) + seconds(used.ru_stime), used.ru_maxrss as f64 * 1024.0);
    eprintln!("\n{}", serde_json::to_string(&Usage { elapsed, processor, memory })?);
    Ok(())
}

#[allow(unsafe_code)]
fn of_children() -> libc::rusage {
    // SAFETY: `rusage` is plain integers, and `getrusage` only writes to the one that it is given.
    unsafe {
        let mut used = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut used);
        used
    }
}
