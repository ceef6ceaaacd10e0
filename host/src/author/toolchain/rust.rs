//! Building a pack with cargo.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value as Json;

use super::command::{output_of, tool};
use super::environment::BuildEnvironment;
use crate::base::diagnostic::Diagnostic;
use crate::base::terminal::tell;

const RUST_TARGET: &str = "wasm32-unknown-unknown";
/// What parts the flags in `CARGO_ENCODED_RUSTFLAGS`.
const FLAG_SEPARATOR: &str = "\x1f";
const GET_RUST: &str = "install rustup from https://rustup.rs, then run `rustup target add wasm32-unknown-unknown`";
/// What the standard library says if `println!` fails. It is linked in only where that is used.
const STANDARD_PRINTING: &[u8] = b"failed printing to ";

pub(super) fn compile(folder: &Path, component: &Path, environment: &BuildEnvironment) -> Result<()> {
    let mut rustc = tool(environment.rustc.clone().unwrap_or("rustc".into()), folder, GET_RUST)?;
    let sysroot = PathBuf::from(output_of(rustc.arg("--print=sysroot"))?.trim_end());
    if !sysroot.join("lib/rustlib").join(RUST_TARGET).is_dir() {
        let missing = Diagnostic::new(format!("Rust has no target `{RUST_TARGET}`"));
        return Err(missing.hint(format!("run `rustup target add {RUST_TARGET}`")).into());
    }

    let mut flags = own_rust_flags(environment);
    flags.extend(path_remapping_flags(&sysroot, environment));
    let mut cargo = tool("cargo", folder, GET_RUST)?;
    cargo.args(["build", "--lib", "--release", "--target", RUST_TARGET, "--message-format=json-render-diagnostics"]);
    let messages = output_of(cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join(FLAG_SEPARATOR)))?;

    let Some(module) = built_module(&messages, &folder.join("Cargo.toml")) else {
        let missing = Diagnostic::new("cargo made no WebAssembly module");
        return Err(missing.hint("set `crate-type = [\"cdylib\"]` under `[lib]`").into());
    };
    let module = std::fs::read(&module).map_err(|error| Diagnostic::unreadable(&module, &error))?;
    if memchr::memmem::find(&module, STANDARD_PRINTING).is_some() {
        tell(
            "warning: the standard `println!` prints nothing in a pack. Add `use inlay_sdk::print::println;`, or call `log`",
        );
    }
    let encoded = component_of(&module).context("cannot make a component; does the crate call `inlay_sdk::pack!`?")?;
    Ok(std::fs::write(component, encoded)?)
}

/// The `.wasm` file that cargo's `messages` name for the crate of `manifest`.
fn built_module(messages: &str, manifest: &Path) -> Option<PathBuf> {
    for line in messages.lines() {
        let Ok(message) = serde_json::from_str::<Json>(line) else { continue };
        if message["manifest_path"].as_str().map(Path::new) != Some(manifest) {
            continue;
        }
        let mut files = message["filenames"].as_array().into_iter().flatten().filter_map(Json::as_str);
        if let Some(module) = files.find(|file| file.ends_with(".wasm")) {
            return Some(module.into());
        }
    }
    None
}

fn component_of(module: &[u8]) -> Result<Vec<u8>> {
    wit_component::ComponentEncoder::default().validate(true).module(module)?.encode()
}

/// The flags that the user set. Cargo reads only one variable, so they must be repeated in the one that inlay sets.
fn own_rust_flags(environment: &BuildEnvironment) -> Vec<String> {
    match (&environment.encoded_rust_flags, &environment.rust_flags) {
        (Some(encoded), _) if encoded.is_empty() => Vec::new(),
        (Some(encoded), _) => encoded.split(FLAG_SEPARATOR).map(str::to_owned).collect(),
        (None, Some(spaced)) => spaced.split_whitespace().map(str::to_owned).collect(),
        (None, None) => Vec::new(),
    }
}

/// Flags that keep this machine's folders out of panic messages. The last match counts, so the widest comes first.
fn path_remapping_flags(sysroot: &Path, environment: &BuildEnvironment) -> Vec<String> {
    let mut flags = Vec::new();
    // A home of `/` would match every path.
    let home = environment.home.as_deref().filter(|home| home.parent().is_some());
    if let Some(home) = home {
        flags.push(remap(home, "home"));
    }
    flags.push(remap(sysroot, "rust"));
    if let Some(cargo_home) = environment.cargo_home.clone().or(home.map(|home| home.join(".cargo"))) {
        flags.push(remap(&cargo_home, "cargo"));
        for registry in registry_folders(&cargo_home) {
            flags.push(remap(&registry, "crates"));
        }
    }
    flags
}

fn remap(folder: &Path, neutral: &str) -> String {
    format!("--remap-path-prefix={}={neutral}", folder.display())
}

/// Where cargo unpacks the crates of each registry. They are sorted, since other flags would make it build again.
fn registry_folders(cargo_home: &Path) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(cargo_home.join("registry/src")) else { return Vec::new() };
    let mut folders: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    folders.sort();
    folders
}
