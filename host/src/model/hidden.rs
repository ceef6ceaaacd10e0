//! The parts of a resource that exist, but that a way in is not shown.

use super::options::OptionSet;

/// Parts of a resource that cannot be seen here. They must never pass for absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hidden {
    /// Options that may be set.
    pub options: OptionSet,
    /// All of its input properties.
    pub inputs: bool,
    /// Which of its values came from which other resource.
    pub dependencies: bool,
}

impl Hidden {
    /// These parts together with those of `other`.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.options.add(other.options);
        self.inputs |= other.inputs;
        self.dependencies |= other.dependencies;
        self
    }
}
