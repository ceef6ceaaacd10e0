//! How each language's toolchain turns a folder into a component.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use super::language::Language;
use super::templates::VENDOR;
use crate::base::diagnostic::Diagnostic;

const RUST_TARGET: &str = "wasm32-unknown-unknown";
/// What parts the flags in `CARGO_ENCODED_RUSTFLAGS`.
const FLAG_SEPARATOR: &str = "\x1f";
const GET_RUST: &str = "install rustup from https://rustup.rs, then run `rustup target add wasm32-unknown-unknown`";
const GET_COMPONENTIZE_PY: &str = "run `pip install componentize-py==0.25.1`, or the same with `pipx`";
const GET_NODE: &str = "install Node.js 20.19 or later, as with `nvm install --lts`";

/// What building a pack needs to know of the user's environment. A toolchain inherits the rest.
#[derive(Clone, Debug, Default)]
pub struct BuildEnvironment {
    /// `RUSTC`.
    pub rustc: Option<OsString>,
    /// `RUSTFLAGS`, in which spaces part the flags.
    pub rust_flags: Option<String>,
    /// `CARGO_ENCODED_RUSTFLAGS`, which cargo prefers to `RUSTFLAGS`.
    pub encoded_rust_flags: Option<String>,
    /// `CARGO_HOME`.
    pub cargo_home: Option<PathBuf>,
    /// The user's home folder.
    pub home: Option<PathBuf>,
}

/// Builds the pack in `folder` into the file `component`. Both paths are absolute.
pub(super) fn compile(
    language: Language,
    folder: &Path,
    component: &Path,
    environment: &BuildEnvironment,
) -> Result<()> {
    match language {
        Language::Rust => rust(folder, component, environment),
        Language::Python => python(folder, component),
        Language::TypeScript => typescript(folder, component),
    }
}

fn rust(folder: &Path, component: &Path, environment: &BuildEnvironment) -> Result<()> {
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

fn python(folder: &Path, component: &Path) -> Result<()> {
    let mut command = tool("componentize-py", folder, GET_COMPONENTIZE_PY)?;
    command.args(["--quiet", "-d", &format!("{VENDOR}/wit"), "-w", "pack", "componentize", "--stub-wasi"]);
    command.args(["-p", ".", "-p", VENDOR, "inlay_sdk._component", "-o"]).arg(component);
    run(command.env("RUST_BACKTRACE", "0"))
}

fn typescript(folder: &Path, component: &Path) -> Result<()> {
    let mut node = tool("node", folder, GET_NODE)?;
    let sdk = folder.join(VENDOR).join("guest-sdk/typescript");
    // npm writes this file last.
    if !sdk.join("node_modules/.package-lock.json").is_file() {
        let here = std::env::current_dir().unwrap_or_default();
        let sdk = sdk.strip_prefix(here).unwrap_or(&sdk).display().to_string();
        let sdk = if sdk.contains(' ') { format!("'{sdk}'") } else { sdk };
        let hint = format!("run `npm ci --prefix {sdk} --omit=dev --ignore-scripts`");
        return Err(Diagnostic::new("the TypeScript toolchain is not installed").hint(hint).into());
    }
    run(node.arg(sdk.join("build.mjs")).arg(folder).arg(component))
}

/// A command for `program` in `folder`. If there is no such program, the error says how to `install` it.
fn tool(program: impl Into<OsString>, folder: &Path, install: &str) -> Result<Command, Diagnostic> {
    let program = program.into();
    let Some(found) = which::which(&program).ok().and_then(|found| std::path::absolute(found).ok()) else {
        return Err(Diagnostic::new(format!("`{}` is not on PATH", program.display())).hint(install));
    };
    let mut command = Command::new(found);
    command.current_dir(folder).stdin(Stdio::null()).stderr(Stdio::inherit());
    Ok(command)
}

/// Runs a command, all of whose output is progress.
fn run(command: &mut Command) -> Result<()> {
    output_of(command.stdout(std::io::stderr()))?;
    Ok(())
}

/// Runs a command, and returns its standard output.
fn output_of(command: &mut Command) -> Result<String> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
    let output = command.output().with_context(|| format!("cannot start `{name}`"))?;
    ensure!(output.status.success(), "`{name}` failed ({})", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
