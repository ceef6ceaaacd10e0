//! What policies have made of one object.

use std::collections::BTreeSet;

use super::answer::{Open, Stopped};
use super::policy::{Binding, Policy};
use crate::model::value::{Path, Value};

/// What policies have made of one object.
#[derive(Default)]
pub struct Verdicts {
    /// The object with their mutations, if it has any.
    pub mutated: Option<Value>,
    /// Whether an unknown hides a mutation.
    pub is_deferred: bool,
    /// What they deny, or may.
    pub denials: Vec<Denial>,
    /// The policies that are not judged, each with what it needs.
    pub unjudged: BTreeSet<(String, String)>,
    /// What else there is to say of them.
    pub notes: BTreeSet<String>,
    /// The policies that apply to the object, or may. One may be named more than once.
    pub matched: Vec<String>,
}

/// A policy's objection.
#[derive(Clone, PartialEq, Eq)]
pub struct Denial {
    /// The policy's name.
    pub policy: String,
    /// The pod template that it is about, or nothing for the object itself.
    pub path: Path,
    /// What the server would say.
    pub message: String,
    /// False if it hangs on an unknown.
    pub is_decided: bool,
    /// Whether its binding only warns or audits.
    pub is_advisory: bool,
}

impl Verdicts {
    /// Notes that `policy` objects with `message`. If it has a `doubt`, it only may.
    pub(super) fn object(
        &mut self,
        (policy, binding): (&Policy, &Binding),
        message: String,
        doubt: Option<&Open>,
    ) -> Result<(), Stopped> {
        let name = policy.name.clone();
        match doubt {
            Some(Open::Stopped) => return Err(Stopped),
            Some(Open::Unseen(need)) => _ = self.unjudged.insert((name, need.clone())),
            _ => {
                let (is_decided, is_advisory) = (doubt.is_none(), binding.is_advisory);
                let denial = Denial { policy: name, path: Path::default(), message, is_decided, is_advisory };
                if !self.denials.contains(&denial) {
                    self.denials.push(denial);
                }
            }
        }
        Ok(())
    }

    /// Notes why a part of `policy` has no answer. `message` is what it would say if that were no.
    pub(super) fn leave_open(
        &mut self,
        bound: (&Policy, &Binding),
        why: Open,
        message: &str,
        doubt: Option<&Open>,
    ) -> Result<(), Stopped> {
        match why {
            Open::Failed(cause) if bound.0.ignores_failures() => {
                self.notes.insert(format!(
                    "`{}` is passed over, since its `failurePolicy` is `Ignore`: {cause}",
                    bound.0.name
                ));
                Ok(())
            }
            Open::Failed(cause) | Open::Refused(cause) => self.object(bound, cause, doubt),
            Open::Unknown => self.object(bound, message.to_owned(), doubt.or(Some(&why))),
            Open::Unseen(_) | Open::Stopped => self.object(bound, String::new(), Some(&why)),
        }
    }
}
