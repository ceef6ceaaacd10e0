//! The author's loop: `inlay new`, `build`, `test` and `inspect`.

mod cases;
mod commands;
mod frozen;
mod languages;
mod steps;
mod tutorial;

use std::env;
use std::path::PathBuf;

use crate::support::stack::Stack;
use crate::support::{folder, tools};

/// An empty folder outside the checkout, in which cargo builds offline and keeps its work between runs.
fn with_rust() -> Stack {
    let home =
        |variable, usual| env::var_os(variable).map_or_else(|| env::home_dir().unwrap().join(usual), PathBuf::from);
    let work = tools::root().join("target/new-packs");
    std::fs::create_dir_all(work.join("home")).unwrap();
    let stack = folder(&[])
        .with_env("CARGO_HOME", home("CARGO_HOME", ".cargo"))
        .with_env("RUSTUP_HOME", home("RUSTUP_HOME", ".rustup"))
        // Its path is among the compiler's flags, so a new one would rebuild every dependency.
        .with_env("HOME", work.join("home"))
        .with_env("CARGO_TARGET_DIR", work)
        .with_env("CARGO_NET_OFFLINE", "true");
    let fallback = tools::root().join("target/tools/conda/rust/bin/rustc");
    if fallback.exists() { stack.with_env("RUSTC", fallback) } else { stack }
}
