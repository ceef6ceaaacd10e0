//! An item of a step's `except`.

use std::time::UNIX_EPOCH;

use chrono::{DateTime, NaiveDate};

use super::matcher::{Match, Matcher};
use super::origin::Origin;
use super::spec::ExceptionSpec;
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;

/// Resources that a step leaves alone, or for which it waives some rules. The steps of a shared file share one.
#[derive(Debug)]
pub struct Exception {
    /// Why, in the user's words.
    pub reason: String,
    /// The name of the step on which it is written.
    pub step: String,
    /// Its place in that step's `except`.
    pub index: usize,
    /// The last day on which it holds, and how many days after today that is.
    pub until: Option<(NaiveDate, i64)>,
    pub(super) matcher: Matcher,
    /// The rules that it waives, or none if it skips the step.
    pub(super) rules: Option<Vec<String>>,
}

impl Exception {
    /// The exception at `index` in the `except` of `step`, which is written at `origin`.
    pub(super) fn new(
        spec: ExceptionSpec,
        (step, index): (&str, usize),
        origin: &Origin,
        deployment: &Deployment,
    ) -> Result<Self, Diagnostic> {
        let origin = origin.join("except").join(index);
        let until = spec.until.as_deref().map(last_day).transpose().map_err(|it| origin.join("until").blame(it))?;
        let (selects, reason, rules) = spec.split();
        let matcher = Matcher::new(&selects, deployment);
        if reason.trim().is_empty() {
            return Err(origin.join("reason").blame(Diagnostic::new("an exception's `reason` cannot be empty")));
        }
        if rules.as_ref().is_some_and(Vec::is_empty) {
            let empty =
                Diagnostic::new("an exception's `rules` cannot be empty").hint("leave it out to skip the whole step");
            return Err(origin.join("rules").blame(empty));
        }
        if matcher.is_empty() && rules.is_none() && until.is_none() {
            let hint = "say which with `name`, `kind` or another key of `match`, or use `level: disabled`";
            let everything = Diagnostic::new("this exception exempts every resource from the step");
            return Err(origin.blame(everything.hint(hint)));
        }
        Ok(Self { reason, step: step.to_owned(), index, until, matcher, rules })
    }

    pub(super) fn has_ended(&self) -> bool {
        self.until.is_some_and(|(_, days_left)| days_left < 0)
    }

    /// Whether it names stacks, and this run's is none of them.
    pub fn is_for_other_stacks(&self) -> bool {
        self.matcher.is_for_other_stacks()
    }

    /// Whether it is known to speak of this run's stack, so that it should find a use.
    pub fn is_for_this_stack(&self) -> bool {
        self.matcher.test_own_stack() == Match::Yes
    }

    pub(super) fn skips_step(&self) -> bool {
        self.rules.is_none()
    }

    pub(super) fn waives(&self, rule: &str) -> bool {
        self.rules.iter().flatten().any(|waived| waived == rule)
    }

    /// Refuses to waive a rule that is not among those `declared` by the step at `origin`.
    pub(super) fn check_rules(&self, declared: &[&str], origin: &Origin) -> Result<(), Diagnostic> {
        for (position, rule) in self.rules.iter().flatten().enumerate() {
            if !declared.contains(&rule.as_str()) {
                let unknown = Diagnostic::new(format!("the step has no rule called `{rule}`"));
                let origin = origin.join("except").join(self.index).join("rules").join(position);
                return Err(origin.blame(unknown.suggest(rule, declared.iter().copied())));
            }
        }
        Ok(())
    }
}

fn last_day(text: &str) -> Result<(NaiveDate, i64), Diagnostic> {
    // The library also reads a year of two digits, which would end the exception at once.
    let day = text.parse::<NaiveDate>().ok().filter(|_| text.len() == "YYYY-MM-DD".len());
    let day =
        day.ok_or_else(|| Diagnostic::new(format!("`{text}` is not a day")).hint("write one such as `2027-03-01`"))?;
    let now = UNIX_EPOCH.elapsed().ok().and_then(|since| DateTime::from_timestamp(since.as_secs().cast_signed(), 0));
    let now = now.ok_or_else(|| Diagnostic::new("the system's clock is not set"))?;
    Ok((day, (day - now.date_naive()).num_days()))
}
