//! Packages from PyPI, in virtual environments.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::{Prerequisite, Tool};
use crate::files;
use crate::process::CommandExt;
use crate::support::tools::root;

/// What builds and lints Python packs.
pub const TOOLCHAIN: Environment = Environment {
    name: "python-toolchain",
    folder: "python",
    packages: Packages::Programs(&["componentize-py==0.25.1", "mypy==2.5.0", "ruff==0.17.8"]),
};

/// Pulumi's own SDKs.
pub const SDKS: Environment = Environment {
    name: "python-sdks",
    folder: "python-sdks",
    packages: Packages::Libraries(&["examples/languages/python/requirements.txt", "bench/peers/requirements.txt"]),
};

/// A virtual environment in a folder of `target/tools`.
pub struct Environment {
    /// What it is called on the command line.
    pub name: &'static str,
    folder: &'static str,
    packages: Packages,
}

enum Packages {
    /// Each with its version, and with a program of its own name.
    Programs(&'static [&'static str]),
    /// Those of requirements files in the repository.
    Libraries(&'static [&'static str]),
}

/// A program of the toolchain.
pub fn program(name: &str) -> PathBuf {
    TOOLCHAIN.program(name)
}

impl Environment {
    fn program(&self, name: &str) -> PathBuf {
        super::folder().join(self.folder).join("bin").join(name)
    }
}

impl Tool for Environment {
    fn name(&self) -> &'static str {
        self.name
    }

    /// A virtual environment cannot be moved, so its place counts.
    fn pin(&self) -> Result<String> {
        let packages = match self.packages {
            Packages::Programs(pins) => pins.join(" "),
            Packages::Libraries(lists) => files::digest(&root(), lists)?,
        };
        Ok(format!("{packages} in {}", super::folder().canonicalize()?.display()))
    }

    fn outputs(&self) -> Vec<PathBuf> {
        let pins = if let Packages::Programs(pins) = self.packages { pins } else { &[] };
        let names = pins.iter().filter_map(|pin| pin.split("==").next());
        names.chain(["python"]).map(|name| self.program(name)).collect()
    }

    fn prerequisite(&self) -> Prerequisite {
        Prerequisite::Python
    }

    fn install(&self) -> Result<()> {
        let environment = super::folder().canonicalize()?.join(self.folder);
        Command::new("python3").args(["-m", "venv", "--clear"]).arg(&environment).run()?;
        let mut pip = Command::new(environment.join("bin/python"));
        pip.args(["-m", "pip", "install", "--quiet", "--no-cache-dir"]);
        match self.packages {
            Packages::Programs(pins) => pip.args(pins).run(),
            Packages::Libraries(lists) => {
                let lists = lists.iter().map(|list| format!("--requirement={list}"));
                pip.arg("--no-compile").args(lists).current_dir(root()).run()
            }
        }
    }
}
