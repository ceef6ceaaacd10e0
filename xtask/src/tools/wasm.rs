//! A Rust compiler that can build packs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::conda::Environment;
use crate::process::{CommandExt, find_program};
use crate::progress;
use crate::support::tools::root;

/// What the toolchain is called on the command line.
pub const NAME: &str = "wasm-toolchain";

/// The target that packs are built for.
pub const TARGET: &str = "wasm32-unknown-unknown";

/// For where rustup is absent or cannot download. A standard library fits only its own compiler.
const FALLBACK: Environment =
    Environment { name: "rust", packages: &["rust==1.96.0", "rust-std-wasm32-unknown-unknown==1.96.0"] };

/// The user's own `rustc` if it has the target, else the one from conda-forge if that is installed.
pub fn find() -> Result<Option<PathBuf>> {
    let own = PathBuf::from(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    let library = sysroot(&own)?.join("lib/rustlib").join(TARGET).join("lib");
    Ok(library.is_dir().then_some(own).or_else(|| FALLBACK.find("rustc")))
}

/// The folder of a compiler's own libraries.
pub fn sysroot(rustc: &Path) -> Result<PathBuf> {
    let mut command = Command::new(rustc);
    Ok(command.current_dir(root()).arg("--print=sysroot").read()?.into())
}

/// Adds the target with rustup, or failing that gets a second compiler from conda-forge.
pub(super) fn install() -> Result<()> {
    if let Some(rustup) = find_program(&["rustup"]) {
        progress::step("Installing", format!("{TARGET} with rustup"));
        let mut add = Command::new(rustup);
        match add.current_dir(root()).args(["target", "add", TARGET]).run() {
            Ok(()) if find()?.is_some() => return Ok(()),
            Ok(()) => eprintln!("warning: the `rustc` in use is not rustup's"),
            Err(error) => eprintln!("warning: {error:#}"),
        }
    }
    progress::step("Installing", format!("Rust with {TARGET} from conda-forge"));
    progress::with_reminders(NAME, || FALLBACK.create())
        .with_context(|| format!("cannot get a Rust compiler for {TARGET}"))
}
