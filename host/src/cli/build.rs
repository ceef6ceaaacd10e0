//! `inlay build`.

use std::path::PathBuf;

use super::Status;
use crate::author::Sources;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The pack's folder. The result is DIR/NAME.wasm, where NAME is the folder's name
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    Sources::find(&arguments.folder)?.build()?;
    Ok(Status::Done)
}
