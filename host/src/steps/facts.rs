//! What an expression sees of a resource, and evaluating one on that within its step's limits.

use std::cell::{OnceCell, RefCell};
use std::time::Duration;

use serde_json::json;

use super::formula::Formula;
use super::halt::Halt;
use super::{Cause, Obstacle};
use crate::expression::{Access, CelValue, Error, Evaluated, Inputs};
use crate::kubernetes::built_in_kinds;
use crate::model::call::{Grants, Refusal};
use crate::model::value::{Anchor, Data, Map, Marks, Truth, Value};
use crate::model::{Ancestor, Deployment, Resource};
use crate::pack::{Cancellation, Failure};
use crate::sys::clock::thread_processor_time;

/// One resource, as the expressions of one step see it.
pub(super) struct Facts<'a> {
    resource: &'a Resource,
    deployment: &'a Deployment,
    grants: Grants,
    time: Duration,
    cancellation: &'a Cancellation,
    /// The values of `resource` and `stack`, made when they are first used.
    identity: OnceCell<Value>,
    stack: OnceCell<Value>,
    /// The unknowns that stand for what cannot be seen here. No update will decide those.
    unseen: RefCell<Vec<(Value, Obstacle)>>,
}

impl<'a> Facts<'a> {
    pub fn new(
        resource: &'a Resource,
        deployment: &'a Deployment,
        grants: Grants,
        time: Duration,
        cancellation: &'a Cancellation,
    ) -> Self {
        let (identity, stack, unseen) = Default::default();
        Self { resource, deployment, grants, time, cancellation, identity, stack, unseen }
    }

    /// Whether `formula` is true where `self` is `place`, and the marks of what it read.
    pub fn decide(&self, formula: &Formula, place: &Value) -> Result<(Truth, Marks), Halt> {
        let decided = self.evaluate(formula, place, self.grants.secrets, |inputs| formula.expression.decide(inputs))?;
        if decided.result == Truth::Undecided {
            self.check_seen(&decided.unknowns)?;
        }
        Ok((decided.result, decided.marks))
    }

    /// The value of `formula`, if it has one.
    ///
    /// It may use the secrets in `vars` without a grant, as a pack may copy those of its settings. The result is then secret.
    pub fn compute(&self, formula: &Formula, place: &Value) -> Result<Option<Value>, Halt> {
        let computed = self.evaluate(formula, place, true, |inputs| formula.expression.compute(inputs))?;
        if !computed.unknowns.is_empty() && computed.result.iter().any(|value| value.contains(&Value::is_unknown)) {
            self.check_seen(&computed.unknowns)?;
        }
        Ok(computed.result)
    }

    fn evaluate<T>(
        &self,
        formula: &Formula,
        place: &Value,
        may_read_secret_vars: bool,
        run: impl FnOnce(Inputs<'_>) -> Result<Evaluated<T>, Error>,
    ) -> Result<Evaluated<T>, Halt> {
        let values = |name: &str| match name {
            "vars" => CelValue::Unread(
                formula.vars.clone(),
                Access { secrets: may_read_secret_vars, nulls_are_absent: false },
            ),
            _ => CelValue::Unread(
                self.named(name, place),
                Access { secrets: self.grants.secrets, nulls_are_absent: true },
            ),
        };
        run(Inputs { values: &values, may_go_on: &self.timer() }).map_err(|error| self.cause_of(error, formula).into())
    }

    /// Says whether work may go on, from when it is first asked. Most work ends before that, and never reads the clock.
    pub fn timer(&self) -> impl Fn() -> bool {
        let started = OnceCell::new();
        move || {
            let now = thread_processor_time();
            !self.cancellation.is_cancelled() && now.saturating_sub(*started.get_or_init(|| now)) <= self.time
        }
    }

    /// Why the timer has stopped the work at the step's `key`.
    pub fn why_stopped(&self, key: &dyn std::fmt::Display) -> Cause {
        if self.cancellation.is_cancelled() {
            return Cause::Pack(Failure::Cancelled);
        }
        let late = Failure::Time(self.time);
        Cause::Expression { problem: format!("`{key}` fails: {late}"), hint: late.hint() }
    }

    fn cause_of(&self, error: Error, Formula { key, .. }: &Formula) -> Cause {
        match error {
            Error::Secret => Cause::Pack(Refusal::SecretRead.into()),
            Error::Stopped => self.why_stopped(key),
            Error::Failed { part, cause, hint } => {
                Cause::Expression { problem: format!("`{key}` fails at `{part}`: {cause}"), hint }
            }
        }
    }

    /// Stops if one of `unknowns` stands for something that cannot be seen.
    pub fn check_seen(&self, unknowns: &[Value]) -> Result<(), Halt> {
        let unseen = self.unseen.borrow();
        match unseen.iter().find(|(stand_in, _)| unknowns.iter().any(|unknown| unknown.is(stand_in))) {
            Some((_, obstacle)) => Err(Halt::Unseen(obstacle.clone())),
            None => Ok(()),
        }
    }

    fn stand_in(&self, obstacle: Obstacle) -> Value {
        let mut unseen = self.unseen.borrow_mut();
        if let Some((stand_in, _)) = unseen.iter().find(|(_, known)| *known == obstacle) {
            return stand_in.clone();
        }
        let stand_in = Value::unknown();
        unseen.push((stand_in.clone(), obstacle));
        stand_in
    }

    fn named(&self, name: &str, place: &Value) -> Value {
        let props = &self.resource.props;
        match name {
            "self" => place.clone(),
            "resource" => self.identity.get_or_init(|| self.identity()).clone(),
            "stack" => self.stack.get_or_init(|| self.stack()).clone(),
            "object" if self.resource.hidden.inputs => self.stand_in(Obstacle::Inputs),
            "object" => props.clone(),
            _ => match self.resource.anchor(Anchor::Pod) {
                Some(path) => {
                    let pod = props.at(&path).or_else(|| props.along(&path).find(|value| value.is_unknown()));
                    pod.cloned().unwrap_or_else(|| Data::Null.into()).marked(&props.marks_along(&path))
                }
                None => Data::Null.into(),
            },
        }
    }

    fn identity(&self) -> Value {
        let resource = self.resource;
        map([
            ("type", resource.type_token.as_str().into()),
            ("name", resource.secret_name.clone().unwrap_or_else(|| resource.name.as_str().into())),
            ("urn", resource.urn.as_str().into()),
            ("kind", resource.object_type().map_or("", |object| object.kind).into()),
            ("namespaced", self.is_namespaced()),
            ("options", self.options()),
            ("provider", self.provider()),
            ("ancestors", Value::from_marked_json(&json!(resource.ancestors))),
        ])
    }

    /// Only the cluster knows the scope of a custom kind, unless the object names its namespace.
    fn is_namespaced(&self) -> Value {
        let Some(object) = self.resource.object_type() else { return false.into() };
        match built_in_kinds(object.group).find(|(kind, _)| *kind == object.kind) {
            Some((_, is_namespaced)) => is_namespaced.into(),
            None if self.resource.props.under(&["metadata", "namespace"]).is_some_and(|it| !it.is_null()) => {
                true.into()
            }
            None => self.stand_in(Obstacle::Fact("resource.namespaced")),
        }
    }

    fn options(&self) -> Value {
        let Resource { options, hidden, .. } = self.resource;
        let mut all = options.as_map().cloned().unwrap_or_default();
        for name in hidden.options.names() {
            all.entry(name.to_owned()).or_insert_with(|| self.stand_in(Obstacle::Options(hidden.options.only(name))));
        }
        Value::from(all).marked(options.marks())
    }

    /// A default provider is named with its version in state, and not at all to a transform. Here it reads the same in both.
    fn provider(&self) -> Value {
        let options = self.options();
        let reference = options.get("provider");
        if let Some(unknown) = reference.filter(|reference| reference.is_unknown()) {
            return unknown.clone();
        }
        let urn = reference.and_then(Value::as_text).and_then(|text| text.rsplit_once("::")).map_or("", |(urn, _)| urn);
        let explicit = Ancestor::of_urn(urn).filter(|it| it.name != "default" && !it.name.starts_with("default_"));
        let package = self.resource.type_token.split(':').next().unwrap_or_default();
        Value::from_marked_json(&match explicit {
            Some(Ancestor { type_token, name }) => json!({"urn": urn, "type": type_token, "name": name}),
            None => json!({"urn": "", "type": format!("pulumi:providers:{package}"), "name": "default"}),
        })
    }

    /// Manifests belong to no stack, and a comparison with an empty name would pass for an answer.
    fn stack(&self) -> Value {
        let (project, stack) = self.resource.project_and_stack(self.deployment);
        let known = |text: &str, name| if text.is_empty() { self.stand_in(Obstacle::Fact(name)) } else { text.into() };
        map([
            ("name", known(stack, "stack.name")),
            ("project", known(project, "stack.project")),
            ("organization", known(&self.deployment.organization, "stack.organization")),
            ("preview", self.deployment.preview.into()),
        ])
    }
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect::<Map>().into()
}
