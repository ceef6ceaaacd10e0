//! What keeps a step from judging a resource that it has matched.

use super::Grant;
use crate::model::Unseen;
use crate::model::options::OptionSet;

/// What a step needed of a resource that it matched, and did not get.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// Options that this way in is not shown.
    Options(OptionSet),
    /// Inputs that this way in is not shown.
    Inputs,
    /// The dependencies of a value, which this way in is not told.
    Dependencies,
    /// A secret that is stored encrypted.
    EncryptedSecret,
    /// A grant that an advisory step lacks.
    Grant(Grant),
    /// A setting that is unknown, and that its pack needs known.
    UnknownSetting,
    /// Something that an expression reads, such as `stack.name`, and that this way in does not know.
    Fact(&'static str),
    /// Something beyond a resource's inputs that a rule reads, in words, and that this way in does not have.
    Need(&'static str),
    /// Where its type has its tags.
    Tags,
    /// An admission policy needs something that is not at hand.
    Policy {
        /// Its name.
        policy: String,
        /// What it needs.
        need: String,
    },
    /// An expression of an advisory step has no value.
    Expression {
        /// Which, and why.
        problem: String,
        /// What to do about it.
        hint: Option<String>,
    },
}

impl From<Unseen> for Obstacle {
    fn from(unseen: Unseen) -> Self {
        match unseen {
            Unseen::Options(options) => Self::Options(options),
            Unseen::Inputs => Self::Inputs,
            Unseen::Fact(name) => Self::Fact(name),
            Unseen::Need(need) => Self::Need(need),
            Unseen::ProviderInputs => Self::Grant(Grant::Provider),
        }
    }
}
