//! Finding and running other programs.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};

use crate::support::tools::root;

/// Ways to run a command in which a failure is an error that quotes it.
pub trait CommandExt {
    /// Runs it, showing its output.
    fn run(&mut self) -> Result<()>;

    /// Runs it and returns its standard output, showing its standard error.
    fn read_bytes(&mut self) -> Result<Vec<u8>>;

    /// As [`CommandExt::read_bytes`], for text, without the final line break.
    fn read(&mut self) -> Result<String> {
        Ok(String::from_utf8(self.read_bytes()?)?.trim_end().to_owned())
    }
}

impl CommandExt for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        check(self, status)
    }

    fn read_bytes(&mut self) -> Result<Vec<u8>> {
        let output = self.stderr(Stdio::inherit()).output();
        let output = output.with_context(|| cannot_start(self))?;
        check(self, output.status)?;
        Ok(output.stdout)
    }
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", command.get_program().display())
}

fn check(command: &Command, status: ExitStatus) -> Result<()> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = words.collect::<Vec<_>>().join(OsStr::new(" "));
    ensure!(status.success(), "`{}` failed ({status})", line.display());
    Ok(())
}

/// A cargo command at the root of the repository.
pub fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg(subcommand).current_dir(root());
    // `cargo run` sets these for xtask. Passed on, they would rerun build scripts that watch them.
    remove_variables(&mut command, &["CARGO_PKG_", "CARGO_MANIFEST_"]);
    command
}

/// The folder in which cargo keeps what it downloads.
pub fn cargo_home() -> Result<PathBuf> {
    let chosen = env::var_os("CARGO_HOME").map(PathBuf::from);
    chosen.or_else(|| Some(env::home_dir()?.join(".cargo"))).context("cannot find cargo's home; set `CARGO_HOME`")
}

/// Keeps inherited variables that begin with any of the prefixes from a command.
pub fn remove_variables(command: &mut Command, prefixes: &[&str]) {
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if prefixes.iter().any(|prefix| text.starts_with(prefix)) {
            command.env_remove(&name);
        }
    }
}

/// The first of these programs that is on PATH.
pub fn find_program(names: &[&str]) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    names
        .iter()
        .flat_map(|name| env::split_paths(&path).map(move |folder| folder.join(name)))
        .find(|program| program.is_file())
}
