//! `inlay completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Status, output};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The shell that is to read the script
    shell: Shell,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    // The generator panics if a write fails, as it does once a reader such as `head` has stopped.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::Arguments::command(), "inlay", &mut script);
    output::data(&[String::from_utf8(script)?])?;
    Ok(Status::Done)
}
