//! A loaded step, and what can be asked of it without running it.

use std::sync::Arc;

use serde_json::json;

use super::action::{Action, Transform};
use super::matcher::{Match, Matcher};
use super::{Exception, Level, Unmatched};
use crate::base::diagnostic::Diagnostic;
use crate::model::call::{Grants, Rule};
use crate::model::value::Value;
use crate::model::{Ancestor, Resource};

/// The rule under which an edit is reported at a level that applies none.
pub(super) const WOULD_CHANGE: &str = "would-change";

/// A step whose pack is loaded and whose settings have been checked.
#[derive(Clone)]
pub struct Step {
    /// Its label, which no other step of its list has.
    pub name: String,
    /// Its `uses`, as written.
    pub uses: String,
    /// Whether its edits apply and its findings block.
    pub level: Level,
    /// What follows if it matches nothing.
    pub unmatched: Unmatched,
    /// Its own exceptions, and then those of the steps through which its file is used.
    pub exceptions: Vec<Arc<Exception>>,
    /// The `match` of the steps through which its file is used, and then its own.
    pub(super) matchers: Vec<Arc<Matcher>>,
    /// Whether its settings may be outputs, so that a pack which needs one known waits for the update.
    pub(super) may_wait: bool,
    pub(super) action: Action,
}

impl Step {
    /// Whether this is the step `chart-outputs`.
    pub fn carries_outputs(&self) -> bool {
        matches!(self.action, Action::CarryOutputs)
    }

    /// Whether it is the built-in `omit`, at the level that leaves objects out.
    pub fn omits(&self) -> bool {
        matches!(self.action, Action::Omit(_)) && self.level == Level::Remediate
    }

    pub(super) fn transforms(&self) -> &[Transform] {
        self.action.calls().map_or(&[], |calls| &calls.transforms)
    }

    /// The settings of each of its transforms.
    pub fn settings(&self) -> impl Iterator<Item = &Value> {
        self.transforms().iter().map(|transform| &transform.settings)
    }

    /// What its transforms say that they do.
    pub fn summary(&self) -> String {
        let summaries: Vec<_> = self.transforms().iter().map(|it| it.description.summary.as_str()).collect();
        summaries.join("; ")
    }

    /// The rules that its transforms declare.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.transforms().iter().flat_map(|transform| &transform.description.rules)
    }

    /// Whether, exceptions aside, it could apply to a Kubernetes object that has these ancestors.
    pub fn may_match_under(&self, ancestors: &[Ancestor]) -> bool {
        self.level != Level::Disabled
            && self.transforms().iter().any(|transform| transform.types.may_include_objects())
            && self.matchers.iter().all(|matcher| matcher.may_match_under(ancestors))
    }

    /// The exception that skips it for whatever has these ancestors.
    pub fn exception_under(&self, ancestors: &[Ancestor]) -> Option<&Arc<Exception>> {
        self.exceptions.iter().find(|it| it.skips_step() && it.matcher.matches_all_under(ancestors))
    }

    /// The exception that skips it for `resource`.
    pub fn exception_for(&self, resource: &Resource) -> Option<&Arc<Exception>> {
        self.exceptions.iter().find(|it| it.skips_step() && it.matcher.test(resource) == Match::Yes)
    }

    /// Whether an object's namespace decides if it applies.
    pub fn asks_for_namespace(&self) -> bool {
        self.matchers.iter().any(|matcher| matcher.asks_for_namespace())
            || self.exceptions.iter().any(|exception| exception.matcher.asks_for_namespace())
    }

    /// All that decides what it does to an object, with the marks of its settings.
    ///
    /// A digest of this is in the state of users' Releases, so any change to its form upgrades them all.
    pub fn fingerprint(&self) -> Value {
        let mut exceptions = Vec::new();
        for exception in &self.exceptions {
            let mut parts = vec![exception.matcher.fingerprint()];
            parts.extend(exception.rules.iter().flatten().map(|rule| Value::from(rule.as_str())));
            exceptions.push(Value::from(parts));
        }
        let mut transforms = Vec::new();
        for Transform { description, settings, .. } in self.transforms() {
            transforms.push(Value::from(vec![description.name.as_str().into(), settings.clone()]));
        }
        let (digest, grants) = self.action.calls().map_or(("", Grants::ALL), |it| (it.pack.digest(), it.grants));
        Value::from(vec![
            digest.into(),
            Value::from_marked_json(&json!([self.level, grants.secrets, grants.programs])),
            self.matchers.iter().map(|matcher| matcher.fingerprint()).collect::<Vec<_>>().into(),
            exceptions.into(),
            transforms.into(),
        ])
    }

    /// This step at another level, with each top-level key of `settings` in place of its own.
    pub fn configured(&self, level: Level, settings: &Value) -> Result<Self, Diagnostic> {
        let mut configured = Self { level, ..self.clone() };
        if let Action::Transform(calls) | Action::Omit(calls) = &mut configured.action
            && settings.members().next().is_some()
        {
            let place = format!("the policy configuration of `{}`", self.name);
            *calls = calls.with_overrides(settings).map_err(|error| error.within(place))?;
        }
        Ok(configured)
    }
}
