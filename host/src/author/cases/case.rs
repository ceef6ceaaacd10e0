//! One case, and judging a pack by it.

use super::contrast::differences;
use super::observed::{Input, Observed, Stop, observe};
use super::{Expectation, soundness};
use crate::author::Subject;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::call::Grants;
use crate::steps::Trial;

/// A resource, a step's settings, and what must become of the resource.
pub struct Case {
    /// What it shows, if it says so.
    pub name: Option<String>,
    /// Where it starts.
    pub location: Location,
    /// Where its settings are.
    pub(super) settings_location: Location,
    pub(super) transform: Option<String>,
    pub(super) grants: Grants,
    pub(super) input: Input,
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
    /// Runs the case and both automatic checks. It is an error if the pack refuses the settings unexpectedly.
    pub fn judge(&self, subject: &Subject, update: bool) -> Result<CaseResult, Diagnostic> {
        let expects_error = self.expected.as_ref().is_some_and(Expectation::is_error);
        let result = match self.run(subject, &self.input) {
            Err(Stop::Refused(refusal)) if !expects_error => return Err(refusal.at(self.settings_location.clone())),
            Err(stop) if !expects_error => {
                return Ok(CaseResult { problems: vec![stop.to_string()], ..CaseResult::default() });
            }
            result => result,
        };
        let problems = match &self.expected {
            Some(expected) => expected.compare(&self.input.resource, &result),
            None => vec!["the case has no `expect`; `inlay test --update` writes it".to_owned()],
        };
        let mut judged = CaseResult { problems, ..CaseResult::default() };
        if update && !judged.problems.is_empty() {
            judged.update = Some(Expectation::of(&self.input.resource, &result));
            judged.problems.clear();
        }
        let Ok(real) = result else { return Ok(judged) };
        if !judged.problems.is_empty() {
            let type_token = &real.resource.type_token;
            judged.problems.extend((!real.ran).then(|| format!("the pack does not declare the type `{type_token}`")));
            judged.problems.extend(real.logs.iter().map(|line| format!("log: {line}")));
        }
        judged.problems.extend(self.check_idempotence(subject, &real));
        let (previews, lies) = soundness::check(&self.input, &real, &|input| self.run(subject, input));
        judged.problems.extend(lies);
        Ok(CaseResult { previews, ..judged })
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
        let grants = if subject.built_in { Grants::ALL } else { self.grants };
        let transform = self.transform.as_deref();
        observe(&Trial { pack: &subject.pack, transform, grants, type_token: &input.resource.type_token }, input)
    }
}
