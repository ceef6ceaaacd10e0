//! `inlay apply`, on a stream or as a KRM function.

use super::environment::Environment;
use super::output;
use super::sources::Sources;
use crate::base::diagnostic::Diagnostic;
use crate::base::terminal;
use crate::front::manifest::{self, ResourceList};
use crate::kubernetes::stream::Input;
use crate::model::Deployment;
use crate::report::{Event, Reporter, Verdict};
use crate::run::{Profile, Run};
use crate::steps::{StepSource, Steps};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    sources: Sources,
    /// Fail if anything is unjudged or undecided, or if a step or a path finds nothing
    #[arg(long)]
    strict: bool,
}

pub(super) fn run(Arguments { sources, strict }: &Arguments, environment: &Environment) -> anyhow::Result<Verdict> {
    if environment.is_helm_plugin {
        terminal::echo_to_terminal();
    }
    let reporter = environment.reporter(*strict);
    let source = sources.config().and_then(StepSource::read);
    let inputs = match read_inputs(sources, source.as_ref().ok()) {
        Ok(inputs) => inputs,
        Err(diagnostic) => return Ok(output::refuse(reporter, diagnostic)),
    };
    if let Some(list) = ResourceList::recognise(&inputs) {
        return run_function(&list, source, reporter);
    }
    let run = match source.and_then(|source| load(&source)) {
        Ok(steps) => Run::new(steps, Profile::MANIFESTS, None, reporter),
        Err(diagnostic) => return Ok(output::refuse(reporter, diagnostic)),
    };
    let patched = manifest::patch(&run, &inputs);
    let verdict = output::conclude(&run.finish());
    if let (Ok(pieces), Verdict::Passed) = (patched, verdict) {
        output::data(&pieces)?;
    }
    Ok(verdict)
}

/// The inputs may be long, or still on their way from Helm. Meanwhile the built-in packs of `source` are loaded.
fn read_inputs(sources: &Sources, source: Option<&StepSource>) -> Result<Vec<Input>, Diagnostic> {
    let mut inputs = Ok(Vec::new());
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| inputs = sources.inputs());
        source.into_iter().for_each(Steps::prepare);
    });
    inputs
}

/// Answers `list`. A run that does not pass returns the items as they came, with the reasons in `results`.
fn run_function(
    list: &ResourceList,
    in_file: Result<StepSource, Diagnostic>,
    reporter: Reporter,
) -> anyhow::Result<Verdict> {
    let run = match steps_of_function(list, in_file) {
        Ok(steps) => Run::new(steps, Profile::MANIFESTS, None, reporter),
        Err(diagnostic) => {
            output::data(&[list.answer(None, &[Event::Failed(diagnostic.clone().into())])?])?;
            return Ok(output::refuse(reporter, diagnostic));
        }
    };
    let patched = list.patch(&run).ok();
    let summary = run.finish();
    let patched = if summary.verdict == Verdict::Passed { patched } else { None };
    let answer = list.answer(patched.as_ref(), &summary.events)?;
    let verdict = output::conclude(&summary);
    output::data(&[answer])?;
    Ok(verdict)
}

fn steps_of_function(list: &ResourceList, in_file: Result<StepSource, Diagnostic>) -> Result<Steps, Diagnostic> {
    let Some((config, location)) = list.config() else { return load(&in_file?) };
    StepSource::of_function_config(&config).and_then(|source| load(&source)).map_err(|error| error.at(location))
}

fn load(source: &StepSource) -> Result<Steps, Diagnostic> {
    Steps::load(source, &Profile::MANIFESTS.capabilities, Deployment::default())
}
