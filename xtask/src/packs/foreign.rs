//! Packs in Python and TypeScript, which are too slow to build every time.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::Components;
use crate::process::CommandExt;
use crate::support::tools::root;
use crate::tools::{self, node, python};
use crate::{files, progress};

/// Builds `tests/foreign/LANGUAGE` as `foreign-LANGUAGE`. `cache` keeps each with the digest of its sources.
pub fn build(cache: &Path) -> Result<Components> {
    tools::install(&[python::TOOLCHAIN.name, node::TOOLCHAIN.name])?;
    let mut components = Components::new();
    for (language, toolchain, compile) in [
        ("python", python::TOOLCHAIN.name, python as fn(&str, &Path) -> Command),
        ("typescript", node::TOOLCHAIN.name, typescript),
    ] {
        let (name, folder) = (format!("foreign-{language}"), format!("tests/foreign/{language}"));
        let (component, stamp) = (cache.join(format!("{name}.wasm")), cache.join(format!("{name}.sha256")));
        let sources = [
            folder.clone(),
            format!("guest-sdk/{language}"),
            format!("target/tools/stamps/{toolchain}"),
            "wit".to_owned(),
        ];
        let digest = files::digest(&root(), &sources)?;
        if !component.is_file() || !fs::read_to_string(&stamp).is_ok_and(|built| built == digest) {
            progress::step("Building", format!("pack {name}"));
            files::remove(&stamp)?;
            progress::with_reminders(&name, || compile(&folder, &component).current_dir(root()).run())?;
            files::write(&stamp, digest.as_bytes())?;
        }
        components.insert(name, fs::read(component)?);
    }
    Ok(components)
}

fn python(folder: &str, component: &Path) -> Command {
    let mut command = Command::new(python::program("componentize-py"));
    command.args(["--quiet", "-d", "wit", "-w", "pack", "componentize", "--stub-wasi"]);
    command.args(["-p", folder, "-p", "guest-sdk/python", "inlay_sdk._component", "-o"]).arg(component);
    command
}

fn typescript(folder: &str, component: &Path) -> Command {
    let mut command = Command::new("node");
    command.args(["--no-warnings", "guest-sdk/typescript/build.mjs", folder]).arg(component);
    command
}
