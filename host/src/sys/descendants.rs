//! Ending all that a plugin has started, at any depth, when nobody else will.
//!
//! The engine makes each plugin the leader of a process group, and most descendants stay in it. But a
//! language host starts plugins too, each in a group of its own. A variable that they inherit marks those.

use std::ffi::OsString;
use std::sync::LazyLock;
use std::time::SystemTime;

use rustix::process::{Signal, getpid, kill_process_group, test_kill_process_group};
use sysinfo::{Process, ProcessRefreshKind, RefreshKind, System, UpdateKind};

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
    let mark = OsString::from(format!("{name}={value}"));
    let with_variables = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    if let Ok(system) = System::new_with_specifics(RefreshKind::nothing().with_processes(with_variables)) {
        let own_session = system.process(sysinfo::Pid::from_u32(std::process::id())).and_then(Process::session_id);
        for process in system.processes().values() {
            if process.environ().contains(&mark) && process.session_id() == own_session {
                process.kill();
            }
        }
    }
    signal_group(Signal::KILL);
}

fn signal_group(signal: Signal) {
    if have_own_group() {
        let _ = kill_process_group(getpid(), signal);
    }
}
