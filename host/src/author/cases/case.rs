//! One case, and judging a pack or a file of steps by it.

use std::sync::Arc;

use super::bench::{Bench, Setup};
use super::contrast::{about, differences};
use super::expectation::Form;
use super::observed::{Input, Observed, Stop};
use super::{Expectation, soundness};
use crate::author::Subject;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::Resource;
use crate::model::value::Value;
use crate::yaml::Document;

/// Some resources, settings, and what must become of the resources.
pub struct Case {
    /// What it shows, if it says so.
    pub name: Option<String>,
    /// Where it starts.
    pub location: Location,
    /// Its text, unless it is a plain manifest.
    pub(super) document: Option<Arc<Document>>,
    pub(super) setup: Setup,
    /// At least one.
    pub(super) resources: Vec<Resource>,
    /// Those that it only relates to.
    pub(super) related: Vec<Resource>,
    /// Whether the first were given as a manifest.
    pub(super) is_manifest: bool,
    pub(super) settings: Value,
    pub(super) preview: bool,
    pub(super) expected: Option<Expectation>,
}

/// How a case went.
#[derive(Default)]
pub struct CaseResult {
    /// What is wrong, each in one or more lines that hold no secret. A case without any has passed.
    pub problems: Vec<String>,
    /// What the case should expect from now on, if an update was asked for and it expects something else.
    pub update: Option<Expectation>,
    /// How many previews were compared with the real result.
    pub previews: usize,
}

impl Case {
    /// Runs the case and both automatic checks. It is an error if the settings are refused unexpectedly.
    pub fn judge(&self, subject: &Subject, update: bool) -> Result<CaseResult, Diagnostic> {
        if let Some((key, why)) = self.setup.stray_key(subject, &self.settings) {
            let stray = Diagnostic::new(format!("this case cannot have `{key}`"));
            return Err(stray.hint(why).at(self.locate_key(key)));
        }
        let bench = Bench::new(subject, &self.setup, &self.settings, &self.resources);
        let inputs: Vec<Input> = (0..self.resources.len()).map(|index| self.input(index)).collect();
        let expects_error = self.expected.as_ref().is_some_and(Expectation::is_error);
        let result = match inputs.iter().map(|input| bench.run(input)).collect::<Result<Vec<_>, _>>() {
            Err(Stop::Refused(refusal)) if !expects_error => return Err(refusal.at(self.locate_key("with"))),
            Err(stop) if !expects_error => return Ok(CaseResult::failed(vec![stop.to_string()])),
            result => result,
        };
        let form = Form { is_manifest: self.is_manifest, has_steps: !subject.is_pack() };
        let explanations = || inputs.iter().filter_map(|input| bench.explain(input));
        if result.as_ref().is_ok_and(|all| shows_nothing(all, form)) {
            let idle = "no step ran, so the case shows nothing".to_owned();
            return Ok(CaseResult::failed([idle].into_iter().chain(explanations()).collect()));
        }

        let mut judged = self.compare(&result, form, update);
        let Ok(all) = result else { return Ok(judged) };
        if !judged.problems.is_empty() {
            if form.has_steps {
                judged.problems.extend(explanations());
            }
            for real in &all {
                if !form.has_steps && !real.matched {
                    judged.problems.push(format!("the pack does not declare the type `{}`", real.resource.type_token));
                }
                judged.problems.extend(real.logs.iter().map(|line| format!("log: {line}")));
            }
        }
        for (input, real) in inputs.iter().zip(&all) {
            let (previews, lies) = soundness::check(input, real, &bench);
            let problems = check_idempotence(&bench, input, real).into_iter().chain(lies);
            judged.problems.extend(problems.map(|problem| about(real, &all, problem)));
            judged.previews += previews;
        }
        Ok(judged)
    }

    fn compare(&self, result: &Result<Vec<Observed>, Stop>, form: Form, update: bool) -> CaseResult {
        let problems = match &self.expected {
            Some(expected) => expected.compare(&self.resources, result, form),
            None => vec!["the case has no `expect`; `inlay test --update` writes it".to_owned()],
        };
        if !update || problems.is_empty() {
            return CaseResult::failed(problems);
        }
        let fresh = Expectation::of(&self.resources, result, form, self.expected.as_ref());
        // Several objects share one `options`, so there are results that no expectation fits.
        let problems = if self.resources.len() > 1 { fresh.compare(&self.resources, result, form) } else { Vec::new() };
        CaseResult { update: problems.is_empty().then_some(fresh), problems, previews: 0 }
    }

    fn input(&self, index: usize) -> Input {
        let (resource, related) = (self.resources[index].clone(), self.related.clone());
        Input { resource, related, index, settings: self.settings.clone(), preview: self.preview }
    }

    fn locate_key(&self, key: &str) -> Location {
        self.document.as_ref().map_or_else(|| self.location.clone(), |document| document.locate_key(&[key.into()]))
    }
}

impl CaseResult {
    fn failed(problems: Vec<String>) -> Self {
        Self { problems, ..Self::default() }
    }
}

/// Whether no step had anything to do with any resource. A pack's `resource` may be there to show just that.
fn shows_nothing(all: &[Observed], form: Form) -> bool {
    (form.has_steps || form.is_manifest) && all.iter().all(|real| !real.matched && real.unjudged.is_empty())
}

fn check_idempotence(bench: &Bench<'_>, input: &Input, first: &Observed) -> Option<String> {
    if first.omitted {
        return None;
    }
    let second = match bench.run(&Input { resource: first.resource.clone(), ..input.clone() }) {
        Ok(second) => second,
        Err(stop) => return Some(format!("not idempotent: a second run fails\n{stop}")),
    };
    let mut lines = differences(&first.resource, &second.resource, ["first run", "second run"]);
    lines.extend(second.omitted.then(|| "the second run leaves the resource out".to_owned()));
    (!lines.is_empty()).then(|| format!("not idempotent: a second run changes the result\n{}", lines.join("\n")))
}
