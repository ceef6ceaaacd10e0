//! What the step that uses a file hands down to the steps in it.

use std::sync::Arc;

use super::formula::Formula;
use super::matcher::Matcher;
use super::written::Written;
use super::{Exception, Grant, Level, Unmatched, parse};
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;
use crate::model::call::Grants;
use crate::pack::Limits;

/// A step's keys together with those of the steps through which its file is used.
#[derive(Clone, Default)]
pub(super) struct Inherited {
    /// The step's name, or for the steps of a file what goes before theirs.
    pub name: String,
    pub matchers: Vec<Arc<Matcher>>,
    pub exceptions: Vec<Arc<Exception>>,
    pub conditions: Vec<Arc<Formula>>,
    pub level: Option<Level>,
    pub unmatched: Option<Unmatched>,
    pub grants: Grants,
    pub limits: Limits,
}

impl Inherited {
    /// These keys with those of a step inside. The exceptions are taken out of `written`.
    pub(super) fn with_step(&self, written: &mut Written<'_>, deployment: &Deployment) -> Result<Self, Diagnostic> {
        let Written { spec, condition, origin, home, .. } = written;
        // A file from a registry cannot trust itself.
        let grants = if home.bundle.is_some() { self.grants } else { Grant::added_to(self.grants, &spec.allow) };
        let name = format!("{}{}", self.name, spec.name.as_ref().unwrap_or(&spec.uses));
        let mut exceptions = Vec::new();
        for (index, exception) in spec.except.drain(..).enumerate() {
            exceptions.push(Arc::new(Exception::new(exception, (&name, index), origin, deployment)?));
        }
        exceptions.extend_from_slice(&self.exceptions);
        let mut matchers = self.matchers.clone();
        matchers.push(Arc::new(Matcher::new(&spec.selects, deployment)));
        Ok(Self {
            name,
            matchers,
            exceptions,
            conditions: self.conditions.iter().chain(condition.as_ref()).cloned().collect(),
            level: if spec.level == Some(Level::Disabled) { spec.level } else { self.level.or(spec.level) },
            unmatched: self.unmatched.or(spec.unmatched),
            grants,
            limits: parse::limits(&spec.limits, self.limits, &origin.join("limits"))?,
        })
    }
}
