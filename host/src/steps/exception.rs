//! An item of a step's `except`.

use std::sync::Arc;

use super::matcher::Matcher;
use super::source::Origin;
use super::spec::ExceptionSpec;
use super::step::{Step, WOULD_CHANGE};
use crate::base::diagnostic::Diagnostic;

pub(super) struct Exception {
    pub matcher: Matcher,
    pub reason: String,
    /// The rules that it waives, or none if it skips the step.
    pub rules: Option<Vec<String>>,
}

pub(super) fn exception(spec: ExceptionSpec, origin: &Origin) -> Result<Exception, Diagnostic> {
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
        return Err(origin.blame(Diagnostic::new("this exception exempts every resource from the step").hint(hint)));
    }
    Ok(Exception { matcher, reason, rules })
}

/// An exception may waive only rules that one of its `steps` has.
pub(super) fn check_waived_rules(
    exceptions: &[Arc<Exception>],
    steps: &[Step],
    origin: &Origin,
) -> Result<(), Diagnostic> {
    let declared: Vec<&str> =
        steps.iter().flat_map(Step::rules).map(|rule| rule.id.as_str()).chain([WOULD_CHANGE]).collect();
    for (index, exception) in exceptions.iter().enumerate() {
        let mut rules = exception.rules.iter().flatten().enumerate();
        if let Some((position, rule)) = rules.find(|(_, rule)| !declared.contains(&rule.as_str())) {
            let unknown = Diagnostic::new(format!("the pack has no rule called `{rule}`")).suggest(rule, declared);
            return Err(origin.join(index).join("rules").join(position).blame(unknown));
        }
    }
    Ok(())
}
