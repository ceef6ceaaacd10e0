//! Formatters and linters, for Rust and Go.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::{CommandExt, cargo};
use crate::progress;
use crate::tools::{Prerequisite, go};

/// Fails on the first formatter or linter that objects. Changes no file.
pub fn check() -> Result<()> {
    Prerequisite::check(&[Prerequisite::Go, Prerequisite::CCompiler])?;

    progress::step("Linting", "Rust");
    cargo("fmt").args(["--all", "--check"]).run()?;
    cargo("clippy").args(["--workspace", "--all-targets", "--", "-D", "warnings"]).run()?;

    progress::step("Linting", "Go");
    for module in go::MODULES_WITH_CODE {
        let go_root = go::command(module).args(["env", "GOROOT"]).read()?;
        let unformatted =
            Command::new(Path::new(&go_root).join("bin/gofmt")).arg("-l").arg(go::folder(module)).read()?;
        ensure!(unformatted.is_empty(), "run `gofmt -w` on:\n{unformatted}");
        // The first time, vet analyses every dependency too.
        progress::with_reminders("go vet", || go::command(module).args(["vet", "./..."]).run())?;
    }
    Ok(())
}
