//! Warnings on what a step does as it was told, but hardly as it was meant to.

use super::{Event, Subject};
use crate::base::diagnostic::Location;
use crate::kubernetes::{Problem, Shape};
use crate::model::Resource;
use crate::model::call::Section;
use crate::model::value::{Change, Path, Segment};
use crate::steps::{Level, Step, StepOutcome};

/// Those on what a step has `done` to `resource`.
pub(super) fn cautions(done: &StepOutcome, resource: &Resource, location: Option<&Location>) -> Vec<Event> {
    let mut cautions = missing_fields(done, resource);
    if let Some(losses) = lost_with(resource).filter(|_| done.omits) {
        cautions.push(Event::CostlyOmission {
            step: done.step.clone(),
            subject: Subject::of(resource, location),
            losses,
        });
    }
    cautions
}

/// One for each binding of `step` whose policy it does not have.
pub(super) fn stray_bindings(step: &Step) -> impl Iterator<Item = Event> {
    let strays =
        step.policies().filter(|_| step.level != Level::Disabled).into_iter().flat_map(|it| &it.stray_bindings);
    strays.cloned().map(|(binding, policy)| Event::StrayBinding { step: step.name.clone(), binding, policy })
}

/// One for each exception of `step` that is in its last two weeks, or past them.
pub(super) fn ending_exceptions(step: &Step) -> impl Iterator<Item = Event> {
    let all = step.exceptions.iter().chain(&step.ended_exceptions).filter(|_| step.level != Level::Disabled);
    let ending = all.filter(|it| !it.is_for_other_stacks() && it.until.is_some_and(|(_, days_left)| days_left < 14));
    ending.cloned().map(Event::EndingException)
}

/// The API server drops such a field, so the step has no effect.
fn missing_fields(done: &StepOutcome, resource: &Resource) -> Vec<Event> {
    let mut events = Vec::new();
    let Some(object) = resource.object_type().filter(|_| !done.changes.is_empty()) else { return events };
    let Some(shape) = Shape::of_kind(object) else { return events };
    for (section, Change { path, after, .. }) in &done.changes {
        let (Section::Props, Some(after)) = (section, after) else { continue };
        for mut misfit in shape.misfits(path, after).into_iter().filter(|it| matches!(it.problem, Problem::NoField(_)))
        {
            // One warning is enough for all the items of a list.
            let first_item =
                |segment: &Segment| if let Segment::Index(_) = segment { 0.into() } else { segment.clone() };
            misfit.path = Path(misfit.path.iter().map(first_item).collect());
            let (step, kind) = (done.step.name.clone(), object.kind.to_owned());
            events.push(Event::NoSuchField { step, kind, cause: misfit.cause() });
        }
    }
    events
}

/// What the cluster deletes together with `object`, if that is more than can be made again.
fn lost_with(object: &Resource) -> Option<&'static str> {
    match object.object_type().map(|object| (object.group, object.kind))? {
        ("apiextensions.k8s.io", "CustomResourceDefinition") => Some("every object of the kind that it defines"),
        ("core", "Namespace") => Some("every object in it"),
        ("core", "PersistentVolumeClaim") => Some("its data, unless its volume is retained"),
        _ => None,
    }
}
