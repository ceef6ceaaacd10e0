//! The steps that run once every resource has come by: rules across resources, and rules on outputs.
//!
//! Until then the run keeps the resources that such a step judges or relates to, as all edits have left them.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::profile::Sight;
use crate::base::diagnostic::Location;
use crate::model::Resource;
use crate::model::value::{Data, Value};
use crate::report::Unreached;
use crate::steps::{Conditions, Outcome, RelatedResources, Step, StepFailure, apply, judges_last};

/// The resources that are kept for those steps.
#[derive(Default)]
pub(super) struct Kept {
    /// Manifests may hold one object twice, so the place in a file is part of the key.
    resources: BTreeMap<(String, Option<Place>), Entry>,
    /// The URNs of the resources of which a child has come by.
    parents: HashSet<String>,
}

type Place = (String, usize, usize);
/// The resource on which a step has failed, and how.
type FailureOn<'a> = (&'a Entry, Box<StepFailure>);

pub(super) struct Entry {
    pub resource: Resource,
    pub location: Option<Location>,
    pub sight: Sight,
    /// Whether it is only there to be related to.
    pub is_bystander: bool,
}

impl Kept {
    /// Keeps `entry` if one of `steps` needs it, in place of an earlier one with its URN. Returns whether it does.
    pub(super) fn add(&mut self, steps: &[Arc<Step>], entry: Entry) -> bool {
        let resource = &entry.resource;
        self.parents.extend(resource.parent.clone());
        let is_needed = steps.iter().any(|step| step.relates_to(resource) || judges_last(step, resource));
        if is_needed {
            let place = match &entry.location {
                // A case need not name them, so they may share a URN.
                _ if entry.is_bystander => Some((String::new(), self.resources.len(), 0)),
                location => location.as_ref().map(|at| (at.file.clone(), at.line, at.column)),
            };
            self.resources.insert((resource.urn.clone(), place), entry);
        }
        is_needed
    }

    /// Whether an object of the chart or Release with this URN has come by.
    pub(super) fn has_child_of(&self, urn: &str) -> bool {
        self.parents.contains(urn)
    }

    /// Adds what a policy is told of a resource only at the end. Returns its outputs as they are kept, if they are.
    pub(super) fn complete(&mut self, deployed: &Resource, outputs: Value) -> Option<&Value> {
        let resource = &mut self.resources.get_mut(&(deployed.urn.clone(), None))?.resource;
        if let (Data::Map(options), Some(urns)) = (resource.options.data_mut(), deployed.options.get("dependsOn")) {
            options.insert("dependsOn".to_owned(), urns.clone());
        }
        *resource = Resource { outputs: Some(outputs), ..resource.clone() }.with_secret_data_marked();
        resource.outputs.as_ref()
    }

    /// The related resources of `step`.
    pub(super) fn related_to(&self, step: &Step, unreached: Unreached) -> RelatedResources {
        let all: Vec<_> = self.resources.values().map(|entry| &entry.resource).collect();
        step.gather(&all, unreached.objects, unreached.any)
    }

    /// What `step` makes of each resource that it judges, in the order of their URNs.
    pub(super) fn judge(
        &self,
        step: &Arc<Step>,
        conditions: Conditions<'_>,
    ) -> Result<Vec<(&Entry, Outcome)>, FailureOn<'_>> {
        let subjects: Vec<_> =
            self.resources.values().filter(|it| !it.is_bystander && judges_last(step, &it.resource)).collect();
        let judged = subjects.into_par_iter().map(|entry| {
            let (done, _) = apply(step, &entry.resource, conditions).map_err(|failure| (entry, failure))?;
            Ok((entry, Outcome { steps: vec![done], ..Outcome::untouched(&entry.resource) }))
        });
        judged.collect()
    }
}
