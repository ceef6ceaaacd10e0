//! The pinned programs that the tests and the demo run, installed under `target/tools`.

mod conda;
pub mod go;
pub mod node;
mod prerequisite;
pub mod python;
mod stamp;
pub mod target;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub use self::prerequisite::Prerequisite;
use self::stamp::Stamp;
use crate::support::tools::{bin, root};
use crate::{files, progress};

/// Something that `cargo xtask tools` can install.
trait Tool {
    /// What it is called on the command line.
    fn name(&self) -> &'static str;

    /// Text that changes whenever it must be installed again.
    fn pin(&self) -> Result<String>;

    /// The files that installing it makes.
    fn outputs(&self) -> Vec<PathBuf> {
        vec![bin().join(self.name())]
    }

    /// What installing it needs.
    fn prerequisite(&self) -> Prerequisite;

    /// Installs it, over whatever an interrupted attempt has left.
    fn install(&self) -> Result<()>;
}

/// Every tool, the quick ones first, so that a failure shows early.
fn catalogue() -> impl Iterator<Item = &'static dyn Tool> {
    let downloads = conda::PROGRAMS.iter().map(|tool| tool as &dyn Tool);
    let toolchains: [&dyn Tool; 4] = [&python::TOOLCHAIN, &node::TOOLCHAIN, &python::SDKS, &node::SDKS];
    downloads.chain(toolchains).chain(go::PROGRAMS.iter().map(|tool| tool as &dyn Tool))
}

/// The names that [`install`] takes.
pub fn names() -> Vec<&'static str> {
    target::ALL.iter().map(|target| target.name).chain(catalogue().map(Tool::name)).collect()
}

/// Installs those of the named tools that are missing or out of date.
pub fn install(names: &[impl AsRef<str>]) -> Result<()> {
    let is_named = |name: &str| names.iter().any(|named| named.as_ref() == name);
    let _lock = files::lock(&folder())?;

    let mut stale = Vec::new();
    for tool in catalogue().filter(|tool| is_named(tool.name())) {
        let stamp = Stamp::new(tool.name(), tool.pin()?);
        if !stamp.is_current(&tool.outputs()) {
            stale.push((tool, stamp));
        }
    }
    let mut missing_targets = Vec::new();
    for target in target::ALL {
        if is_named(target.name) && target.find_compiler()?.is_none() {
            missing_targets.push(target);
        }
    }

    let mut prerequisites = vec![Prerequisite::CCompiler];
    prerequisites.extend(stale.iter().map(|(tool, _)| tool.prerequisite()));
    prerequisites.extend(missing_targets.iter().map(|_| Prerequisite::TargetInstaller));
    Prerequisite::check(&prerequisites)?;

    for target in missing_targets {
        target.install()?;
    }
    std::fs::create_dir_all(bin())?;
    for (index, (tool, stamp)) in stale.iter().enumerate() {
        let name = tool.name();
        progress::step("Installing", format!("{name} ({} of {})", index + 1, stale.len()));
        stamp
            .renew(|| progress::with_reminders(name, || tool.install()))
            .with_context(|| format!("cannot install {name}"))?;
    }
    if is_named(node::TOOLCHAIN.name) {
        node::link_toolchain()?;
    }
    progress::step("Ready", format!("tools in {}", folder().display()));
    Ok(())
}

fn folder() -> PathBuf {
    root().join("target/tools")
}
