//! Getting what the benchmark in `bench/` needs, and starting it.

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;

use crate::process::{CommandExt, cargo};
use crate::tools::{self, node, python};
use crate::{host, packs, progress};

const PEERS: [&str; 7] = [
    "kustomize",
    "conftest",
    "pulumi",
    "pulumi-language-yaml",
    "pulumi-resource-kubernetes",
    node::SDKS.name,
    python::SDKS.name,
];

/// Runs the benchmark on a release build. A relative path in `args` is from the working folder.
pub fn run(args: impl IntoIterator<Item = OsString>) -> Result<()> {
    let inlay = host::build("release")?;
    progress::step("Building", "the benchmark");
    cargo("build").args(["--locked", "--release", "--package", host::PACKAGE, "--package", "inlay-bench"]).run()?;
    tools::install(&PEERS)?;
    packs::build(false)?;
    Command::new(inlay.with_file_name("inlay-bench")).args(args).run()
}
