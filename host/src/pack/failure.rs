//! The ways in which a call can end badly.

use std::time::Duration;

use bytesize::ByteSize;
use wasmtime::Trap;
use wasmtime::component::ResourceTableError;

use super::sandbox::{MAX_HANDLES, MAX_HELD_BYTES};
use crate::model::call::Refusal;

/// Why a call ended without a result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The pack reported an error, or asked for something that it may not have.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// It used up its time.
    #[error("it ran for more than its limit of {}", humantime::format_duration(*.0))]
    Time(Duration),
    /// It used up its memory, in bytes.
    #[error("it needed more than its limit of {} of memory", ByteSize(*.0 as u64))]
    Memory(usize),
    /// It recursed too deeply.
    #[error("it overflowed its stack")]
    Stack,
    /// It held too many values at once.
    #[error("it held more than {MAX_HANDLES} handles at once")]
    Handles,
    /// The values that it held at once carried too many dependencies between them.
    #[error("the dependencies of the values that it held came to more than {} MiB", MAX_HELD_BYTES >> 20)]
    Dependencies,
    /// It crashed without a message.
    #[error("it crashed: {0}")]
    Trap(String),
    /// Another call failed first, so this one was stopped.
    #[error("it was stopped, because another call failed")]
    Cancelled,
}

/// A failure, with what the pack logged before it.
#[derive(Debug)]
pub struct Failed {
    /// What went wrong.
    pub failure: Failure,
    /// The pack's log.
    pub logs: Vec<String>,
}

impl Failure {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        match self {
            Self::Refused(refusal) => refusal.hint(),
            Self::Time(_) => Some("if it needs longer, raise `limits.time` on the step".into()),
            Self::Memory(_) => Some("if it needs more, raise `limits.memory` on the step".into()),
            _ => None,
        }
    }

    /// Sorts wasmtime's error. Its text can hold numbers that the pack chose, such as a bad handle.
    pub(super) fn of(error: &wasmtime::Error, has_read_secret: bool) -> Self {
        if let Some(failure) = error.downcast_ref::<Self>() {
            return failure.clone();
        }
        if let Some(refusal) = error.downcast_ref::<Refusal>() {
            return refusal.clone().into();
        }
        match error.downcast_ref::<Trap>() {
            Some(Trap::StackOverflow) => return Self::Stack,
            Some(trap) => return Self::Trap(trap.to_string()),
            None => {}
        }
        let cause = error.root_cause().to_string();
        let is_table_full = matches!(error.downcast_ref::<ResourceTableError>(), Some(ResourceTableError::Full));
        // Wasmtime's own count of handles has no error type.
        if is_table_full || cause.ends_with("handle limit exceeded") {
            return Self::Handles;
        }
        if has_read_secret {
            return Self::Trap("the details could give a secret away".to_owned());
        }
        Self::Trap(cause)
    }
}
