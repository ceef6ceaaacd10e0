//! `inlay check`.

use std::path::{Path, PathBuf};

use super::environment::Environment;
use super::format::Format;
use super::sources::Sources;
use super::{output, threads};
use crate::base::diagnostic::Diagnostic;
use crate::front::manifest::Places;
use crate::front::offline::StackChoice;
use crate::front::pulumi::{Charts, Export};
use crate::front::{manifest, offline};
use crate::kubernetes::chart::{RELEASE, Render};
use crate::kubernetes::stream::Input;
use crate::model::Deployment;
use crate::project::{PolicyFile, Project};
use crate::report::{Event, Failure, Line, Reporter, Summary, Verdict};
use crate::run::{Profile, Run};
use crate::steps::{StepSource, Steps};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    sources: Sources,
    /// The stack to check for, whose config a Pulumi.yaml is given [default for that: the only one, or else dev]
    #[arg(short, long)]
    stack: Option<String>,
    #[command(flatten)]
    format: Format,
    /// Fail if anything is unjudged or undecided, or if a step or a path finds nothing
    #[arg(long)]
    strict: bool,
}

pub(super) fn run(arguments: &Arguments, environment: &Environment) -> anyhow::Result<Verdict> {
    let reporter = arguments.format.prepare(environment.reporter(arguments.strict));
    let stack = StackChoice { name: arguments.stack.clone(), ..StackChoice::default() };
    let (steps, profile, inputs) = match load(&arguments.sources, &stack) {
        Ok(loaded) => loaded,
        Err(diagnostic) => return Ok(output::refuse(reporter, diagnostic)),
    };
    let mut summary = judge(steps, profile, &inputs, reporter, environment)?;
    if summary.is_complete && arguments.format.is_chosen() {
        let mut places = Places::new(&inputs, &file_of_steps(&arguments.sources)?.to_string_lossy());
        arguments.format.print(std::slice::from_ref(&summary), &mut |subject, path| {
            Some(places.locate(subject.location.as_ref()?, path))
        })?;
    } else if summary.is_complete {
        // They are taken out of the summary, so that they show once.
        let findings = summary.events.extract_if(.., |event| matches!(event, Event::Finding { .. }));
        output::styled(&findings.map(|finding| output::labelled(&Line::of(&finding)) + "\n").collect::<String>())?;
    }
    Ok(output::conclude(&summary))
}

/// Runs `steps` on manifests and exports.
pub(super) fn judge(
    steps: Steps,
    profile: Profile,
    inputs: &[Input],
    reporter: Reporter,
    environment: &Environment,
) -> anyhow::Result<Summary> {
    // Only a Release has to be rendered, and most inputs hold none.
    let has_release = inputs.iter().any(|input| input.text.contains(RELEASE));
    let runtime = has_release.then(threads::runtime).transpose()?;
    let renderer = runtime.as_ref().map(|runtime| -> Box<dyn Render> {
        if environment.plugins.has_kubernetes() {
            Box::new(Charts::for_state(environment.plugins.clone(), runtime.handle().clone()))
        } else {
            offline::renderer(Path::new(""))
        }
    });
    let run = Run::new(steps, profile, renderer, reporter);
    // The run keeps a failure, and its summary tells of it.
    let _ = inputs.iter().try_for_each(|input| check(&run, input));
    Ok(run.finish())
}

/// A folder stands for the policy or the project in it.
fn file_of_steps(sources: &Sources) -> Result<PathBuf, Diagnostic> {
    let named = sources.config()?;
    let policy = named.join(PolicyFile::NAME);
    Ok(match Project::file_in(named) {
        Some(project) if !policy.exists() => project,
        _ if named.is_dir() => policy,
        _ => named.to_owned(),
    })
}

pub(super) fn load(sources: &Sources, stack: &StackChoice) -> Result<(Steps, Profile, Vec<Input>), Diagnostic> {
    let file = file_of_steps(sources)?;
    // As in a preview, what is encrypted is undecided. A stack that is named is the one that manifests are for.
    let any = Deployment { preview: true, stack: stack.name.clone().unwrap_or_default(), ..Deployment::default() };
    let ((source, deployment), profile) = if file.ends_with(PolicyFile::NAME) {
        ((PolicyFile::read(&file)?.steps, any), Profile::POLICY_CHECK)
    } else if Project::is_named_by(&file) {
        (offline::steps_of_project(&file, stack)?, Profile::DRY_RUN)
    } else {
        ((StepSource::read(&file)?, any), Profile::DRY_RUN)
    };
    let steps = Steps::load(&source, &profile.capabilities, deployment)?;
    steps.check_configured()?;
    let inputs = sources.inputs()?;
    // A failed `pulumi stack export` or `helm template` leaves nothing, and nothing must not pass.
    if inputs.iter().all(|input| input.text.trim_start_matches('\u{feff}').trim().is_empty()) {
        let empty = Diagnostic::new("there is nothing to check: the input is empty");
        return Err(empty.hint("did the command that writes it fail?"));
    }
    Ok((steps, profile, inputs))
}

fn check(run: &Run, input: &Input) -> Result<(), Failure> {
    match Export::recognise(&input.name, &input.text).map_err(|diagnostic| run.fail(diagnostic.into()))? {
        Some(export) => export.check(run),
        None => manifest::patch(run, std::slice::from_ref(input)).map(drop),
    }
}
