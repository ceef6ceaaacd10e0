//! The test packs in Python and TypeScript, which are too slow to build every time.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::Components;
use crate::process::CommandExt;
use crate::support::tools::root;
use crate::tools::{self, node, python};
use crate::{files, progress};

/// The components `foreign-python` and `foreign-typescript`. `cache` keeps each with the digest of its sources.
pub fn build(cache: &Path) -> Result<Components> {
    tools::install(&[python::TOOLCHAIN.name, node::TOOLCHAIN.name])?;
    let mut components = Components::new();
    for (language, toolchain, compile) in [
        ("python", python::TOOLCHAIN.name, python as fn(&Path) -> Command),
        ("typescript", node::TOOLCHAIN.name, typescript),
    ] {
        let name = format!("foreign-{language}");
        let (component, stamp) = (cache.join(format!("{name}.wasm")), cache.join(format!("{name}.sha256")));
        let sources = [
            format!("tests/foreign/{language}"),
            format!("guest-sdk/{language}"),
            format!("target/tools/stamps/{toolchain}"),
            "wit".to_owned(),
        ];
        let digest = files::digest(&root(), &sources)?;
        if !component.is_file() || !fs::read_to_string(&stamp).is_ok_and(|built| built == digest) {
            progress::step("Building", format!("pack {name}"));
            files::remove(&stamp)?;
            progress::with_reminders(&name, || compile(&component).current_dir(root()).run())?;
            files::write(&stamp, digest.as_bytes())?;
        }
        components.insert(name, fs::read(component)?);
    }
    Ok(components)
}

fn python(component: &Path) -> Command {
    let mut command = Command::new(python::program("componentize-py"));
    command.args(["--quiet", "-d", "wit", "-w", "pack", "componentize", "--stub-wasi"]);
    command.args(["-p", "tests/foreign/python", "-p", "guest-sdk/python", "inlay_sdk._component", "-o"]).arg(component);
    command
}

fn typescript(component: &Path) -> Command {
    let mut command = Command::new("node");
    command.args(["guest-sdk/typescript/build.mjs", "tests/foreign/typescript"]).arg(component);
    command
}
