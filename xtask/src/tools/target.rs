//! Rust compilers for other machines: one that builds packs, and one that checks inlay for macOS.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::conda::Environment;
use crate::process::{CommandExt, find_program};
use crate::progress;
use crate::support::tools::root;

/// What packs are built for.
pub static WASM: Target = Target {
    name: "wasm-toolchain",
    triple: "wasm32-unknown-unknown",
    fallback: Environment { name: "rust", packages: &["rust==1.96.0", "rust-std-wasm32-unknown-unknown==1.96.0"] },
};

/// A Mac with Apple's own processor.
pub static MACOS: Target = Target {
    name: "macos-toolchain",
    triple: "aarch64-apple-darwin",
    fallback: Environment { name: "rust-macos", packages: &["rust==1.96.0", "rust-std-aarch64-apple-darwin==1.96.0"] },
};

/// Every target.
pub static ALL: [&Target; 2] = [&WASM, &MACOS];

/// A machine that Rust has a standard library for.
pub struct Target {
    /// What its toolchain is called on the command line.
    pub name: &'static str,
    /// What `--target` calls it.
    pub triple: &'static str,
    /// For where rustup is absent or cannot download. A standard library fits only its own compiler.
    fallback: Environment,
}

impl Target {
    /// The user's own `rustc` if it has the target, else the one from conda-forge if that is installed.
    pub fn find_compiler(&self) -> Result<Option<PathBuf>> {
        let own = PathBuf::from(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        let library = sysroot(&own)?.join("lib/rustlib").join(self.triple).join("lib");
        Ok(library.is_dir().then_some(own).or_else(|| self.fallback.find("rustc")))
    }

    /// The same, once the target is installed.
    pub fn compiler(&self) -> Result<PathBuf> {
        self.find_compiler()?.with_context(|| format!("no compiler has the target {}", self.triple))
    }

    /// Adds the target with rustup, or failing that gets a second compiler from conda-forge.
    pub(super) fn install(&self) -> Result<()> {
        let triple = self.triple;
        if let Some(rustup) = find_program(&["rustup"]) {
            progress::step("Installing", format!("{triple} with rustup"));
            let mut add = Command::new(rustup);
            match add.current_dir(root()).args(["target", "add", triple]).run() {
                Ok(()) if self.find_compiler()?.is_some() => return Ok(()),
                Ok(()) => eprintln!("warning: the `rustc` in use is not rustup's"),
                Err(error) => eprintln!("warning: {error:#}"),
            }
        }
        progress::step("Installing", format!("Rust with {triple} from conda-forge"));
        progress::with_reminders(self.name, || self.fallback.create())
            .with_context(|| format!("cannot get a Rust compiler for {triple}"))
    }
}

/// The folder of a compiler's own libraries.
pub fn sysroot(rustc: &Path) -> Result<PathBuf> {
    let mut command = Command::new(rustc);
    Ok(command.current_dir(root()).arg("--print=sysroot").read()?.into())
}
