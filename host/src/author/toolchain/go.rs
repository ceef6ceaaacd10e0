//! Building a pack with stock Go, which makes a module for WASI. An adapter takes the place of that.

use std::path::Path;

use anyhow::{Context, Result};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

use super::command::{run, tool};

const GET_GO: &str = "install Go 1.24 or later, from https://go.dev/dl";
const CONTRACT: &str = include_str!("../../../wit/pack.wit");
const ADAPTER: &str = include_str!("go_adapter.wat");
/// What the adapter itself uses of the contract.
const ADAPTER_WORLD: &str = "world adapter { import host; }";

pub(super) fn compile(folder: &Path, component: &Path) -> Result<()> {
    let module = component.with_extension("module");
    let mut go = tool("go", folder, GET_GO)?;
    // Without these flags the module would hold the folder, the commit and an id of the build.
    go.args(["build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid="]);
    run(go.arg("-o").arg(&module).arg(".").envs([("GOOS", "wasip1"), ("GOARCH", "wasm"), ("CGO_ENABLED", "0")]))?;
    let encoded =
        component_of(std::fs::read(module)?).context("cannot make a component; does the pack call `inlay.Serve`?")?;
    Ok(std::fs::write(component, encoded)?)
}

fn component_of(mut module: Vec<u8>) -> Result<Vec<u8>> {
    let mut adapter = wat::parse_str(ADAPTER)?;
    let mut resolve = Resolve::default();
    let package = resolve.push_str("pack.wit", &format!("{CONTRACT}\n{ADAPTER_WORLD}"))?;
    for (wasm, world) in [(&mut module, "pack"), (&mut adapter, "adapter")] {
        let world = resolve.select_world(&[package], Some(world))?;
        embed_component_metadata(wasm, &resolve, world, StringEncoding::UTF8)?;
    }
    ComponentEncoder::default().validate(true).module(&module)?.adapter("wasi_snapshot_preview1", &adapter)?.encode()
}
