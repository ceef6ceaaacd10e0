//! `inlay cache`.

use anyhow::Context;
use bytesize::ByteSize;

use super::environment::Environment;
use super::output;
use crate::base::terminal::printable;
use crate::cache::{MAX_BYTES, Shelf, toolchains};
use crate::report::Verdict;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove all that it holds
    #[command(alias = "clean")]
    Clear,
}

pub(super) fn run(arguments: &Arguments, environment: &Environment) -> anyhow::Result<Verdict> {
    let folder = environment.cache_folder.as_ref().context("there is no cache: set INLAY_CACHE_DIR or HOME")?;
    if let Some(Action::Clear) = arguments.action {
        for entry in Shelf::ALL.into_iter().flat_map(Shelf::entries) {
            std::fs::remove_file(&entry.path).with_context(|| format!("cannot remove `{}`", entry.path.display()))?;
        }
        if let Some(folder) = toolchains() {
            std::fs::remove_dir_all(&folder).with_context(|| format!("cannot remove `{}`", folder.display()))?;
        }
    }
    let mut lines = vec![format!("{}, at most {}\n", printable(&folder.to_string_lossy()), ByteSize(MAX_BYTES))];
    for shelf in Shelf::ALL {
        let entries = shelf.entries();
        let size = ByteSize(entries.iter().map(|entry| entry.bytes).sum());
        lines.push(format!("  {}: {} files, {size}\n", shelf.name(), entries.len()));
    }
    output::data(&lines)?;
    Ok(Verdict::Passed)
}
