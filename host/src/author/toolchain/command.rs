//! Running a toolchain's programs.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::base::diagnostic::Diagnostic;

/// A command for `program` in `folder`. If there is no such program, the error says how to `install` it.
pub(super) fn tool(program: impl Into<OsString>, folder: &Path, install: &str) -> Result<Command, Diagnostic> {
    let program = program.into();
    let Some(found) = which::which(&program).ok().and_then(|found| std::path::absolute(found).ok()) else {
        return Err(Diagnostic::new(format!("`{}` is not on PATH", program.display())).hint(install));
    };
    let mut command = Command::new(found);
    command.current_dir(folder).stdin(Stdio::null()).stderr(Stdio::inherit());
    Ok(command)
}

/// Runs a command, all of whose output is progress.
pub(super) fn run(command: &mut Command) -> Result<()> {
    output_of(command.stdout(std::io::stderr()))?;
    Ok(())
}

/// Runs a command, and returns its standard output.
pub(super) fn output_of(command: &mut Command) -> Result<String> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
    let output = command.output().with_context(|| format!("cannot start `{name}`"))?;
    ensure!(output.status.success(), "`{name}` failed ({})", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
