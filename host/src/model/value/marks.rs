//! Secrecy and dependencies.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Segment, Value};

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

impl Value {
    /// The marks of this value and of everything inside it.
    pub fn marks_within(&self) -> Marks {
        fn gather(value: &Value, marks: &mut Marks) {
            marks.add(value.marks());
            value.members().for_each(|member| gather(member, marks));
        }
        let mut marks = Marks::default();
        gather(self, &mut marks);
        marks
    }

    /// The marks that hold at `path`: those of this value and of each one on the way.
    pub fn marks_along(&self, path: &[Segment]) -> Marks {
        let mut marks = Marks::default();
        self.along(path).for_each(|value| marks.add(value.marks()));
        marks
    }

    /// This value, then each one on the way to `path`, for as long as they exist.
    pub fn along<'a>(&'a self, path: &'a [Segment]) -> impl Iterator<Item = &'a Value> {
        let mut segments = path.iter();
        std::iter::successors(Some(self), move |value| value.member(segments.next()?))
    }

    /// The start of `path` that is safe to show: it exists, and names nothing inside a secret.
    pub fn public_part<'a>(&self, path: &'a [Segment]) -> &'a [Segment] {
        let open = self.along(path).take_while(|value| !value.is_secret()).count();
        let existing = self.along(path).count() - 1;
        &path[..open.min(existing)]
    }
}
