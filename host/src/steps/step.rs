//! A loaded step, and what can be asked of it without running it.

use std::sync::Arc;

use serde_json::json;

use super::action::{Action, PackCalls};
use super::admit::{self, Admission};
use super::formula::Formula;
use super::matcher::{Match, Matcher};
use super::migrate::chooses_chart;
use super::needs::needs;
use super::places::Each;
use super::related::Relation;
use super::settings::Transform;
use super::uses::{PackName, Uses};
use super::{Exception, Level, Unmatched, require};
use crate::admission::Library;
use crate::cloud::{Tagging, tagging_of};
use crate::kubernetes::has_former_type;
use crate::model::call::need::{PROVIDER, TAGS};
use crate::model::call::{Grants, Guidance, Rule};
use crate::model::value::Value;
use crate::model::{Ancestor, Resource};
use crate::pack::{self, Limits};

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
    /// Those that are past their last day, and so are not among the others.
    pub ended_exceptions: Vec<Arc<Exception>>,
    /// The `match` of the steps through which its file is used, and then its own.
    pub(super) matchers: Vec<Arc<Matcher>>,
    /// The paths of its `each`.
    pub(super) each: Vec<Each>,
    /// The `when` of the steps through which its file is used, and then its own.
    pub(super) conditions: Vec<Arc<Formula>>,
    /// Its own `related`, and then that of its transforms.
    pub(super) relations: Vec<Arc<Relation>>,
    /// What its pack and its expressions are trusted with.
    pub(super) grants: Grants,
    /// What one call or one expression may use.
    pub(super) limits: Limits,
    /// Whether its settings may be outputs, so that a pack which needs one known waits for the update.
    pub(super) may_wait: bool,
    pub(super) action: Action,
}

impl Step {
    /// Whether this is the step `chart-outputs`.
    pub fn carries_outputs(&self) -> bool {
        matches!(self.action, Action::CarryOutputs)
    }

    /// Whether it is the step `migrate-chart`.
    pub fn migrates(&self) -> bool {
        matches!(self.action, Action::Migrate(_))
    }

    /// Whether it is the step `require`.
    pub fn is_rule(&self) -> bool {
        self.requirement().is_some()
    }

    /// Whether it runs a pack.
    pub fn calls_pack(&self) -> bool {
        self.action.calls().is_some()
    }

    /// Whether it can change a resource.
    pub fn can_edit(&self) -> bool {
        self.calls_pack() && self.runs_at_once() || self.migrates() || self.policies().is_some_and(Library::mutates)
    }

    /// Its policies, if it is the step `admission`.
    pub fn policies(&self) -> Option<&Library> {
        self.admission().map(|admission| &admission.library)
    }

    fn admission(&self) -> Option<&Admission> {
        let Action::Admit(admission) = &self.action else { return None };
        Some(admission)
    }

    /// Whether it is the built-in `omit`, at the level that leaves objects out.
    pub fn omits(&self) -> bool {
        matches!(self.action, Action::Omit(_)) && self.level == Level::Remediate
    }

    pub(super) fn transforms(&self) -> &[Transform] {
        self.action.calls().map_or(&[], |calls| &calls.settings.transforms)
    }

    fn requirement(&self) -> Option<&require::Requirement> {
        let Action::Require(requirement) = &self.action else { return None };
        Some(requirement)
    }

    /// Whether its pack declares this type. A rule takes any.
    pub(super) fn takes_type(&self, type_token: &str) -> bool {
        self.requirement().is_some()
            || self.admission().is_some_and(|admission| admission.takes_type(type_token))
            || self.transforms().iter().any(|transform| transform.takes(type_token))
    }

    /// Whether it may read the provider of a resource of this type, or that one's default tags.
    pub fn needs_provider_of(&self, type_token: &str) -> bool {
        let has_default_tags = || matches!(tagging_of(type_token), Tagging::At { has_defaults: true, .. });
        self.transforms().iter().filter(|transform| transform.takes(type_token)).any(|transform| {
            needs(&transform.description, PROVIDER) || needs(&transform.description, TAGS) && has_default_tags()
        })
    }

    /// Its conditions, and then the expressions in its settings.
    fn formulas(&self) -> Vec<Arc<Formula>> {
        let computed = self.written_settings().into_iter().flat_map(Formula::all_in).map(|(_, formula)| formula);
        self.conditions.iter().cloned().chain(computed).collect()
    }

    fn written_settings(&self) -> Option<&Value> {
        self.action.calls().map(|calls| &calls.settings.written).or(self.requirement().map(|rule| &rule.settings))
    }

    /// Each of its paths and expressions, with the key under which it is written.
    pub fn expressions(&self) -> Vec<(String, String)> {
        let mut all: Vec<_> = self.each.iter().map(|each| ("each".to_owned(), each.written.clone())).collect();
        all.extend(
            self.formulas().iter().map(|formula| (formula.key.to_string(), formula.expression.source().to_owned())),
        );
        all
    }

    /// Its settings and its `vars`, which may hold secrets.
    pub fn given_values(&self) -> Vec<Value> {
        let settings = self.written_settings().cloned().or_else(|| self.policies().map(Library::content));
        settings.into_iter().chain(self.formulas().iter().map(|it| it.vars.clone())).collect()
    }

    /// What its transforms say that they do.
    pub fn summary(&self) -> String {
        if let Some(requirement) = self.requirement() {
            return requirement.rule.description.clone();
        }
        if self.admission().is_some() {
            return admit::SUMMARY.to_owned();
        }
        let summaries: Vec<_> = self.transforms().iter().map(|it| it.description.summary.as_str()).collect();
        summaries.join("; ")
    }

    /// The rules that its transforms declare.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        let declared = self.transforms().iter().flat_map(|transform| &transform.description.rules);
        let of_policies = self.admission().into_iter().flat_map(|admission| &admission.rules);
        declared.chain(of_policies).chain(self.requirement().map(|requirement| &requirement.rule))
    }

    /// What its rule `id` tells the user with each finding.
    pub fn guidance(&self, id: &str) -> Guidance {
        self.rules().find(|rule| rule.id == id).map(|rule| rule.guidance.clone()).unwrap_or_default()
    }

    /// Whether, exceptions aside, it could apply to a Kubernetes object that has these ancestors.
    pub fn may_match_under(&self, ancestors: &[Ancestor]) -> bool {
        if self.level == Level::Disabled {
            return false;
        }
        if self.migrates() {
            return ancestors.first().is_some_and(|parent| has_former_type(&parent.type_token))
                && self.matchers.iter().all(|matcher| chooses_chart(matcher, ancestors));
        }
        let is_for_objects = self.requirement().is_some() || self.admission().is_some();
        (is_for_objects || self.transforms().iter().any(|it| it.types.may_include_objects()))
            && self.matchers.iter().all(|matcher| matcher.may_match_under(ancestors))
    }

    /// The exception that skips it for whatever has these ancestors.
    pub fn exception_under(&self, ancestors: &[Ancestor]) -> Option<&Arc<Exception>> {
        let covers = if self.migrates() { chooses_chart } else { Matcher::matches_all_under };
        self.exceptions.iter().find(|it| it.skips_step() && covers(&it.matcher, ancestors))
    }

    /// The exception that skips it for `resource`.
    pub fn exception_for(&self, resource: &Resource) -> Option<&Arc<Exception>> {
        self.exceptions.iter().find(|it| it.skips_step() && it.matcher.test(resource) == Match::Yes)
    }

    /// The exception that waives its `rule` for `resource`.
    pub(super) fn waiver_of(&self, rule: &str, resource: &Resource) -> Option<&Arc<Exception>> {
        self.exceptions.iter().find(|it| it.waives(rule) && it.matcher.test(resource) == Match::Yes)
    }

    /// Whether its `match` names stacks, and this run's is none of them.
    pub fn is_for_other_stacks(&self) -> bool {
        self.matchers.iter().any(|matcher| matcher.is_for_other_stacks())
    }

    /// Whether an object's namespace decides if it applies.
    pub fn asks_for_namespace(&self) -> bool {
        self.matchers.iter().any(|matcher| matcher.asks_for_namespace())
            || self.exceptions.iter().any(|exception| exception.matcher.asks_for_namespace())
            || self.expressions().iter().any(|(_, text)| text.contains("namespace"))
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
            // In a transform's share, what is computed is unknown, and so would the digest be.
            let is_computed = |calls: &&PackCalls| !calls.settings.formulas.is_empty();
            let settings = self.action.calls().filter(is_computed).map_or(settings, |calls| &calls.settings.written);
            transforms.push(Value::from(vec![description.name.as_str().into(), settings.clone()]));
        }
        let mut parts = vec![
            self.pack_identity().into(),
            Value::from_marked_json(&json!([self.level, self.grants.secrets, self.grants.programs])),
            self.matchers.iter().map(|matcher| matcher.fingerprint()).collect::<Vec<_>>().into(),
            exceptions.into(),
            transforms.into(),
        ];
        if self.grants.reads_provider() && !self.grants.secrets {
            parts.push(Value::from_marked_json(&json!([self.grants.read_secrets, self.grants.provider])));
        }
        parts.extend(self.each.iter().map(|each| Value::from(each.written.as_str())));
        parts.extend(self.formulas().iter().map(|formula| formula.fingerprint()));
        parts.extend(self.admission().map(Admission::fingerprint));
        parts.into()
    }

    /// A built-in pack gets another digest from each new compiler, so its revision stands for it.
    fn pack_identity(&self) -> String {
        if let Uses::Pack(PackName::BuiltIn(name), _) = Uses::parse(&self.uses)
            && let Some(revision) = pack::built_in_revision(name)
        {
            return format!("{name}@{revision}");
        }
        self.action.calls().map_or("", |calls| calls.pack.digest()).to_owned()
    }
}
