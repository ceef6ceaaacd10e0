//! `inlay check`.

use std::path::Path;

use rayon::prelude::*;

use super::manifests::{Gathered, Sources};
use super::{Status, output, sarif};
use crate::base::diagnostic::Diagnostic;
use crate::front::manifest;
use crate::front::pulumi::policy::{self, PolicyFile};
use crate::front::pulumi::state;
use crate::model::Deployment;
use crate::steps::{Level, Pipeline, Reporter, Severity, StepSource, WayIn};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    sources: Sources,
    /// Print the JSON report
    #[arg(long)]
    json: bool,
    /// Print the findings as SARIF, for code review tools
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let config = arguments.sources.config()?;
    let config = if config.is_dir() { &config.join(policy::FILE) } else { config };
    let (steps, default_level) = match config.file_name().is_some_and(|name| name == policy::FILE) {
        true => (PolicyFile::read(config)?.steps, policy::WAY_IN.default_level),
        false => (StepSource::read(config)?, Level::Remediate),
    };
    // Nothing is written, so no effect is out of reach. As in a preview, what is encrypted is undecided.
    let way_in = WayIn { default_level, options: Ok(()), omit: Ok(()), secrecy: Ok(()) };
    let pipeline = Pipeline::load(&steps, way_in, Deployment { preview: true, ..Deployment::default() })?;
    let inputs = arguments.sources.inputs()?;
    // A failed `pulumi stack export` or `helm template` leaves nothing, and nothing must not pass.
    if inputs.iter().all(|input| input.text.trim_start_matches('\u{feff}').trim().is_empty()) {
        let empty = Diagnostic::new("there is nothing to check: the input is empty");
        return Err(empty.hint("did the command that writes it fail?").into());
    }

    let mut reporter = Reporter::new(pipeline.steps(), Path::new(""));
    if arguments.json || arguments.sarif {
        reporter.keep_report();
    }
    let gathered = Gathered::new(reporter);
    let checked = inputs.iter().try_for_each(|input| match state::resources_in(&input.name, &input.text)? {
        None => manifest::patch(&pipeline, std::slice::from_ref(input), &|it, at| gathered.record(it, &at)).map(drop),
        Some(resources) => {
            let failure = resources.into_par_iter().find_map_first(|(resource, at)| match pipeline.run(&resource) {
                Ok(outcome) => {
                    gathered.record(&outcome, &at);
                    None
                }
                Err(failure) => (!failure.is_cancelled()).then_some(manifest::Error::Step(failure, at)),
            });
            failure.map_or(Ok(()), Err)
        }
    });
    let (mut reporter, mut lines) = gathered.finish();
    if let Err(error) = checked {
        return error.conclude(&mut reporter);
    }
    match reporter.finish(None)? {
        Some(report) if arguments.json => output::data(&[report.to_json()])?,
        Some(report) if arguments.sarif => output::data(&[format!("{:#}\n", sarif::log(report, pipeline.steps()))])?,
        _ => {
            let findings = lines.extract_if(.., |line| line.severity != Severity::Info);
            output::styled(&findings.map(|line| output::labelled(&line) + "\n").collect::<String>())?;
        }
    }
    Ok(output::conclude(&reporter, &lines))
}
