//! Packages from npm, as lock files in the repository pin them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::{Prerequisite, Tool};
use crate::files;
use crate::process::CommandExt;
use crate::support::tools::root;

/// What builds and lints TypeScript packs.
pub const TOOLCHAIN: Modules = Modules { name: "node-toolchain", package: "guest-sdk/typescript", folder: "node" };

/// Pulumi's own SDKs.
pub const SDKS: Modules = Modules { name: "node-sdks", package: "examples/languages/typescript", folder: "node-sdks" };

/// The `node_modules` of a package, in a folder of `target/tools`.
pub struct Modules {
    /// What it is called on the command line.
    pub name: &'static str,
    /// The folder of the lock file, in the repository.
    pub package: &'static str,
    folder: &'static str,
}

/// Lets the TypeScript SDK find the toolchain, unless a developer has run `npm ci` in it.
pub fn link_toolchain() -> Result<()> {
    let link = root().join(TOOLCHAIN.package).join("node_modules");
    if !link.exists() {
        files::remove(&link)?;
        symlink("../../target/tools/node/node_modules", link)?;
    }
    Ok(())
}

impl Tool for Modules {
    fn name(&self) -> &'static str {
        self.name
    }

    fn pin(&self) -> Result<String> {
        files::digest(&root().join(self.package), &["package-lock.json"])
    }

    fn outputs(&self) -> Vec<PathBuf> {
        vec![super::folder().join(self.folder).join("node_modules/.package-lock.json")]
    }

    fn prerequisite(&self) -> Prerequisite {
        Prerequisite::Node
    }

    fn install(&self) -> Result<()> {
        let prefix = super::folder().join(self.folder);
        for name in ["package.json", "package-lock.json"] {
            files::write(&prefix.join(name), &fs::read(root().join(self.package).join(name))?)?;
        }
        let mut npm = Command::new("npm");
        npm.args(["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--cache=cache"]).current_dir(&prefix).run()?;
        files::remove(&prefix.join("cache"))
    }
}
