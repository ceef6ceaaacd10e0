//! Renewing the host's table of the cloud types that take tags.

use std::process::Command;

use anyhow::Result;

use crate::process::CommandExt;
use crate::support::tools::root;
use crate::tools::python;
use crate::{files, progress, tools};

const SDKS: [&str; 4] =
    ["pulumi-aws==7.51.1", "pulumi-aws-native==1.84.0", "pulumi-azure-native==3.29.0", "pulumi-gcp==10.2.0"];
const TABLE: &str = "host/src/cloud/tagging.txt";

/// Writes the table from the pinned SDKs for Python, which are only read.
pub fn update() -> Result<()> {
    tools::install(&[python::TOOLCHAIN.name])?;
    let (folder, python) = (tempfile::tempdir()?, || Command::new(python::program("python")));
    progress::step("Downloading", SDKS.join(", "));
    let download = ["-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest"];
    python().args(download).arg(folder.path()).args(SDKS).run()?;
    let wheels = std::fs::read_dir(folder.path())?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    let table = python().arg(root().join("xtask/tags.py")).args(wheels).read()?;
    files::write(&root().join(TABLE), format!("{}\n", table.trim_end()).as_bytes())?;
    progress::step("Updated", TABLE);
    Ok(())
}
