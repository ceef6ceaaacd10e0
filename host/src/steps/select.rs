//! Whether a step applies to a resource: its level, its pack's types, its `match`, and then its `except`.

use std::sync::Arc;

use super::matcher::Match;
use super::{Exemption, Level, Obstacle, Step, StepOutcome, StepStatus};
use crate::kubernetes::chart;
use crate::model::{Class, Resource};

/// The outcome of `step` on `resource`, as far as it is known before the pack is called.
pub(super) fn select(step: &Arc<Step>, resource: &Resource) -> StepOutcome {
    if step.migrates() && step.level != Level::Disabled {
        return select_by_chart(step, resource);
    }
    let mut outcome = StepOutcome::new(step, status_by_match(step, resource));
    if let StepStatus::NoStack(fact) = outcome.status {
        outcome.obstacles.push(Obstacle::Fact(fact));
    }
    if !outcome.ran() {
        return outcome;
    }
    for exception in step.exceptions.iter().filter(|exception| exception.skips_step()) {
        match exception.matcher.test(resource) {
            Match::Yes => {
                outcome.status = StepStatus::Excepted;
                outcome.exemptions.push(Exemption { exception: exception.clone(), rule: None });
                break;
            }
            Match::Undecided(key) => {
                outcome.status = StepStatus::Undecided(format!("except[{}].{key}", exception.index));
                outcome.open_exceptions.push(exception.clone());
            }
            Match::No(_) | Match::NoStack(_) => {}
        }
    }
    outcome
}

/// Whether `step` will judge `resource` once all have come by.
pub fn judges_last(step: &Arc<Step>, resource: &Resource) -> bool {
    step.has_work(&resource.type_token, true) && select(step, resource).matched()
}

/// `migrate-chart` takes all the children of a chart, or none.
fn select_by_chart(step: &Arc<Step>, child: &Resource) -> StepOutcome {
    if child.class != Class::Custom || !step.may_match_under(&child.ancestors) {
        return StepOutcome::new(step, StepStatus::OtherType);
    }
    let Some(exception) = step.exception_under(&child.ancestors) else {
        return StepOutcome::new(step, StepStatus::Ran);
    };
    let mut outcome = StepOutcome::new(step, StepStatus::Excepted);
    outcome.exemptions.push(Exemption { exception: exception.clone(), rule: None });
    outcome
}

fn status_by_match(step: &Step, resource: &Resource) -> StepStatus {
    if step.level == Level::Disabled {
        return StepStatus::Disabled;
    }
    let is_its_chart = step.carries_outputs() && chart::is_traceable(&resource.type_token);
    if !is_its_chart && !step.takes_type(&resource.type_token) {
        return StepStatus::OtherType;
    }
    let mut status = StepStatus::Ran;
    for matcher in &step.matchers {
        match matcher.test(resource) {
            Match::No(mismatch) => return StepStatus::Unmatched(mismatch),
            Match::NoStack(fact) => status = StepStatus::NoStack(fact),
            Match::Undecided(key) if status == StepStatus::Ran => {
                status = StepStatus::Undecided(format!("match.{key}"))
            }
            Match::Undecided(_) | Match::Yes => {}
        }
    }
    if !is_its_chart && !step.matchers.iter().any(|matcher| matcher.reaches(resource)) {
        return StepStatus::NotNamed;
    }
    status
}
