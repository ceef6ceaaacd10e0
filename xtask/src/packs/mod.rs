//! Building the example and test packs into components.

mod built_in;
mod foreign;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wit_component::ComponentEncoder;

use crate::process::{CommandExt, cargo, cargo_home, remove_variables};
use crate::support::tools::root;
use crate::tools;
use crate::tools::target::{WASM, sysroot};
use crate::{files, progress};

const EXAMPLES: &str = "examples/packs";
const RULES: &str = "examples/rules";
const FIXTURES: &str = "tests/packs";
/// Where packs are compiled.
const BUILD_FOLDER: &str = "target/packs-build";
/// Enough for most calls. Growing a memory and shrinking it again takes two system calls, which stop the other cores too.
const INITIAL_HEAP_BYTES: usize = 128 << 10;

/// Components, by the name of their pack's folder.
type Components = BTreeMap<String, Vec<u8>>;

/// Builds every pack into `target/packs`, and with `update` refreshes the checked-in ones.
pub fn build(update: bool) -> Result<()> {
    tools::install(&[WASM.name])?;
    let root = root();
    let names =
        [names_in(&root.join(EXAMPLES))?, names_in(&root.join(RULES))?, names_in(&root.join(FIXTURES))?].concat();
    ensure!(!names.is_empty(), "no pack is in {EXAMPLES} or {FIXTURES}");

    let target = root.join(BUILD_FOLDER);
    let _lock = files::lock(&target)?;
    progress::step("Building", format!("packs {}", names.join(", ")));
    compile(&names, &target)?;

    let modules = target.join(WASM.triple).join("pack");
    let mut components = Components::new();
    for name in names {
        let module = modules.join(format!("inlay_pack_{}.wasm", name.replace('-', "_")));
        let component = wrap(&module).with_context(|| format!("cannot make a component of {}", module.display()))?;
        components.insert(name, component);
    }
    if update {
        built_in::update(&root, components.clone())?;
        progress::step("Updated", built_in::FOLDER);
    }
    components.extend(foreign::build(&target)?);
    write_components(&root.join("target/packs"), &components)
}

/// The folders in `parent` that hold a crate.
fn names_in(parent: &Path) -> Result<Vec<String>> {
    Ok(files::list(parent)?
        .iter()
        .filter(|folder| folder.join("Cargo.toml").is_file())
        .filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned()))
        .collect())
}

fn compile(names: &[String], target: &Path) -> Result<()> {
    let rustc = WASM.compiler()?;
    let mut flags: Vec<_> = neutral_paths(&rustc)?
        .iter()
        .map(|(path, neutral)| format!("--remap-path-prefix={}={neutral}", path.display()))
        .collect();
    flags.push(format!("-Clink-arg=--initial-heap={INITIAL_HEAP_BYTES}"));
    let mut command = cargo("build");
    remove_variables(&mut command, &["CARGO_PROFILE_", "CARGO_INCREMENTAL", "RUSTC_WORKSPACE_WRAPPER"]);
    command
        .args(["--profile=pack", "--features=inlay-sdk/initial-heap", "--target", WASM.triple, "--target-dir"])
        .arg(target)
        .args(names.iter().map(|name| format!("--package=inlay-pack-{name}")))
        .env("RUSTC", rustc)
        // Cargo reads no other source of flags when this one is set.
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .run()
}

/// Folders of this machine that panic locations would name, and what they say instead.
///
/// Where several match, rustc takes the last.
fn neutral_paths(rustc: &Path) -> Result<Vec<(PathBuf, &'static str)>> {
    let cargo_home = cargo_home()?;
    let registries = files::list(&cargo_home.join("registry/src"))?;
    let mut paths = vec![(root(), "inlay"), (sysroot(rustc)?, "rust"), (cargo_home, "cargo")];
    paths.extend(registries.into_iter().map(|folder| (folder, "crates")));
    Ok(paths)
}

fn wrap(module: &Path) -> Result<Vec<u8>> {
    ComponentEncoder::default().validate(true).module(&fs::read(module)?)?.encode()
}

/// Makes these the only `.wasm` files in a folder.
fn write_components(folder: &Path, components: &Components) -> Result<()> {
    for name in component_names(folder)? {
        if !components.contains_key(&name) {
            files::remove(&component_path(folder, &name))?;
        }
    }
    for (name, component) in components {
        files::write(&component_path(folder, name), component)?;
    }
    Ok(())
}

fn component_names(folder: &Path) -> Result<Vec<String>> {
    Ok(files::list(folder)?
        .iter()
        .filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".wasm"))
        .map(str::to_owned)
        .collect())
}

fn component_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.wasm"))
}
