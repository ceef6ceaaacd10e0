//! All the policies of a library, on one resource.

use super::answer::Stopped;
use super::library::Library;
use super::mutate::mutate;
use super::namespaces::Namespaces;
use super::pods::{POD, PodTemplate};
use super::policy::Policy;
use super::request::Request;
use super::validate::validate;
use super::verdicts::{Denial, Verdicts};
use crate::model::value::Value;
use crate::model::{ObjectType, Resource};

/// What a review goes by.
pub struct Reviewer<'a> {
    /// The policies.
    pub library: &'a Library,
    /// Whether a workload's template is held to those for Pods too.
    pub takes_workloads: bool,
    /// The Namespaces of the run.
    pub namespaces: &'a Namespaces,
    /// Whether the mutating policy with this name is to leave the resource alone.
    pub is_waived: &'a dyn Fn(&str) -> bool,
    /// It is asked every few microseconds of work, and ends the review by saying no.
    pub may_go_on: &'a dyn Fn() -> bool,
}

impl Library {
    /// Whether any policy could apply to objects of this type, or if it `takes_workloads` to their Pods.
    pub fn concerns(&self, object_type: ObjectType<'_>, takes_workloads: bool) -> bool {
        let is_workload = takes_workloads && object_type.pod_template().is_some();
        let has_policies = |object_type| !self.kind(object_type).policies.is_empty();
        has_policies(object_type) || is_workload && has_policies(POD)
    }
}

/// What the API server would make of `resource`.
pub fn review(resource: &Resource, reviewer: &Reviewer<'_>) -> Result<Verdicts, Stopped> {
    let Some(object_type) = resource.object_type() else { return Ok(Verdicts::default()) };
    if !resource.type_token.ends_with(object_type.kind) {
        return Ok(of_patch(object_type, reviewer));
    }
    let mut verdicts = review_object(object_type, &resource.props, reviewer)?;
    if !reviewer.takes_workloads {
        return Ok(verdicts);
    }
    let workload = verdicts.mutated.clone().unwrap_or_else(|| resource.props.clone());
    let Some(template) = PodTemplate::of(object_type, &workload) else { return Ok(verdicts) };
    let of_pod = review_object(POD, &template.pod, reviewer)?;
    // Many policies name workloads beside Pods, and need not say it twice.
    let is_new = |denial: &Denial| !verdicts.denials.iter().any(|it| it.policy == denial.policy && it.is_decided);
    let denials: Vec<_> = of_pod.denials.into_iter().filter(is_new).collect();
    verdicts.denials.extend(denials.into_iter().map(|denial| Denial { path: template.path.clone(), ..denial }));
    verdicts.mutated = of_pod.mutated.map(|pod| template.put_into(&workload, &pod)).or(verdicts.mutated);
    verdicts.is_deferred |= of_pod.is_deferred;
    verdicts.unjudged.extend(of_pod.unjudged);
    verdicts.notes.extend(of_pod.notes);
    verdicts.matched.extend(of_pod.matched);
    Ok(verdicts)
}

/// A resource such as `DeploymentPatch` holds only a part of its object.
fn of_patch(object_type: ObjectType<'_>, reviewer: &Reviewer<'_>) -> Verdicts {
    let mut verdicts = Verdicts::default();
    let has_pods = reviewer.takes_workloads && object_type.pod_template().is_some();
    let library = reviewer.library;
    let (own, pod) = (library.kind(object_type), library.kind(POD));
    for Policy { name, .. } in library.policies_for(&own).chain(library.policies_for(&pod).filter(|_| has_pods)) {
        verdicts.matched.push(name.clone());
        verdicts.unjudged.insert((name.clone(), "the rest of the object that this patches".to_owned()));
    }
    verdicts
}

fn review_object(object_type: ObjectType<'_>, object: &Value, reviewer: &Reviewer<'_>) -> Result<Verdicts, Stopped> {
    let mut verdicts = Verdicts::default();
    let Reviewer { library, namespaces, may_go_on, .. } = *reviewer;
    let kind = library.kind(object_type);
    let (mut mutating, validating): (Vec<_>, Vec<_>) =
        library.policies_for(&kind).partition(|policy| policy.is_mutating);
    mutating.retain(|policy| !(reviewer.is_waived)(&policy.name));
    if mutating.is_empty() && validating.is_empty() {
        return Ok(verdicts);
    }
    let mut request = Request::new((object_type, kind, object.clone()), library, namespaces, may_go_on);
    let doubt = mutate(&mutating, &mut request, &mut verdicts)?;
    verdicts.mutated = (request.written != *object).then(|| request.written.clone());
    request.finish_mutating();
    for policy in validating {
        validate(policy, &request, doubt.as_ref(), &mut verdicts)?;
    }
    Ok(verdicts)
}
