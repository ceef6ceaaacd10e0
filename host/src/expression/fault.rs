//! Why a part of an expression has no value.

use std::ops::Range;

use super::value::CelValue;

/// Its texts may quote values. They are shown only if the evaluation has read no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    /// A map lacks this key, which is spelt as it would be in an expression.
    MissingKey(String),
    /// A list has no item there.
    MissingItem,
    /// A function does not take arguments of these types. Another of its name may.
    OtherTypes,
    /// Anything else that CEL calls an error.
    Invalid(String),
    /// It would read or copy a secret that it may not.
    Secret,
    /// It would allocate more than it may.
    Memory,
    /// Its caller has told it to stop.
    Stopped,
}

impl Fault {
    pub fn invalid(cause: impl std::fmt::Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    /// An operator or a function does not take the types of these `operands`.
    pub fn not_with(operands: &[CelValue]) -> Self {
        let types: Vec<_> = operands.iter().map(CelValue::type_name).collect();
        Self::invalid(format_args!("this cannot be done with {}", types.join(" and ")))
    }

    pub fn not_optional(value: &CelValue) -> Self {
        let type_name = value.type_name();
        Self::invalid(format_args!("this takes an optional, such as `a.?b`, and not a value of type {type_name}"))
    }

    /// Whether it ends the evaluation. `true || ...` and its like pass over any other fault.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Secret | Self::Memory | Self::Stopped)
    }
}

/// A fault on its way out of a tree, and the innermost part of the expression that had it.
///
/// Each node returns one of these or a value, so it is boxed to keep that small.
pub(super) struct Stop(Box<(Fault, Option<Range<usize>>)>);

impl Stop {
    #[cold]
    pub fn at(fault: Fault, part: &Range<usize>) -> Self {
        Self(Box::new((fault, Some(part.clone()))))
    }

    /// The same, blamed on `part` unless something inside that is to blame.
    pub fn within(mut self, part: &Range<usize>) -> Self {
        self.0.1.get_or_insert_with(|| part.clone());
        self
    }

    pub fn is_fatal(&self) -> bool {
        self.0.0.is_fatal()
    }

    pub fn into_parts(self) -> (Fault, Option<Range<usize>>) {
        *self.0
    }
}

impl From<Fault> for Stop {
    #[cold]
    fn from(fault: Fault) -> Self {
        Self(Box::new((fault, None)))
    }
}
