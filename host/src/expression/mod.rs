//! Expressions in CEL, as Kubernetes has it, over values that may be unknown or secret.
//!
//! [`Expression::compile`] has the `cel` crate `parse` the text, and turns that into a `tree` whose names and functions
//! are resolved (`compile`). An evaluation is a `walk` through the tree: `evaluate` takes each node, and leaves some to
//! `logic`, `members` and `comprehension`. It reaches its inputs only through a `reader`, one level at a time, so it
//! pays for what it reads and knows the marks of just that. The functions of the `library` get arguments that are read
//! in full, and never meet an unknown.
//!
//! The crate's own interpreter will not do. It takes an unknown for an absent field, quotes values in its errors,
//! and allocates before it counts.
//!
//! An evaluation gives a value, an unknown, or an [`Error`]. A `meter` is charged before anything is allocated.

mod compare;
mod compile;
mod comprehension;
mod error;
mod evaluate;
mod export;
mod fault;
mod join;
#[cfg(test)]
mod join_tests;
mod library;
#[cfg(test)]
mod library_tests;
mod logic;
mod members;
mod messages;
mod meter;
mod optionals;
mod parse;
mod program;
mod reader;
mod spans;
#[cfg(test)]
mod tests;
mod tree;
mod value;
mod walk;

pub use compile::Name;
pub use error::{Error, SyntaxError};
pub use join::related_list;
pub use messages::without_message_types;
pub use parse::{MAX_LENGTH, MAX_NESTING, warm_up_parser};
pub use program::{Evaluated, Expression, Inputs};
pub use value::{Access, CelValue, Key};
