//! Evaluating the expressions of one policy, for one request and one value of its params.

use std::cell::{Cell, OnceCell, RefCell};

use super::answer::{Answer, Open, all};
use super::policy::Policy;
use super::request::{Operation, Request};
use crate::expression::{Access, CelValue, Error, Evaluated, Expression, Inputs, Key};
use crate::model::value::{Data, Marks, Truth, Value};

/// A policy is trusted as a built-in pack is.
const ACCESS: Access = Access { secrets: true, nulls_are_absent: true };

pub(super) struct Scope<'a> {
    policy: &'a Policy,
    request: &'a Request<'a>,
    operation: Operation,
    params: &'a Value,
    /// The server gives match conditions no `namespaceObject`.
    has_namespace: bool,
    /// Each is evaluated when it is first used.
    variables: Vec<OnceCell<Evaluated<CelValue>>>,
    described: OnceCell<Value>,
    is_stopped: Cell<bool>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(policy: &'a Policy, request: &'a Request<'a>, operation: Operation, params: &'a Value) -> Self {
        let variables = policy.variables.iter().map(|_| OnceCell::new()).collect();
        let (described, is_stopped) = Default::default();
        Self { policy, request, operation, params, has_namespace: true, variables, described, is_stopped }
    }

    /// Whether the policy's `matchConditions` hold. `marks` gets those of what they read.
    pub(super) fn meets_conditions(&self, marks: &mut Marks) -> Answer<bool> {
        if self.policy.conditions.is_empty() {
            return Ok(true);
        }
        let scope = Self { has_namespace: false, ..Self::new(self.policy, self.request, self.operation, self.params) };
        all(self.policy.conditions.iter().map(|condition| scope.decide(condition, marks)))
    }

    /// Whether `test` is true. `marks` gets those of what it read.
    pub(super) fn decide(&self, test: &Expression, marks: &mut Marks) -> Answer<bool> {
        let decided = self.run(self.variables.len(), |inputs| test.decide(inputs))?;
        marks.add(&decided.marks);
        match decided.result {
            Truth::Undecided => Err(self.request.open(&decided.unknowns)),
            truth => Ok(truth == Truth::Yes),
        }
    }

    /// The value of `expression`, which may hold what the update will know. `marks` gets those of what it read.
    pub(super) fn compute(&self, expression: &Expression, marks: &mut Marks) -> Answer<Value> {
        let computed = self.run(self.variables.len(), |inputs| expression.compute(inputs))?;
        marks.add(&computed.marks);
        let value = computed.result.unwrap_or_else(|| Data::Null.into());
        match self.request.open(&computed.unknowns) {
            unseen @ Open::Unseen(_) if value.contains(&Value::is_unknown) => Err(unseen),
            _ => Ok(value),
        }
    }

    /// Does `work` with the first `visible` variables, and adds what those have read to its result.
    fn run<T>(
        &self,
        visible: usize,
        work: impl FnOnce(Inputs<'_>) -> Result<Evaluated<T>, Error>,
    ) -> Answer<Evaluated<T>> {
        let used = RefCell::new(Vec::new());
        let values = |name: &str| self.named(name, visible, &used);
        let result = work(Inputs { values: &values, may_go_on: self.request.may_go_on });
        let used: Vec<_> = used.take().into_iter().filter_map(|index| self.variables[index].get()).collect();
        self.is_stopped.set(self.is_stopped.get() || matches!(result, Err(Error::Stopped)));
        match result {
            Ok(mut evaluated) if !self.is_stopped.get() => {
                for variable in used {
                    evaluated.marks.add(&variable.marks);
                    evaluated.unknowns.extend_from_slice(&variable.unknowns);
                }
                Ok(evaluated)
            }
            Err(Error::Failed { part, cause, .. }) if !self.is_stopped.get() => {
                let is_telling = used.iter().any(|variable| variable.marks.secret);
                let cause = if is_telling { "the details could give a secret away" } else { &cause };
                Err(Open::Failed(format!("`{part}` fails: {cause}")))
            }
            _ => Err(Open::Stopped),
        }
    }

    fn named(&self, name: &str, visible: usize, used: &RefCell<Vec<usize>>) -> CelValue {
        let request = self.request;
        let value = match name {
            "object" => request.object.clone(),
            "params" => self.params.clone(),
            "request" => self.described.get_or_init(|| request.described(self.operation)).clone(),
            "oldObject" if self.operation == Operation::Create => Data::Null.into(),
            "namespaceObject" if self.has_namespace => request.namespace(),
            "namespaceObject" => Data::Null.into(),
            "variables" => {
                let names = self.policy.variables[..visible].iter().map(|(name, _)| &name["variables.".len()..]);
                let entries =
                    names.enumerate().map(|(index, name)| (Key::Text(name.into()), self.variable(index, used)));
                return CelValue::Map(std::sync::Arc::new(entries.collect()));
            }
            _ => match self.policy.variables[..visible].iter().position(|(own, _)| own == name) {
                Some(index) => return self.variable(index, used),
                None if name.ends_with("()") => request.stand_in(&format!("the function `{name}`, which inlay lacks")),
                None => request.stand_in(&format!("`{name}`")),
            },
        };
        CelValue::Unread(value, ACCESS)
    }

    /// One that fails, fails only the expressions that use it.
    fn variable(&self, index: usize, used: &RefCell<Vec<usize>>) -> CelValue {
        if !used.borrow().contains(&index) {
            used.borrow_mut().push(index);
        }
        let evaluated = self.variables[index].get_or_init(|| {
            self.run(index, |inputs| self.policy.variables[index].1.hold(inputs)).unwrap_or_else(|why| {
                let cause = if let Open::Failed(cause) = why { cause } else { String::new() };
                Evaluated { result: CelValue::failure(cause), marks: Marks::default(), unknowns: Vec::new() }
            })
        });
        evaluated.result.clone()
    }
}
