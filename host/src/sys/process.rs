//! This process's parent and its children.

use std::path::PathBuf;
use std::process::Command;

use rustix::process::{Pid, Signal, getppid, kill_process};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// The id of the parent, if it is visible from here. It changes when the parent dies.
pub fn parent_id() -> Option<i32> {
    getppid().map(Pid::as_raw_pid)
}

/// The file that the parent runs.
pub fn parent_executable() -> Option<PathBuf> {
    let parent = sysinfo::Pid::from_u32(parent_id()?.try_into().ok()?);
    let with_file = ProcessRefreshKind::nothing().without_tasks().with_exe(UpdateKind::Always);
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[parent]), false, with_file);
    Some(system.process(parent)?.exe()?.to_owned())
}

/// Asks the process `id` to end, as Ctrl-C would.
pub fn interrupt(id: u32) {
    if let Some(id) = id.try_into().ok().and_then(Pid::from_raw) {
        let _ = kill_process(id, Signal::INT);
    }
}

/// Has the kernel kill what `command` starts when the *thread* that starts it ends, however that comes about.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn tie_to_thread(command: &mut Command) {
    use rustix::process::{getpid, set_parent_process_death_signal};

    let parent = getpid();
    let tie = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        // A parent that died before the line above sends no signal.
        if getppid() == Some(parent) { Ok(()) } else { Err(rustix::io::Errno::SRCH.into()) }
    };
    // SAFETY: between `fork` and `exec` this makes two system calls, and neither allocates nor locks.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, tie) };
}

/// Does nothing, since only Linux can end a child with the thread that started it.
#[cfg(not(target_os = "linux"))]
pub fn tie_to_thread(_: &mut Command) {}
