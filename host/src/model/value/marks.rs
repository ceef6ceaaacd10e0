//! Secrecy and dependencies.

use std::collections::BTreeSet;
use std::sync::Arc;

/// What a value carries beside its content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// Whether the value is secret.
    pub secret: bool,
    /// The URNs of the resources that the value came from.
    pub dependencies: BTreeSet<Arc<str>>,
}

impl Marks {
    /// Secrecy alone.
    pub const SECRET: Self = Self { secret: true, dependencies: BTreeSet::new() };

    /// Roughly what a copy of these marks costs in memory. The URNs' text is shared.
    pub fn bytes(&self) -> usize {
        32 * self.dependencies.len()
    }

    /// Whether adding `other` would change nothing.
    pub fn covers(&self, other: &Self) -> bool {
        (self.secret || !other.secret) && self.dependencies.is_superset(&other.dependencies)
    }

    /// Adds the marks of `other`.
    pub fn add(&mut self, other: &Self) {
        self.secret |= other.secret;
        self.add_dependencies(other);
    }

    /// Adds the dependencies of `other`, but not its secrecy.
    pub fn add_dependencies(&mut self, other: &Self) {
        if !other.dependencies.is_empty() {
            self.dependencies.extend(other.dependencies.iter().cloned());
        }
    }

    /// These marks together with `other`.
    #[must_use]
    pub fn and(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.add(other);
        both
    }
}
