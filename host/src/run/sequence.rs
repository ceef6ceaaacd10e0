//! Running a list of steps over one resource.

use std::sync::Arc;

use super::Remediation;
use super::remediations::Edits;
use super::transforms::Stage;
use crate::model::Resource;
use crate::model::value::{Map, Value};
use crate::steps::{Conditions, Level, Outcome, Step, StepFailure, StepOutcome, StepStatus, apply};

/// Runs `steps` and then those of each of `stages`. Each sees the edits of those before it.
pub(super) fn in_order(
    steps: &[Arc<Step>],
    stages: &[Stage],
    original: &Resource,
    conditions: Conditions<'_>,
) -> Result<Outcome, Box<StepFailure>> {
    let mut outcome = Outcome::untouched(original);
    let shown = outcome.resource.props.clone();
    for_each_step(steps, stages, &mut outcome, |outcome, step| add_step(outcome, step, conditions))?;
    if !outcome.resource.props.is(&shown) {
        outcome.props = Some(restore_untouched(&original.props, &shown, &outcome.resource.props));
    }
    if !outcome.resource.options.is(&original.options) {
        outcome.options = Some(outcome.resource.options.clone());
    }
    Ok(outcome)
}

/// As [`in_order`], but each step sees the resource as it came. Their edits are listed, and none is made.
pub(super) fn apart(
    steps: &[Arc<Step>],
    stages: &[Stage],
    resource: &Resource,
    conditions: Conditions<'_>,
) -> Result<Outcome, Box<StepFailure>> {
    let mut outcome = Outcome::untouched(resource);
    for_each_step(steps, stages, &mut outcome, |outcome, step| {
        let (done, _) = apply(step, &outcome.resource, conditions)?;
        outcome.steps.push(done);
        Ok(())
    })?;
    Ok(outcome)
}

/// Has `add` put each step that reaches the resource into `outcome`, with the ancestors that the step may see.
fn for_each_step(
    steps: &[Arc<Step>],
    stages: &[Stage],
    outcome: &mut Outcome,
    add: impl Fn(&mut Outcome, &Arc<Step>) -> Result<(), Box<StepFailure>>,
) -> Result<(), Box<StepFailure>> {
    for step in steps {
        add(outcome, step)?;
    }
    for stage in stages {
        let Some(visible) = stage.visible_ancestors else {
            let out_of_scope = StepStatus::OutOfScope(stage.name.clone());
            outcome.steps.extend(stage.steps.iter().map(|step| StepOutcome::new(step, out_of_scope.clone())));
            continue;
        };
        let ancestors = &mut outcome.resource.ancestors;
        let unseen = ancestors.split_off(visible.min(ancestors.len()));
        for step in stage.steps.iter() {
            add(outcome, step)?;
        }
        outcome.resource.ancestors.extend(unseen);
    }
    Ok(())
}

/// Both halves of a policy at once, where no engine stands between them.
pub(super) fn as_policy(
    steps: &[Arc<Step>],
    mut resource: Resource,
    conditions: Conditions<'_>,
) -> Result<Outcome, Box<StepFailure>> {
    let (mut remediations, edits) = remediations(steps, &mut resource, conditions)?;
    let mut outcome = side_by_side(steps, &resource, conditions)?;
    edits.credit(&mut outcome);
    outcome.props = remediations.pop().map(|last| last.props);
    Ok(outcome)
}

/// The first half of a policy: applies the edits of those `steps` that remediate, and gives each one's result.
pub(super) fn remediations(
    steps: &[Arc<Step>],
    resource: &mut Resource,
    conditions: Conditions<'_>,
) -> Result<(Vec<Remediation>, Edits), Box<StepFailure>> {
    let (mut remediations, mut edits) = (Vec::new(), Edits::default());
    for step in steps.iter().filter(|step| step.level == Level::Remediate) {
        let outcome = in_order(std::slice::from_ref(step), &[], resource, conditions)?;
        if let Some(props) = outcome.props {
            edits.add(outcome.steps);
            resource.props = props.clone();
            remediations.push(Remediation { step: step.clone(), props });
        }
    }
    Ok((remediations, edits))
}

/// The second half: has each of `steps` judge the resource as it is. None of their edits apply.
pub(super) fn side_by_side(
    steps: &[Arc<Step>],
    resource: &Resource,
    conditions: Conditions<'_>,
) -> Result<Outcome, Box<StepFailure>> {
    let mut outcome = Outcome::untouched(resource);
    for step in steps {
        let (mut done, _) = apply(step, &outcome.resource, conditions)?;
        done.changes.clear();
        outcome.steps.push(done);
    }
    Ok(outcome)
}

fn add_step(outcome: &mut Outcome, step: &Arc<Step>, conditions: Conditions<'_>) -> Result<(), Box<StepFailure>> {
    if outcome.steps.iter().rev().find(|done| !matches!(done.status, StepStatus::OutOfScope(_))).is_some_and(is_omitted)
    {
        outcome.steps.push(StepOutcome::new(step, StepStatus::AlreadyOmitted));
        return Ok(());
    }
    let (done, edited) = apply(step, &outcome.resource, conditions)?;
    if done.matched() {
        let (changes, findings) = (done.changes.len(), done.findings.len());
        tracing::debug!(step = step.name, r#type = outcome.resource.type_token, changes, findings, "step matched");
    }
    if let Some(edited) = edited {
        outcome.resource = edited;
    }
    outcome.steps.push(done);
    Ok(())
}

/// A Secret's data is marked only for the steps to see. Where none changed it, it goes back as it came.
fn restore_untouched(original: &Value, shown: &Value, edited: &Value) -> Value {
    let mut restored = Map::new();
    for (key, value) in edited.as_map().into_iter().flatten() {
        let value = match (original.get(key), shown.get(key)) {
            (Some(original), Some(shown)) if shown.is(value) => original,
            _ => value,
        };
        restored.insert(key.clone(), value.clone());
    }
    restored.into()
}

/// Whether the resource had been left out by the end of this step.
fn is_omitted(done: &StepOutcome) -> bool {
    done.omits || done.status == StepStatus::AlreadyOmitted
}
