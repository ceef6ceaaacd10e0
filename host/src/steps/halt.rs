//! Why a step gets no further at one place.

use super::{Cause, Obstacle};
use crate::pack::Failed;

pub(super) enum Halt {
    /// Something went wrong, after the pack had logged these lines.
    Failed(Cause, Vec<String>),
    /// It needs something that cannot be seen here.
    Unseen(Obstacle),
    /// The pack needs a setting that is unknown, and said this.
    UnknownSetting(String),
}

impl Halt {
    /// Whether an expression went wrong. Where the step may not apply at all, that is no error yet.
    pub fn is_of_expression(&self) -> bool {
        matches!(self, Self::Failed(Cause::Expression { .. }, _))
    }
}

impl From<Cause> for Halt {
    fn from(cause: Cause) -> Self {
        Self::Failed(cause, Vec::new())
    }
}

impl From<Failed> for Halt {
    fn from(Failed { failure, logs }: Failed) -> Self {
        Self::Failed(Cause::Pack(failure), logs)
    }
}
