//! Running the mutating policies on one object.

use super::answer::{Answer, Open, Stopped};
use super::matching::{applies, params};
use super::policy::{Binding, Mutation, Policy};
use super::request::{Operation, Request};
use super::scope::Scope;
use super::validate::IS_UPDATE;
use super::verdicts::Verdicts;
use super::write_back::write_back;
use super::{apply_configuration, json_patch};
use crate::expression::without_message_types;
use crate::model::value::{Marks, Value};

/// One run of a policy: for a binding, and with one value of its params.
struct Invocation<'a> {
    bound: (&'a Policy, &'a Binding),
    operation: Operation,
    params: Value,
    /// Why it may not run at all.
    doubt: Option<Open>,
}

/// Has `policies` change the object of `request`. Returns why the server's result may be another, if it may.
pub(super) fn mutate(
    policies: &[&Policy],
    request: &mut Request<'_>,
    verdicts: &mut Verdicts,
) -> Result<Option<Open>, Stopped> {
    let (mut mutator, mut changers) = (Mutator { request, verdicts, doubt: None }, Vec::new());
    let mut again = Vec::new();
    for invocation in mutator.invocations(policies)? {
        let before = mutator.request.written.clone();
        let policy = invocation.bound.0;
        if mutator.invoke(&invocation)? && policy.is_reinvoked() {
            again.push(policy);
        }
        if mutator.request.written != before {
            changers.push(invocation);
        }
    }
    // Once any has run, the server runs each of these once more, and no more.
    again.dedup_by_key(|policy| &policy.name);
    for invocation in mutator.invocations(&again)? {
        mutator.invoke(&invocation)?;
    }
    for invocation in &changers {
        mutator.note_if_repeated(invocation);
    }
    Ok(mutator.doubt)
}

struct Mutator<'m, 'a> {
    request: &'m mut Request<'a>,
    verdicts: &'m mut Verdicts,
    doubt: Option<Open>,
}

impl Mutator<'_, '_> {
    /// The server picks them all before it runs the first.
    fn invocations<'p>(&mut self, policies: &[&'p Policy]) -> Result<Vec<Invocation<'p>>, Stopped> {
        let mut invocations = Vec::new();
        for bound @ (policy, binding) in policies.iter().flat_map(|it| it.bindings.iter().map(|binding| (*it, binding)))
        {
            let on_creation = applies(policy, binding, self.request, Operation::Create);
            let mut operations = vec![(Operation::Create, on_creation.clone())];
            if on_creation == Ok(false) || policy.asks_about_updates {
                let on_update = applies(policy, binding, self.request, Operation::Update);
                let on_update =
                    if on_update == Ok(false) { on_update } else { Err(Open::Unseen(IS_UPDATE.to_owned())) };
                operations.push((Operation::Update, on_update));
            }
            for (operation, applies) in operations.into_iter().filter(|(_, applies)| *applies != Ok(false)) {
                self.verdicts.matched.push(policy.name.clone());
                let doubt = applies.err();
                match params(policy, binding, self.request) {
                    Ok(all) => {
                        let invocation = |params| Invocation { bound, operation, params, doubt: doubt.clone() };
                        invocations.extend(all.into_iter().map(invocation));
                    }
                    Err(why) => self.leave_open(bound, operation, why, None)?,
                }
            }
        }
        Ok(invocations)
    }

    /// Returns whether its conditions hold.
    fn invoke(&mut self, invocation: &Invocation<'_>) -> Result<bool, Stopped> {
        let Invocation { bound, operation, .. } = *invocation;
        let (mut doubt, mut marks) = (invocation.doubt.clone(), Marks::default());
        match self.scope(invocation).meets_conditions(&mut marks) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(why @ (Open::Unknown | Open::Unseen(_))) => doubt = doubt.or(Some(why)),
            Err(why) => return self.leave_open(bound, operation, why, doubt.as_ref()).map(|()| false),
        }
        for mutation in &bound.0.mutations {
            match (self.mutated(invocation, mutation, marks.clone()), &doubt) {
                (Ok(written), _) if written == self.request.written => {}
                (Ok(written), None) => self.request.set_written(written),
                (Ok(written), Some(Open::Unknown)) => self.request.set_written(self.request.written.or(&written)),
                (Ok(_), Some(why)) => self.leave_open(bound, operation, why.clone(), None)?,
                (Err(why), _) => self.leave_open(bound, operation, why, doubt.as_ref())?,
            }
        }
        Ok(true)
    }

    fn scope<'s>(&'s self, invocation: &'s Invocation<'_>) -> Scope<'s> {
        Scope::new(invocation.bound.0, self.request, invocation.operation, &invocation.params)
    }

    /// The object as it is written, after one mutation. What that writes gets `marks`, and those of what it reads.
    fn mutated(&self, invocation: &Invocation<'_>, mutation: &Mutation, mut marks: Marks) -> Answer<Value> {
        let (Mutation::JsonPatch(expression) | Mutation::ApplyConfiguration(expression)) = mutation;
        let patch = self.scope(invocation).compute(expression, &mut marks)?;
        let hide = |cause| if marks.secret { "its patch fails, and has read a secret".to_owned() } else { cause };
        let patched = without_message_types(&patch).map_err(Open::Failed).and_then(|patch| match mutation {
            Mutation::JsonPatch(_) => json_patch::apply(&patch, self.request),
            Mutation::ApplyConfiguration(_) => apply_configuration::apply(&patch, self.request),
        });
        match patched {
            Ok(patched) => Ok(write_back(&self.request.written, &self.request.object, &patched, &marks)),
            Err(Open::Failed(cause)) => Err(Open::Failed(hide(cause))),
            Err(Open::Refused(cause)) => Err(Open::Refused(hide(cause))),
            Err(why) => Err(why),
        }
    }

    fn leave_open(
        &mut self,
        bound: (&Policy, &Binding),
        operation: Operation,
        why: Open,
        doubt: Option<&Open>,
    ) -> Result<(), Stopped> {
        let why = match (why, doubt) {
            (Open::Unknown, Some(unseen @ Open::Unseen(_))) => unseen.clone(),
            (why, _) => why,
        };
        if matches!(why, Open::Unknown | Open::Unseen(_)) && operation == Operation::Create {
            self.doubt.get_or_insert(why.clone());
        }
        if why == Open::Unknown {
            self.verdicts.is_deferred = true;
            return Ok(());
        }
        self.verdicts.leave_open(bound, why, "", doubt.or(self.doubt.as_ref()))
    }

    /// A cluster that has the policy too runs it on what inlay has written.
    fn note_if_repeated(&mut self, invocation: &Invocation<'_>) {
        let (policy, written) = (invocation.bound.0, &self.request.written);
        let changes = |it| self.mutated(invocation, it, Marks::default()).is_ok_and(|again| again != *written);
        let meets_conditions = self.scope(invocation).meets_conditions(&mut Marks::default()) == Ok(true);
        if meets_conditions && !written.contains(&Value::is_unknown) && policy.mutations.iter().any(changes) {
            let note =
                format!("`{}` would change its own result, so a cluster that has it too applies it twice", policy.name);
            self.verdicts.notes.insert(note);
        }
    }
}
