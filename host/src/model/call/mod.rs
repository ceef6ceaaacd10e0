//! One call of a transform: what it may see, what it may do, and what follows from what it read.
//!
//! This is the meaning of the interface in `wit/`, free of WebAssembly. The host starts a [`Call`] for one
//! resource, and the pack drives it: it reads values through [`View`]s (`read`), edits one output for each
//! top-level key (`write`), and reports findings, notes and logs (`speak`). [`Call::finish`] turns the outputs
//! that the pack returns into [`Effects`].
//!
//! Whatever the pack has read influences all that it writes afterwards, which is how secrecy and dependencies
//! follow the data in any language. A request that breaks a rule is a [`Refusal`]: it ends the call, and none
//! of its edits apply.

mod description;
mod guard;
mod limits;
mod messages;
pub mod need;
mod options;
mod output;
mod read;
mod refusal;
mod related;
mod speak;
mod state;
#[cfg(test)]
mod tests;
mod view;
mod write;

pub use description::{Description, Guidance, Rule, Severity, TransformDescription};
pub use limits::{MAX_MESSAGE_BYTES, MAX_RESULT_BYTES};
pub use messages::{Finding, Note};
pub use output::{OutputId, PathUse, Section};
pub use refusal::Refusal;
pub use state::{Call, Effects, Grants};
pub use view::{Kind, View};
