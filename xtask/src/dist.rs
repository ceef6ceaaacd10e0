//! The archives that `pulumi plugin install --file` takes.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use crate::process::CommandExt;
use crate::support::tools::root;
use crate::{files, host, progress};

/// The version of every package in the workspace.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The kinds of plugin that the one executable is.
pub const KINDS: [&str; 2] = ["language", "resource"];

/// Packs `binary`, or else a release build, into `folder`, or else `target/dist`.
pub fn run(binary: Option<PathBuf>, folder: Option<PathBuf>) -> Result<()> {
    let binary = binary.map_or_else(|| host::build("release"), |given| Ok(std::path::absolute(given)?))?;
    write(&binary, &folder.unwrap_or_else(|| root().join("target/dist")))
}

/// Writes an archive for each kind, and a list that `sha256sum --check` reads. The same binary gives the same bytes.
pub fn write(binary: &Path, folder: &Path) -> Result<()> {
    let reported = Command::new(binary).arg("--version").read()?;
    ensure!(reported == format!("inlay {VERSION}"), "{} is not inlay {VERSION}", binary.display());

    let mut checksums = String::new();
    for kind in KINDS {
        let (name, bytes) = (archive_name(kind)?, archive(binary, kind)?);
        files::write(&folder.join(&name), &bytes)?;
        progress::step("Packed", folder.join(&name).display());
        checksums += &format!("{}  {name}\n", hex::encode(Sha256::digest(bytes)));
    }
    let list = folder.join(format!("inlay-v{VERSION}-{}.sha256", platform()?));
    files::write(&list, checksums.as_bytes())?;
    progress::step("Listed", format!("their checksums in {}", list.display()));
    Ok(())
}

/// The name under which Pulumi would ask a server for the plugin.
pub fn archive_name(kind: &str) -> Result<String> {
    Ok(format!("pulumi-{kind}-inlay-v{VERSION}-{}.tar.gz", platform()?))
}

/// This machine, in Go's words.
fn platform() -> Result<&'static str> {
    Ok(match (OS, ARCH) {
        ("linux", "x86_64") => "linux-amd64",
        ("linux", "aarch64") => "linux-arm64",
        ("macos", "x86_64") => "darwin-amd64",
        ("macos", "aarch64") => "darwin-arm64",
        _ => bail!("archives are made only on Linux and macOS, for amd64 or arm64"),
    })
}

fn archive(binary: &Path, kind: &str) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    let plugin = format!("pulumi-{kind}-inlay");
    for (source, name, mode) in [(binary, &*plugin, 0o755), (&root().join("LICENSE"), "LICENSE", 0o644)] {
        let content = fs::read(source).with_context(|| format!("cannot read {}", source.display()))?;
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        header.set_mode(mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        archive.append_data(&mut header, name, content.as_slice())?;
    }
    Ok(archive.into_inner()?.finish()?)
}
