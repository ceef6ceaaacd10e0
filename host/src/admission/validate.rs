//! Running one validating policy on one object.

use super::answer::{Open, Stopped};
use super::matching::{applies, params};
use super::policy::{Binding, Policy, Validation};
use super::request::{Operation, Request};
use super::scope::Scope;
use super::verdicts::Verdicts;
use crate::model::value::{Marks, Value};

/// The server takes no longer message from an expression.
const MAX_MESSAGE_BYTES: usize = 5 << 10;
pub(super) const IS_UPDATE: &str = "to know whether this is an update, and the object as it was";

/// Adds to `verdicts` what `policy` says of the request. With a `doubt`, the object may not be the one that it will see.
pub(super) fn validate(
    policy: &Policy,
    request: &Request<'_>,
    doubt: Option<&Open>,
    verdicts: &mut Verdicts,
) -> Result<(), Stopped> {
    for binding in &policy.bindings {
        let on_creation = applies(policy, binding, request, Operation::Create);
        let mut judge = Judge { bound: (policy, binding), request, verdicts };
        judge.operation(Operation::Create, on_creation.clone(), doubt.cloned())?;
        // Most policies say the same of an update. Of the others, only a pass can be told here.
        if policy.asks_about_updates || on_creation != Ok(true) {
            let on_update = applies(policy, binding, request, Operation::Update);
            let is_denied = judge.verdicts.denials.iter().any(|it| it.policy == policy.name && it.is_decided);
            if !is_denied && (policy.asks_about_updates || on_update != on_creation) {
                judge.operation(Operation::Update, on_update, Some(Open::Unseen(IS_UPDATE.to_owned())))?;
            }
        }
    }
    Ok(())
}

struct Judge<'a> {
    bound: (&'a Policy, &'a Binding),
    request: &'a Request<'a>,
    verdicts: &'a mut Verdicts,
}

impl Judge<'_> {
    fn operation(
        &mut self,
        operation: Operation,
        applies: Result<bool, Open>,
        doubt: Option<Open>,
    ) -> Result<(), Stopped> {
        let (policy, binding) = self.bound;
        if applies == Ok(false) {
            return Ok(());
        }
        self.verdicts.matched.push(policy.name.clone());
        // An unknown mutation may break a rule that holds without it.
        let is_pass_in_doubt = doubt == Some(Open::Unknown);
        let doubt = doubt.or(applies.err());
        let all_params = match params(policy, binding, self.request) {
            Ok(all) => all,
            Err(why) => {
                return self.verdicts.leave_open(self.bound, why, "its params are not known yet", doubt.as_ref());
            }
        };
        for params in &all_params {
            self.with_params(&Scope::new(policy, self.request, operation, params), doubt.clone())?;
        }
        if is_pass_in_doubt && !self.verdicts.denials.iter().any(|denial| denial.policy == policy.name) {
            self.verdicts.object(self.bound, "an unknown hides a mutation before it".to_owned(), doubt.as_ref())?;
        }
        Ok(())
    }

    fn with_params(&mut self, scope: &Scope<'_>, mut doubt: Option<Open>) -> Result<(), Stopped> {
        let (policy, marks) = (self.bound.0, &mut Marks::default());
        match scope.meets_conditions(marks) {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(why @ (Open::Unknown | Open::Unseen(_))) => doubt = doubt.or(Some(why)),
            Err(why) => return self.verdicts.leave_open(self.bound, why, "", doubt.as_ref()),
        }
        for validation in &policy.validations {
            match scope.decide(&validation.test, marks) {
                Ok(true) => {}
                Ok(false) => self.verdicts.object(self.bound, message_of(validation, scope), doubt.as_ref())?,
                Err(why) => self.verdicts.leave_open(self.bound, why, &validation.message, doubt.as_ref())?,
            }
        }
        for annotation in &policy.annotations {
            if let Err(why @ (Open::Failed(_) | Open::Stopped)) = scope.compute(annotation, marks) {
                self.verdicts.leave_open(self.bound, why, "", doubt.as_ref())?;
            }
        }
        Ok(())
    }
}

/// The plain message stands in for a computed one that the server would not take, or that has read a secret.
fn message_of(validation: &Validation, scope: &Scope<'_>) -> String {
    let mut marks = Marks::default();
    let computed = validation.computed_message.as_ref().and_then(|message| scope.compute(message, &mut marks).ok());
    let text = computed.as_ref().filter(|it| !marks.secret && !it.is_secret()).and_then(Value::as_text).map(str::trim);
    let is_taken = |text: &&str| !text.is_empty() && text.len() <= MAX_MESSAGE_BYTES && !text.contains('\n');
    text.filter(is_taken).unwrap_or(&validation.message).to_owned()
}
