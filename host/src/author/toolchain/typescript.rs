//! Building a pack with Node.js. One installation of the toolchain serves all packs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use super::command::{run, tool};
use crate::author::templates::VENDOR;
use crate::base::terminal::tell;
use crate::cache;
use crate::sys::files::replace_link;

const GET_NODE: &str = "install Node.js 20.19 or later, as with `nvm install --lts`";
const MODULES: &str = "node_modules";
const LOCK: &str = "package-lock.json";

pub(super) fn compile(folder: &Path, component: &Path) -> Result<()> {
    let mut node = tool("node", folder, GET_NODE)?;
    let sdk = folder.join(VENDOR).join("guest-sdk/typescript");
    // npm writes this file last.
    if !sdk.join(MODULES).join(".package-lock.json").is_file() {
        let modules = shared_toolchain(&sdk)?.join(MODULES);
        _ = std::fs::remove_dir_all(sdk.join(MODULES));
        replace_link(&modules, &sdk.join(MODULES))?;
    }
    run(node.arg("--no-warnings").arg(sdk.join("build.mjs")).arg(folder).arg(component))
}

/// The folder in the cache that holds what the lock file of `sdk` pins. It appears whole or not at all.
fn shared_toolchain(sdk: &Path) -> Result<PathBuf> {
    let toolchains =
        cache::toolchains().context("there is no cache for the TypeScript toolchain: set INLAY_CACHE_DIR")?;
    let toolchain = std::path::absolute(&toolchains)?.join(hex::encode(Sha256::digest(std::fs::read(sdk.join(LOCK))?)));
    if toolchain.is_dir() {
        return Ok(toolchain);
    }
    tell("Installing the TypeScript toolchain, once for all packs");
    let draft = tempfile::tempdir_in(toolchains)?;
    for name in ["package.json", LOCK] {
        std::fs::copy(sdk.join(name), draft.path().join(name))?;
    }
    run(tool("npm", draft.path(), GET_NODE)?.args([
        "ci",
        "--omit=dev",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
    ]))?;
    match std::fs::rename(draft.path(), &toolchain) {
        // Another build may have got there first.
        Err(error) if !toolchain.is_dir() => Err(error.into()),
        _ => Ok(toolchain),
    }
}
