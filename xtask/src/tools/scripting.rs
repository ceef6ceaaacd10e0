//! The toolchains and linters for Python and TypeScript, each in a folder of its own.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{Prerequisite, Tool, folder};
use crate::files;
use crate::process::CommandExt;
use crate::support::tools::root;

/// What the Python toolchain is called on the command line.
pub const PYTHON: &str = "python-toolchain";
/// What the Node toolchain is called on the command line.
pub const NODE: &str = "node-toolchain";
/// The TypeScript SDK, whose lock file pins the Node toolchain.
pub const TYPESCRIPT_SDK: &str = "guest-sdk/typescript";

const PYTHON_PACKAGES: [&str; 3] = ["componentize-py==0.25.1", "mypy==2.5.0", "ruff==0.17.8"];
const NODE_MANIFESTS: [&str; 2] = ["package.json", "package-lock.json"];

/// A program of the Python toolchain.
pub fn python_program(name: &str) -> PathBuf {
    folder().join("python/bin").join(name)
}

/// Lets the TypeScript SDK find the Node toolchain, unless a developer has run `npm ci` in it.
pub fn link_node_modules() -> Result<()> {
    let link = root().join(TYPESCRIPT_SDK).join("node_modules");
    if !link.exists() {
        files::remove(&link)?;
        symlink("../../target/tools/node/node_modules", link)?;
    }
    Ok(())
}

/// A virtual environment.
pub(super) struct Python;

impl Tool for Python {
    fn name(&self) -> &'static str {
        PYTHON
    }

    /// A virtual environment cannot be moved, so its place counts.
    fn pin(&self) -> Result<String> {
        Ok(format!("{} in {}", PYTHON_PACKAGES.join(" "), folder().canonicalize()?.display()))
    }

    fn outputs(&self) -> Vec<PathBuf> {
        ["python", "componentize-py", "mypy", "ruff"].map(python_program).into()
    }

    fn prerequisite(&self) -> Prerequisite {
        Prerequisite::Python
    }

    fn install(&self) -> Result<()> {
        pip_install(&folder().canonicalize()?.join("python"), &PYTHON_PACKAGES)
    }
}

/// What the TypeScript SDK's lock file names.
pub(super) struct Node;

impl Tool for Node {
    fn name(&self) -> &'static str {
        NODE
    }

    fn pin(&self) -> Result<String> {
        files::digest(&root().join(TYPESCRIPT_SDK), &["package-lock.json"])
    }

    fn outputs(&self) -> Vec<PathBuf> {
        vec![folder().join("node/node_modules/.package-lock.json")]
    }

    fn prerequisite(&self) -> Prerequisite {
        Prerequisite::Node
    }

    fn install(&self) -> Result<()> {
        npm_install(&folder().join("node"), &root().join(TYPESCRIPT_SDK))
    }
}

/// Makes `environment` anew, and runs `pip install` in it.
pub(super) fn pip_install(environment: &Path, args: &[impl AsRef<OsStr>]) -> Result<()> {
    Command::new("python3").args(["-m", "venv", "--clear"]).arg(environment).run()?;
    let mut pip = Command::new(environment.join("bin/python"));
    pip.args(["-m", "pip", "install", "--quiet", "--no-cache-dir"]).args(args).run()
}

/// Installs under `prefix` what the lock file of `package` names.
pub(super) fn npm_install(prefix: &Path, package: &Path) -> Result<()> {
    for name in NODE_MANIFESTS {
        files::write(&prefix.join(name), &fs::read(package.join(name))?)?;
    }
    let mut npm = Command::new("npm");
    npm.args(["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--cache=cache"]).current_dir(prefix).run()?;
    files::remove(&prefix.join("cache"))
}
