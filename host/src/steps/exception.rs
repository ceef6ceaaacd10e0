//! An item of a step's `except`.

use super::matcher::Matcher;
use super::origin::Origin;
use super::spec::ExceptionSpec;
use crate::base::diagnostic::Diagnostic;

/// Resources that a step leaves alone, or for which it waives some rules. The steps of a shared file share one.
#[derive(Debug)]
pub struct Exception {
    /// Why, in the user's words.
    pub reason: String,
    /// The name of the step on which it is written.
    pub step: String,
    /// Its place in that step's `except`.
    pub index: usize,
    pub(super) matcher: Matcher,
    /// The rules that it waives, or none if it skips the step.
    pub(super) rules: Option<Vec<String>>,
}

impl Exception {
    /// The exception at `index` in the `except` of `step`, which is written at `origin`.
    pub(super) fn new(spec: ExceptionSpec, step: &str, index: usize, origin: &Origin) -> Result<Self, Diagnostic> {
        let origin = origin.join("except").join(index);
        let (selects, reason, rules) = spec.split();
        let matcher = Matcher::new(&selects);
        if reason.trim().is_empty() {
            return Err(origin.join("reason").blame(Diagnostic::new("an exception's `reason` cannot be empty")));
        }
        if rules.as_ref().is_some_and(Vec::is_empty) {
            let empty =
                Diagnostic::new("an exception's `rules` cannot be empty").hint("leave it out to skip the whole step");
            return Err(origin.join("rules").blame(empty));
        }
        if matcher.is_empty() && rules.is_none() {
            let hint = "say which with `name`, `kind` or another key of `match`, or use `level: disabled`";
            let everything = Diagnostic::new("this exception exempts every resource from the step");
            return Err(origin.blame(everything.hint(hint)));
        }
        Ok(Self { reason, step: step.to_owned(), index, matcher, rules })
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
