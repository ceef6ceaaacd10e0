//! `inlay apply`.

use std::path::Path;

use super::manifests::{Gathered, Sources};
use super::{Status, function, output};
use crate::front::manifest;
use crate::model::Deployment;
use crate::steps::{Pipeline, Reporter, StepSource};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    sources: Sources,
}

pub(super) fn run(Arguments { sources }: &Arguments) -> anyhow::Result<Status> {
    if manifest::helm_plugin::is_running() {
        crate::base::terminal::echo_to_terminal();
    }
    let inputs = sources.inputs()?;
    if let Some(list) = manifest::ResourceList::recognise(&inputs) {
        return function::run(&list, sources);
    }
    let pipeline = Pipeline::load(&StepSource::read(sources.config()?)?, manifest::WAY_IN, Deployment::default())?;
    let gathered = Gathered::new(Reporter::new(pipeline.steps(), Path::new("")));
    let patched = manifest::patch(&pipeline, &inputs, &|outcome, location| gathered.record(outcome, &location));
    let (mut reporter, lines) = gathered.finish();
    let pieces = match patched {
        Ok(pieces) => pieces,
        Err(error) => return error.conclude(&mut reporter),
    };
    reporter.finish(None)?;
    let status = output::conclude(&reporter, &lines);
    if status == Status::Done {
        output::data(&pieces)?;
    }
    Ok(status)
}
