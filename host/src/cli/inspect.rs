//! `inlay inspect`.

use std::path::PathBuf;

use super::{Status, output};
use crate::author::Subject;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A `.wasm` file, or the name of a built-in pack
    #[arg(value_name = "PACK")]
    pack: PathBuf,
    /// Print JSON, with the whole schema of each transform's settings
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let subject = Subject::load(&arguments.pack)?;
    output::data(&[if arguments.json { format!("{:#}\n", subject.to_json()) } else { subject.outline() }])?;
    Ok(Status::Done)
}
