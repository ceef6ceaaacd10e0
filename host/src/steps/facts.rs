//! What an expression sees of a resource, and evaluating one on that within its step's limits.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use super::formula::Formula;
use super::halt::Halt;
use super::{Cause, Conditions, identity};
use crate::expression::{Access, CelValue, Error, Evaluated, Inputs, Key, related_list};
use crate::model::call::{Grants, Refusal};
use crate::model::value::{Anchor, Data, Map, Marks, Truth, Value};
use crate::model::{Related, Resource, Unseen};
use crate::pack::Failure;
use crate::sys::clock::thread_processor_time;

/// One resource, as the expressions of one step see it.
pub(super) struct Facts<'a> {
    resource: &'a Resource,
    conditions: Conditions<'a>,
    grants: Grants,
    time: Duration,
    /// The values of `resource` and `stack`, made when they are first used.
    identity: OnceCell<Value>,
    stack: OnceCell<Value>,
}

impl<'a> Facts<'a> {
    pub fn new(resource: &'a Resource, conditions: Conditions<'a>, grants: Grants, time: Duration) -> Self {
        Self { resource, conditions, grants, time, identity: OnceCell::new(), stack: OnceCell::new() }
    }

    /// Whether `formula` is true where `self` is `place`, and the marks of what it read.
    pub fn decide(&self, formula: &Formula, place: &Value) -> Result<(Truth, Marks), Halt> {
        let decided = self
            .evaluate(formula, place, [self.grants.reads_secrets(); 2], |inputs| formula.expression.decide(inputs))?;
        if decided.result == Truth::Undecided {
            check_seen(&decided.unknowns)?;
        }
        Ok((decided.result, decided.marks))
    }

    /// The value of `formula`, if it has one.
    ///
    /// It may use the secrets in `vars` without a grant, as a pack may copy those of its settings. The result is then secret.
    /// To use those of a resource is to copy them.
    pub fn compute(&self, formula: &Formula, place: &Value) -> Result<Option<Value>, Halt> {
        let computed =
            self.evaluate(formula, place, [true, self.grants.secrets], |inputs| formula.expression.compute(inputs))?;
        if !computed.unknowns.is_empty() && computed.result.iter().any(|value| value.contains(&Value::is_unknown)) {
            check_seen(&computed.unknowns)?;
        }
        Ok(computed.result)
    }

    fn evaluate<T>(
        &self,
        formula: &Formula,
        place: &Value,
        [may_read_secret_vars, may_read_secrets]: [bool; 2],
        run: impl FnOnce(Inputs<'_>) -> Result<Evaluated<T>, Error>,
    ) -> Result<Evaluated<T>, Halt> {
        let access = Access { secrets: may_read_secrets, nulls_are_absent: true };
        let values = |name: &str| match name {
            "vars" => CelValue::Unread(
                formula.vars.clone(),
                Access { secrets: may_read_secret_vars, nulls_are_absent: false },
            ),
            "related" => self.related(access),
            _ => CelValue::Unread(self.named(name, place), access),
        };
        run(Inputs { values: &values, may_go_on: &self.timer() }).map_err(|error| self.cause_of(error, formula).into())
    }

    /// Says whether work may go on, from when it is first asked. Most work ends before that, and never reads the clock.
    pub fn timer(&self) -> impl Fn() -> bool {
        let started = OnceCell::new();
        move || {
            let now = thread_processor_time();
            !self.conditions.cancellation.is_cancelled()
                && now.saturating_sub(*started.get_or_init(|| now)) <= self.time
        }
    }

    /// Why the timer has stopped the work at the step's `key`.
    pub fn why_stopped(&self, key: &dyn std::fmt::Display) -> Cause {
        if self.conditions.cancellation.is_cancelled() {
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

    fn named(&self, name: &str, place: &Value) -> Value {
        let props = &self.resource.props;
        match name {
            "self" => place.clone(),
            "resource" => self.identity.get_or_init(|| identity::identity(self.resource).into()).clone(),
            "stack" => self.stack.get_or_init(|| self.stack()).clone(),
            "object" => identity::inputs(self.resource),
            _ => match self.resource.anchor(Anchor::Pod) {
                Some(path) => {
                    let pod = props.at(&path).or_else(|| props.along(&path).find(|value| value.is_unknown()));
                    pod.cloned().unwrap_or_else(|| Data::Null.into()).marked(&props.marks_along(&path))
                }
                None => Data::Null.into(),
            },
        }
    }

    /// A step's expressions see only the resources that the step itself names.
    fn related(&self, access: Access) -> CelValue {
        let relations = self.conditions.relations.into_iter().flat_map(|relations| &relations.of_step);
        let list = |(name, related): (&String, &Arc<Related>)| {
            (Key::Text(name.as_str().into()), related_list(related.clone(), access))
        };
        CelValue::Map(Arc::new(relations.map(list).collect()))
    }

    /// Manifests belong to no stack, and a comparison with an empty name would pass for an answer.
    fn stack(&self) -> Value {
        let deployment = self.conditions.deployment;
        let (project, stack) = self.resource.project_and_stack(deployment);
        let known = |text: &str, name| if text.is_empty() { Unseen::Fact(name).stand_in() } else { text.into() };
        map([
            ("name", known(stack, "stack.name")),
            ("project", known(project, "stack.project")),
            ("organization", known(&deployment.organization, "stack.organization")),
            ("preview", deployment.preview.into()),
        ])
    }
}

/// Stops if one of `unknowns` stands for something that cannot be seen. No update will decide that.
fn check_seen(unknowns: &[Value]) -> Result<(), Halt> {
    unknowns.iter().find_map(Unseen::of).map_or(Ok(()), |unseen| Err(Halt::Unseen(unseen.into())))
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect::<Map>().into()
}
