//! `inlay inspect`.

use std::path::PathBuf;

use super::output;
use crate::author::{Subject, inspect};
use crate::report::Verdict;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A `.wasm` file, the name of a built-in pack, or a `.yaml` file of steps
    #[arg(value_name = "PACK")]
    pack: PathBuf,
    /// Print JSON, with the whole schema of each transform's settings
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let subject = Subject::load(&arguments.pack)?;
    let text =
        if arguments.json { format!("{:#}\n", inspect::to_json(&subject)?) } else { inspect::to_text(&subject)? };
    output::data(&[text])?;
    Ok(Verdict::Passed)
}
