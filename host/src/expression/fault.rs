//! Why a part of an expression has no value.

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

    /// Whether it ends the evaluation. `true || ...` and its like pass over any other fault.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Secret | Self::Memory | Self::Stopped)
    }
}
