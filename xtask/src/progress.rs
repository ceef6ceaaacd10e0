//! Progress lines on standard error, aligned with cargo's.

use std::fmt::Display;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

const REMINDER_INTERVAL: Duration = Duration::from_secs(30);

/// Says what is about to happen.
pub fn step(verb: &str, subject: impl Display) {
    eprintln!("{verb:>12} {subject}");
}

/// Runs work that may be silent for minutes, and says at intervals that it goes on.
pub fn with_reminders<T>(subject: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let (working, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while finished.recv_timeout(REMINDER_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let seconds = start.elapsed().as_secs();
                let (minutes, seconds) = (seconds / 60, seconds % 60);
                step("Waiting", format!("for {subject} ({minutes}m {seconds:02}s)"));
            }
        });
        let _working = working;
        work()
    })
}
