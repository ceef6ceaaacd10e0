//! `inlay completions`.

use clap_complete::Shell;

use super::output;
use crate::report::Verdict;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The shell that is to read the script
    shell: Shell,
}

pub(super) fn run(arguments: &Arguments, mut inlay: clap::Command) -> anyhow::Result<Verdict> {
    // The generator panics if a write fails, as it does once a reader such as `head` has stopped.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut inlay, "inlay", &mut script);
    output::data(&[String::from_utf8(script)?])?;
    Ok(Verdict::Passed)
}
