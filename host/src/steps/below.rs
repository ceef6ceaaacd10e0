//! Which steps could apply to the objects of a Release or a Chart, before Helm has rendered any.

use std::sync::Arc;

use super::matcher::Verdict;
use super::{Level, Pipeline, Step, WayIn};
use crate::kubernetes::chart::CHART;
use crate::model::value::{Map, Value};
use crate::model::{Ancestor, Resource};

/// The built-in pack for whose sake a Chart gets a post-renderer.
const OMIT: &str = "omit";

impl Pipeline {
    /// The same steps and components, for objects that can still be left out.
    #[must_use]
    pub fn omitting(&self) -> Self {
        Self {
            steps: self.steps.clone(),
            components: self.components.clone(),
            way_in: WayIn { omit: Ok(()), ..self.way_in },
            deployment: self.deployment.clone(),
            cancellation: self.cancellation.clone(),
        }
    }

    /// The steps that could apply to a Kubernetes object directly below `parent`, which has been run.
    pub fn steps_below(&self, parent: &Resource) -> Vec<Arc<Step>> {
        let mut probe = Resource::new("", "", Map::new().into());
        probe.parent = Some(parent.urn.clone());
        let ancestors = parent.ancestors_of_child();
        let of_components = self.components().stages(&probe).into_iter();
        let of_components = of_components.filter_map(|stage| Some((stage.steps, stage.ancestors?)));
        let mut found = Vec::new();
        for (steps, seen) in [(self.steps.clone(), usize::MAX)].into_iter().chain(of_components) {
            let ancestors = &ancestors[..seen.min(ancestors.len())];
            found.extend(steps.into_iter().filter(|step| step.may_apply_under(ancestors)));
        }
        found
    }

    /// Whether `parent` is a Chart of which an `omit` step could leave a child out.
    pub fn omits_below(&self, parent: &Resource) -> bool {
        parent.type_token == CHART && self.steps_below(parent).iter().any(|step| step.is_omit())
    }
}

impl Step {
    fn may_apply_under(&self, ancestors: &[Ancestor]) -> bool {
        let mut skips = self.exceptions.iter().filter(|exception| exception.rules.is_none());
        self.level != Level::Disabled
            && self.pack.is_some()
            && self.transforms.iter().any(|transform| transform.types.may_include_objects())
            && self.matchers.iter().all(|matcher| matcher.may_match_under(ancestors))
            && !skips.any(|exception| exception.matcher.matches_all_under(ancestors))
    }

    /// Whether it is the built-in pack `omit`, at the level that leaves objects out.
    pub fn is_omit(&self) -> bool {
        self.uses == OMIT && self.level == Level::Remediate
    }

    /// Whether an object's namespace decides if it applies.
    pub fn asks_for_namespace(&self) -> bool {
        let exceptions = self.exceptions.iter().map(|exception| &exception.matcher);
        self.matchers.iter().map(Arc::as_ref).chain(exceptions).any(|matcher| matcher.asks_for_namespace())
    }

    /// Whether it must stop the run if some of `release`'s objects are out of its reach.
    /// An exception that matches the Release itself accepts the gap.
    pub fn must_see_all_of(&self, release: &Resource) -> bool {
        let mut skips = self.exceptions.iter().filter(|exception| exception.rules.is_none());
        self.level == Level::Mandatory && !skips.any(|exception| exception.matcher.verdict(release) == Verdict::Yes)
    }

    /// All that decides what it does to an object, with the marks of its settings.
    pub fn fingerprint(&self) -> Value {
        let exceptions = self.exceptions.iter().map(|exception| {
            let rules = exception.rules.iter().flatten().map(|rule| rule.as_str().into());
            Value::from([exception.matcher.fingerprint()].into_iter().chain(rules).collect::<Vec<_>>())
        });
        let transforms = self
            .transforms
            .iter()
            .map(|transform| Value::from(vec![transform.description.name.as_str().into(), transform.settings.clone()]));
        Value::from(vec![
            Value::from(self.pack.as_ref().map_or("", |pack| pack.digest())),
            Value::from_marked_json(&serde_json::json!([self.level, self.grants.secrets, self.grants.programs])),
            self.matchers.iter().map(|matcher| matcher.fingerprint()).collect::<Vec<_>>().into(),
            exceptions.collect::<Vec<_>>().into(),
            transforms.collect::<Vec<_>>().into(),
        ])
    }
}
