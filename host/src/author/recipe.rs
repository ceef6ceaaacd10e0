//! How each language's toolchain turns a folder into a component.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use super::templates::VENDOR;
use crate::base::diagnostic::Diagnostic;

const RUST_TARGET: &str = "wasm32-unknown-unknown";
const GET_RUST: &str = "install rustup from https://rustup.rs, then run `rustup target add wasm32-unknown-unknown`";
const GET_COMPONENTIZE_PY: &str = "run `pip install componentize-py==0.25.1`, or the same with `pipx`";
const GET_NODE: &str = "install Node.js 20.19 or later, as with `nvm install --lts`";

/// A language that packs can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    /// Built by cargo
    Rust,
    /// Built by componentize-py
    Python,
    /// Built by Node.js
    #[value(name = "typescript")]
    TypeScript,
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self:?}")
    }
}

impl Language {
    /// Its folder among the templates.
    pub(super) fn folder(self) -> String {
        self.to_string().to_lowercase()
    }

    /// The file that marks a pack in this language.
    pub(super) fn marker(self) -> &'static str {
        match self {
            Self::Rust => "Cargo.toml",
            Self::Python => "pack.py",
            Self::TypeScript => "pack.ts",
        }
    }

    /// Builds the pack in `folder` into the file `component`. Both paths are absolute.
    pub(super) fn compile(self, folder: &Path, component: &Path) -> Result<()> {
        match self {
            Self::Rust => rust(folder, component),
            Self::Python => python(folder, component),
            Self::TypeScript => typescript(folder, component),
        }
    }
}

fn rust(folder: &Path, component: &Path) -> Result<()> {
    let mut rustc = tool(env::var_os("RUSTC").unwrap_or("rustc".into()), folder, GET_RUST)?;
    let sysroot = PathBuf::from(read(rustc.arg("--print=sysroot"))?.trim_end());
    if !sysroot.join("lib/rustlib").join(RUST_TARGET).is_dir() {
        let missing = Diagnostic::new(format!("Rust has no target `{RUST_TARGET}`"));
        Err(missing.hint(format!("run `rustup target add {RUST_TARGET}`")))?;
    }
    let mut cargo = tool("cargo", folder, GET_RUST)?;
    cargo.args(["build", "--lib", "--release", "--target", RUST_TARGET, "--message-format=json-render-diagnostics"]);
    let messages = read(cargo.env("CARGO_ENCODED_RUSTFLAGS", rust_flags(sysroot).join("\x1f")))?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<Json>(line).ok());
    let manifest = folder.join("Cargo.toml");
    let module = messages
        .filter(|message| message["manifest_path"].as_str().is_some_and(|path| manifest == Path::new(path)))
        .flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default())
        .find_map(|file| file.as_str().filter(|file| file.ends_with(".wasm")).map(PathBuf::from));
    let module = module.ok_or_else(|| {
        Diagnostic::new("cargo made no WebAssembly module").hint("set `crate-type = [\"cdylib\"]` under `[lib]`")
    })?;
    let module = std::fs::read(&module).map_err(|error| Diagnostic::unreadable(&module, &error))?;
    let encoded =
        wit_component::ComponentEncoder::default().validate(true).module(&module).and_then(|mut it| it.encode());
    let encoded = encoded.context("cannot make a component; does the crate call `inlay_sdk::pack!`?")?;
    Ok(std::fs::write(component, encoded)?)
}

/// The user's own flags, and those that keep this machine's folders out of panic messages. The last match counts.
fn rust_flags(sysroot: PathBuf) -> Vec<String> {
    let own = env::var("CARGO_ENCODED_RUSTFLAGS")
        .or_else(|_| env::var("RUSTFLAGS").map(|flags| flags.split_whitespace().collect::<Vec<_>>().join("\x1f")));
    let home = env::home_dir().filter(|home| home.parent().is_some());
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(home.as_ref()?.join(".cargo")));
    let registries =
        cargo_home.iter().flat_map(|home| std::fs::read_dir(home.join("registry/src"))).flatten().flatten();
    let mut registries: Vec<_> = registries.map(|entry| (Some(entry.path()), "crates")).collect();
    registries.sort();
    let folders = [(home, "home"), (Some(sysroot), "rust"), (cargo_home, "cargo")].into_iter().chain(registries);
    let remaps =
        folders.filter_map(|(path, neutral)| Some(format!("--remap-path-prefix={}={neutral}", path?.display())));
    own.into_iter().filter(|own| !own.is_empty()).chain(remaps).collect()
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
        let here = env::current_dir().unwrap_or_default();
        let sdk = sdk.strip_prefix(here).unwrap_or(&sdk).display().to_string();
        let sdk = if sdk.contains(' ') { format!("'{sdk}'") } else { sdk };
        let hint = format!("run `npm ci --prefix {sdk} --omit=dev --ignore-scripts`");
        Err(Diagnostic::new("the TypeScript toolchain is not installed").hint(hint))?;
    }
    run(node.arg(sdk.join("build.mjs")).arg(folder).arg(component))
}

/// A command for `program` in `folder`. If there is no such program, the error says how to `install` it.
fn tool(program: impl Into<OsString>, folder: &Path, install: &str) -> Result<Command, Diagnostic> {
    let program = program.into();
    let found = which::which(&program).ok().and_then(|found| std::path::absolute(found).ok());
    let missing = || Diagnostic::new(format!("`{}` is not on PATH", program.display())).hint(install);
    let mut command = Command::new(found.ok_or_else(missing)?);
    command.current_dir(folder).stdin(Stdio::null()).stderr(Stdio::inherit());
    Ok(command)
}

/// Runs a command, all of whose output is progress.
fn run(command: &mut Command) -> Result<()> {
    read(command.stdout(std::io::stderr())).map(drop)
}

fn read(command: &mut Command) -> Result<String> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
    let output = command.output().with_context(|| format!("cannot start `{name}`"))?;
    ensure!(output.status.success(), "`{name}` failed ({})", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
