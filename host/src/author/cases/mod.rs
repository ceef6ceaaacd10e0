//! Test cases: YAML files that say what a pack makes of a resource.

mod expectation;
mod file;
mod form;
mod soundness;

use std::fmt;

pub use self::expectation::Expectation;
pub use self::file::CaseFile;
pub use self::soundness::foretells;
use super::Subject;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::call::{Grants, Note, Section};
use crate::model::value::{Change, Path, Remark, Value, diff};
use crate::model::{Deployment, Resource};
use crate::steps::{Cause, Fate, Finding, Trial};

/// A resource, a step's settings, and what must become of the resource.
pub struct Case {
    /// What it shows, if it says so.
    pub name: Option<String>,
    /// Where it starts.
    pub location: Location,
    /// Where its settings are.
    settings_location: Location,
    transform: Option<String>,
    grants: Grants,
    input: Input,
    expected: Option<Expectation>,
}

/// What one run is given.
#[derive(Clone)]
struct Input {
    resource: Resource,
    settings: Value,
    preview: bool,
}

/// What one run gave.
struct Observed {
    resource: Resource,
    findings: Vec<Finding>,
    notes: Vec<Note>,
    logs: Vec<String>,
    omitted: bool,
    /// Whether the pack declares the resource's type.
    ran: bool,
    /// The options whose edits wait for the update.
    deferred_options: Vec<Path>,
}

/// Why a run gave nothing.
enum Stop {
    /// The transform's name or the settings were refused.
    Refused(Diagnostic),
    /// The pack failed: the cause alone, and all that a user would be told.
    Failed { cause: String, report: String },
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(diagnostic) => formatter.write_str(diagnostic.cause()),
            Self::Failed { report, .. } => formatter.write_str(report),
        }
    }
}

/// How a case went.
#[derive(Default)]
pub struct Verdict {
    /// What is wrong, each in one or more lines that hold no secret. A case without any has passed.
    pub problems: Vec<String>,
    /// What the case should expect from now on, if an update was asked for and it expects something else.
    pub update: Option<Expectation>,
    /// How many previews were compared with the real result.
    pub previews: usize,
}

impl Case {
    /// Runs the case and both automatic checks. It is an error if the pack refuses the settings unexpectedly.
    pub fn judge(&self, subject: &Subject, update: bool) -> Result<Verdict, Diagnostic> {
        let expects_error = self.expected.as_ref().is_some_and(Expectation::is_error);
        let result = match self.run(subject, &self.input) {
            Err(Stop::Refused(refusal)) if !expects_error => return Err(refusal.at(self.settings_location.clone())),
            Err(stop) if !expects_error => {
                return Ok(Verdict { problems: vec![stop.to_string()], ..Verdict::default() });
            }
            result => result,
        };
        let problems = match &self.expected {
            Some(expected) => expected.compare(&self.input.resource, &result),
            None => vec!["the case has no `expect`; `inlay test --update` writes it".to_owned()],
        };
        let mut verdict = Verdict { problems, ..Verdict::default() };
        if update && !verdict.problems.is_empty() {
            verdict.update = Some(Expectation::of(&self.input.resource, &result));
            verdict.problems.clear();
        }
        let Ok(real) = result else { return Ok(verdict) };
        if !verdict.problems.is_empty() {
            let type_token = &real.resource.type_token;
            verdict.problems.extend((!real.ran).then(|| format!("the pack does not declare the type `{type_token}`")));
            verdict.problems.extend(real.logs.iter().map(|line| format!("log: {line}")));
        }
        verdict.problems.extend(self.check_idempotence(subject, &real));
        let (previews, lies) = soundness::check(&self.input, &real, &|input| self.run(subject, input));
        verdict.problems.extend(lies);
        Ok(Verdict { previews, ..verdict })
    }

    fn check_idempotence(&self, subject: &Subject, first: &Observed) -> Option<String> {
        if first.omitted {
            return None;
        }
        let second = match self.run(subject, &Input { resource: first.resource.clone(), ..self.input.clone() }) {
            Ok(second) => second,
            Err(stop) => return Some(format!("not idempotent: a second run fails\n{stop}")),
        };
        let mut lines = differences(&first.resource, &second.resource, ["first run", "second run"]);
        lines.extend(second.omitted.then(|| "the second run leaves the resource out".to_owned()));
        (!lines.is_empty()).then(|| format!("not idempotent: a second run changes the result\n{}", lines.join("\n")))
    }

    fn run(&self, subject: &Subject, input: &Input) -> Result<Observed, Stop> {
        let Input { resource, settings, preview } = input;
        let grants = if subject.built_in { Grants::ALL } else { self.grants };
        let transform = self.transform.as_deref();
        let trial = Trial { pack: &subject.pack, transform, grants, type_token: &resource.type_token };
        let deployment = Deployment { project: "project".to_owned(), stack: "test".to_owned(), preview: *preview };
        let resource = Resource { urn: deployment.urn("", &resource.type_token, &resource.name), ..resource.clone() };
        let pipeline = trial.pipeline(settings, deployment).map_err(Stop::Refused)?;
        let mut outcome = pipeline.run(&resource).map_err(|failure| {
            let cause = match &failure.cause {
                Cause::Pack(cause) => cause.to_string(),
                _ => failure.to_string(),
            };
            Stop::Failed { cause, report: failure.to_string() }
        })?;
        let step = outcome.steps.swap_remove(0);
        let deferred_options = step.remarks.into_iter().filter_map(|remark| match remark {
            (Section::Options, Remark::Deferred(path)) => Some(path),
            _ => None,
        });
        Ok(Observed {
            resource: outcome.resource,
            findings: step.findings,
            notes: step.notes,
            logs: step.logs,
            omitted: step.omits,
            ran: step.fate == Fate::Ran,
            deferred_options: deferred_options.collect(),
        })
    }
}

/// Each place at which two resources differ, with what each of the `sides` has there.
fn differences(one: &Resource, other: &Resource, sides: [&str; 2]) -> Vec<String> {
    let sections = [(Section::Props, &one.props, &other.props), (Section::Options, &one.options, &other.options)];
    let changes = sections.into_iter().flat_map(|(section, one, other)| {
        diff(one, other).into_iter().map(move |change| contrast(section, &change, sides))
    });
    changes.collect()
}

/// A place and its two values. If one holds a secret, the other may spell it, so neither shows.
fn contrast(section: Section, Change { path, before, after }: &Change, sides: [&str; 2]) -> String {
    let hidden = before.iter().chain(after).any(|value| value.contains(&Value::is_secret));
    let show = |value: &Option<Value>| match value {
        None => "nothing".to_owned(),
        Some(value) if hidden && !value.is_secret() => format!("{} that is not itself secret", value.describe()),
        Some(value) => value.brief(),
    };
    let width = sides[0].len().max(sides[1].len()) + 1;
    let [one, other] = sides.map(|side| format!("{side}:"));
    format!("{}\n  - {one:width$} {}\n  + {other:width$} {}", section.spell(path), show(before), show(after))
}
