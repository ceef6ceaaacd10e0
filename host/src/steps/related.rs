//! A step's `related`: which resources its rules see beside the one that they judge.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::action::Action;
use super::matcher::{Match, Matcher};
use super::needs::sees_related;
use super::origin::Origin;
use super::spec::MatchSpec;
use crate::base::diagnostic::Diagnostic;
use crate::model::{Deployment, Resource};

/// One of the names under `related`, and what it matches.
pub(super) struct Relation {
    pub name: String,
    /// The transform whose description has it. Otherwise it is the step's.
    pub transform: Option<String>,
    pub matcher: Matcher,
}

impl Relation {
    /// Those that are `written` on the step at `origin`, and those of its transforms for which it has no namesake.
    pub(super) fn all(
        written: &BTreeMap<String, MatchSpec>,
        action: &Action,
        deployment: &Deployment,
        origin: &Origin,
    ) -> Result<Vec<Arc<Self>>, Diagnostic> {
        let relation = |name: &str, transform, spec: &MatchSpec| {
            Arc::new(Self { name: name.to_owned(), transform, matcher: Matcher::new(spec, deployment) })
        };
        let mut all: Vec<_> = written.iter().map(|(name, spec)| relation(name, None, spec)).collect();
        for transform in action.calls().iter().flat_map(|calls| &calls.settings.transforms).map(|it| &it.description) {
            if sees_related(transform) && transform.related.is_empty() && written.is_empty() {
                let lacking = Diagnostic::new(format!("the transform `{}` needs related resources", transform.name));
                return Err(origin.blame(lacking.hint("name them on the step, with `related: {NAME: MATCH}`")));
            }
            for (name, spec) in transform.related.iter().filter(|(name, _)| !written.contains_key(*name)) {
                let spec = serde_json::from_value(spec.clone()).map_err(|error| {
                    let cause =
                        format!("`related.{name}` of the transform `{}` is not a match: {error}", transform.name);
                    origin.join("uses").blame(Diagnostic::new(cause))
                })?;
                all.push(relation(name, Some(transform.name.clone()), &spec));
            }
        }
        Ok(all)
    }

    /// Nothing if `resource` is not among its resources, and else whether that is sure.
    pub(super) fn takes(&self, resource: &Resource) -> Option<bool> {
        match self.matcher.test(resource) {
            _ if !self.matcher.reaches(resource) => None,
            Match::Yes => Some(true),
            Match::Undecided(_) | Match::NoStack(_) => Some(false),
            Match::No(_) => None,
        }
    }
}
