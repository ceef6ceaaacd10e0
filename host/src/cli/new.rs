//! `inlay new`.

use std::path::PathBuf;

use crate::author::{self, Language};
use crate::base::terminal::{printable, tell};
use crate::report::Verdict;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The folder to make. Its last part names the pack
    #[arg(value_name = "NAME")]
    folder: PathBuf,
    /// What the pack is written in
    #[arg(short, long, value_enum, default_value = "rust")]
    language: Language,
}

pub(super) fn run(Arguments { folder, language }: &Arguments) -> anyhow::Result<Verdict> {
    author::create(folder, *language)?;
    let folder = folder.display().to_string();
    tell(&format!("Made a {language} pack in {0}. Build and test it with `inlay test {0}`.", printable(&folder)));
    Ok(Verdict::Passed)
}
