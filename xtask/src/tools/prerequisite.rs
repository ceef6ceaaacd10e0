//! What the machine must have already, checked before any long work.

use std::collections::BTreeSet;
use std::env;
use std::process::Command;

use anyhow::{Result, ensure};

use super::{conda, go};
use crate::process::find_program;

const GET_CONDA: &str = "install micromamba (https://mamba.readthedocs.io) or Miniforge";

/// A program that xtask needs and does not install.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prerequisite {
    /// A Go toolchain that is new enough for every module.
    Go,
    /// A C compiler, for wasmtime's build script and for linking.
    CCompiler,
    /// micromamba, mamba or conda.
    Conda,
    /// rustup, or failing that a conda client.
    TargetInstaller,
    /// Python, with its `venv` module.
    Python,
    /// Node.js and npm.
    Node,
}

impl Prerequisite {
    /// Fails if any is missing, naming each such one and how to get it.
    pub fn check(needed: &[Prerequisite]) -> Result<()> {
        let needed = BTreeSet::from_iter(needed);
        let missing: Vec<_> = needed.iter().filter_map(|it| it.complaint()).collect();
        ensure!(missing.is_empty(), "missing prerequisites:\n  - {}", missing.join("\n  - "));
        Ok(())
    }

    fn complaint(self) -> Option<String> {
        match self {
            Prerequisite::Go => go_complaint(),
            Prerequisite::CCompiler => {
                let found = env::var_os("CC").is_some() || find_program(&["cc"]).is_some();
                (!found).then(|| {
                    "a C compiler (`cc`): install gcc or clang, as with `apt install build-essential`".to_owned()
                })
            }
            Prerequisite::Python => {
                let probe = Command::new("python3").args(["-c", "import ensurepip, venv"]).output();
                (!probe.is_ok_and(|probe| probe.status.success()))
                    .then(|| "`python3` with `venv`: install it, as with `apt install python3-venv`".to_owned())
            }
            Prerequisite::Node => find_program(&["node"])
                .and(find_program(&["npm"]))
                .is_none()
                .then(|| "`node` and `npm`: install Node.js 20.19 or later from https://nodejs.org".to_owned()),
            Prerequisite::Conda => conda::client()
                .is_none()
                .then(|| format!("a conda client (`micromamba`, `mamba` or `conda`): {GET_CONDA}")),
            Prerequisite::TargetInstaller => {
                let found = find_program(&["rustup"]).or_else(conda::client).is_some();
                (!found).then(|| {
                    "`rustup` or a conda client, to get Rust's other targets: install \
                     rustup from https://rustup.rs"
                        .to_owned()
                })
            }
        }
    }
}

fn go_complaint() -> Option<String> {
    const GET_GO: &str = "install the current release from https://go.dev/dl";
    // Loading a module is what makes Go compare its version with the module's.
    go::PROGRAMS.iter().find_map(|program| match go::command(program.module).args(["list", "-m"]).output() {
        Ok(output) if output.status.success() => None,
        Ok(output) => {
            let reason = String::from_utf8_lossy(&output.stderr);
            Some(format!("a newer Go ({}): {GET_GO}", reason.trim_end()))
        }
        Err(_) => Some(format!("Go (`go`): {GET_GO}")),
    })
}
