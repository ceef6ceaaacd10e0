//! `inlay build`.

use std::path::PathBuf;

use crate::author::{BuildEnvironment, Sources};
use crate::report::Verdict;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The pack's folder. The result is DIR/NAME.wasm, where NAME is the folder's name
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

pub(super) fn run(arguments: &Arguments, environment: &BuildEnvironment) -> anyhow::Result<Verdict> {
    Sources::find(&arguments.folder)?.build(environment)?;
    Ok(Verdict::Passed)
}
