//! The work of a step that waits until every resource has come by.

use std::sync::Arc;

use super::identity::related_item;
use super::needs;
use super::{Level, RelatedResources, Step};
use crate::model::{Ancestor, Related, Resource};

impl Step {
    /// Whether all of its work waits until every resource has come by.
    pub(super) fn waits_wholly(&self) -> bool {
        self.relations.iter().any(|relation| relation.transform.is_none())
    }

    /// Whether some of its work does.
    pub fn runs_last(&self) -> bool {
        self.level != Level::Disabled
            && (self.waits_wholly() || self.transforms().iter().any(|it| needs::runs_last(&it.description)))
    }

    /// Whether some of its work is done as each resource comes by.
    pub fn runs_at_once(&self) -> bool {
        !self.waits_wholly()
            && (!self.calls_pack() || self.transforms().iter().any(|it| !needs::runs_last(&it.description)))
    }

    /// Whether it has work to do on a resource of this type, at once or else once all resources have come by.
    pub fn has_work(&self, type_token: &str, is_last: bool) -> bool {
        if self.waits_wholly() || !self.runs_last() {
            return is_last == self.waits_wholly();
        }
        self.transforms().iter().any(|it| it.takes(type_token) && needs::runs_last(&it.description) == is_last)
    }

    /// Whether `resource` is among its related ones, or may be.
    pub fn relates_to(&self, resource: &Resource) -> bool {
        self.relations.iter().any(|relation| relation.takes(resource).is_some())
    }

    /// Whether a Kubernetes object that has these ancestors could be among its related resources.
    pub fn may_relate_under(&self, ancestors: &[Ancestor]) -> bool {
        self.level != Level::Disabled && self.relations.iter().any(|it| it.matcher.may_match_under(ancestors))
    }

    /// Its related ones among `resources`, which may lack some objects of a chart, or if they are partial any resource.
    pub fn gather(&self, resources: &[&Resource], may_lack_objects: bool, is_partial: bool) -> RelatedResources {
        let mut gathered = RelatedResources::default();
        for relation in &self.relations {
            let mut may_be_more = is_partial || may_lack_objects && relation.matcher.may_match_objects();
            let mut items = Vec::new();
            for resource in resources {
                match relation.takes(resource) {
                    Some(true) => items.push(related_item(resource)),
                    Some(false) => may_be_more = true,
                    None => {}
                }
            }
            let relations = match &relation.transform {
                Some(transform) => gathered.of_transforms.entry(transform.clone()).or_default(),
                None => &mut gathered.of_step,
            };
            relations.insert(relation.name.clone(), Arc::new(Related::new(items, may_be_more)));
        }
        gathered
    }
}
