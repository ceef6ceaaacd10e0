//! `inlay push`.

use std::path::PathBuf;

use super::output;
use crate::author::artifact_of;
use crate::registry::{self, Reference};
use crate::report::Verdict;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .wasm pack, or a .yaml file of steps
    #[arg(value_name = "PATH")]
    path: PathBuf,
    /// Where it goes, such as oci://registry.example.com/platform/steps:3.1
    #[arg(value_name = "REFERENCE")]
    reference: String,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    let reference = Reference::of_artifact(&arguments.reference)?;
    anyhow::ensure!(reference.digest.is_none(), "push to a tag: the digest follows from what is pushed");
    let digest = registry::push(&artifact_of(&arguments.path)?, &reference)?;
    output::data(&[format!("{reference}@{digest}\n")])?;
    Ok(Verdict::Passed)
}
