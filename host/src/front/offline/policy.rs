//! A policy's verdict on a program that was evaluated offline.

use crate::kubernetes::chart::Render;
use crate::model::Resource;
use crate::model::value::{Data, Map};
use crate::report::{Event, Gap, Reporter, Summary, Unjudged};
use crate::run::{Decision, Profile, Run};
use crate::steps::Steps;

/// The resource of `decision`, as the engine would show it to a policy.
pub(super) fn as_shown(decision: &Decision) -> Resource {
    let mut resource = decision.outcome.resource.clone();
    let is_patched =
        decision.objects.iter().flat_map(|object| &object.steps).any(|done| done.omits || !done.changes.is_empty());
    if resource.renders_children() {
        // The Kubernetes provider registers its components without their inputs.
        resource.props = Map::new().into();
    } else if is_patched && let Data::Map(inputs) = resource.props.data_mut() {
        // A policy's own rendering of the Release would lack the steps' edits.
        inputs.insert("postrender".to_owned(), "inlay".into());
    }
    resource
}

/// Runs `policy` on `resources`, which it leaves with its remediations. `earlier` is the run that has evaluated them.
pub(super) fn judge(
    policy: Steps,
    resources: &mut [Resource],
    earlier: &Summary,
    renderer: Box<dyn Render>,
    reporter: Reporter,
) -> Summary {
    let run = Run::new(policy, Profile::POLICY_CHECK, Some(renderer), reporter);
    run.note_outputs_carried_earlier();
    for event in &earlier.events {
        if let Event::Unjudged(Unjudged { gap: gap @ Gap::NotEvaluated { .. }, subject, .. }) = event {
            run.leave_unjudged(gap.clone(), subject.clone(), &[]);
        }
    }
    resources.iter().for_each(|resource| run.foresee(resource));
    for resource in resources {
        // The run keeps a failure, and its summary tells of it.
        let Ok(decision) = run.admit(resource.clone()) else { break };
        resource.props = decision.outcome.resource.props;
    }
    run.finish()
}
