//! `inlay check`.

use std::path::Path;

use super::environment::Environment;
use super::sources::Sources;
use super::{output, threads};
use crate::base::diagnostic::Diagnostic;
use crate::front::pulumi::{Charts, Export};
use crate::front::{manifest, offline};
use crate::kubernetes::chart::{RELEASE, Render};
use crate::kubernetes::stream::Input;
use crate::model::Deployment;
use crate::project::PolicyFile;
use crate::report::{Event, Failure, Line, Reporter, Summary, Verdict, sarif};
use crate::run::{Profile, Run};
use crate::steps::{StepSource, Steps};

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
    /// Fail if anything is unjudged or undecided, or if a step or a path finds nothing
    #[arg(long)]
    strict: bool,
}

pub(super) fn run(arguments: &Arguments, environment: &Environment) -> anyhow::Result<Verdict> {
    let mut reporter = environment.reporter(arguments.strict);
    if arguments.json {
        reporter = reporter.with_report();
    }
    let (steps, profile, inputs) = match load(&arguments.sources) {
        Ok(loaded) => loaded,
        Err(diagnostic) => return Ok(output::refuse(reporter, diagnostic)),
    };
    let mut summary = judge(steps, profile, &inputs, reporter, environment)?;
    if summary.is_complete {
        print_findings(&mut summary, arguments)?;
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

pub(super) fn load(sources: &Sources) -> Result<(Steps, Profile, Vec<Input>), Diagnostic> {
    let mut config = sources.config()?.to_owned();
    if config.is_dir() {
        config.push(PolicyFile::NAME);
    }
    let (source, profile) = if config.ends_with(PolicyFile::NAME) {
        (PolicyFile::read(&config)?.steps, Profile::POLICY_CHECK)
    } else {
        (StepSource::read(&config)?, Profile::DRY_RUN)
    };
    // As in a preview, what is encrypted is undecided.
    let steps = Steps::load(&source, &profile.capabilities, Deployment { preview: true, ..Deployment::default() })?;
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

/// Writes the findings to standard output. As plain lines they are taken out of `summary`, so that they show once.
fn print_findings(summary: &mut Summary, arguments: &Arguments) -> anyhow::Result<()> {
    match &summary.report {
        Some(report) if arguments.json => output::data(&[report.to_json()]),
        _ if arguments.sarif => output::data(&[format!("{:#}\n", sarif::log(summary))]),
        _ => {
            let findings = summary.events.extract_if(.., |event| matches!(event, Event::Finding { .. }));
            output::styled(&findings.map(|finding| output::labelled(&Line::of(&finding)) + "\n").collect::<String>())
        }
    }
}
