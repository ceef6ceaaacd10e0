//! The parts of a resource that exist, but that a way in is not shown.

use super::options::OptionSet;
use super::value::{Data, Marks, Source, Value};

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

/// Something that a rule may read, and that this way in does not have. No update will tell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unseen {
    /// These options.
    Options(OptionSet),
    /// A resource's inputs.
    Inputs,
    /// A fact with this name in expressions, such as `stack.name`.
    Fact(&'static str),
    /// What a rule needs beyond the resource's inputs, in words.
    Need(&'static str),
    /// The inputs of a provider, for lack of the grant.
    ProviderInputs,
}

impl Source for Unseen {
    fn decode(&self) -> (Data, Marks) {
        (Data::Unknown, Marks::default())
    }
}

impl Unseen {
    /// An unknown that stands for it.
    pub fn stand_in(self) -> Value {
        Value::lazy(self)
    }

    /// What `value` stands for, if it is a stand-in.
    pub fn of(value: &Value) -> Option<Self> {
        value.source().copied()
    }
}
