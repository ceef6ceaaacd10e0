//! Giving a stack the toolchains that build packs, offline and with their work kept between runs.

use std::env;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

use super::stack::Stack;
use super::tools::root;

impl Stack {
    /// The same stack, in which `inlay build` works in every language. The Node.js toolchain goes into its `cache`.
    pub fn with_toolchains(self) -> Result<Stack> {
        let tool = |path: &str| {
            let tool = root().join("target/tools").join(path);
            ensure!(tool.exists(), "{} is missing: run `cargo xtask tools`", tool.display());
            Ok(tool)
        };
        symlink(tool("python/bin/componentize-py")?, self.bin().join("componentize-py"))?;
        let cache = self.project().with_file_name("cache");
        let lock = Sha256::digest(std::fs::read(root().join("guest-sdk/typescript/package-lock.json"))?);
        std::fs::create_dir_all(cache.join("toolchains"))?;
        symlink(tool("node")?, cache.join("toolchains").join(hex::encode(lock)))?;

        let home = |variable, usual| {
            env::var_os(variable).map_or_else(|| env::home_dir().unwrap_or_default().join(usual), PathBuf::from)
        };
        let work = root().join("target/new-packs");
        std::fs::create_dir_all(work.join("home"))?;
        let stack = self
            .with_env("INLAY_CACHE_DIR", cache)
            .with_env("CARGO_HOME", home("CARGO_HOME", ".cargo"))
            .with_env("RUSTUP_HOME", home("RUSTUP_HOME", ".rustup"))
            // Its path is among the compiler's flags, so a new one would rebuild every dependency. Go's cache is in it too.
            .with_env("HOME", work.join("home"))
            .with_env("CARGO_TARGET_DIR", work)
            .with_env("CARGO_NET_OFFLINE", "true")
            .with_env("GOPROXY", "off");
        Ok(match tool("conda/rust/bin/rustc") {
            Ok(fallback) => stack.with_env("RUSTC", fallback),
            Err(_) => stack,
        })
    }
}
