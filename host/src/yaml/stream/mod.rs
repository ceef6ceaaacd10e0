//! A stream of manifests that can be edited without disturbing what is not edited.
//!
//! The caller drives: [`split`] cuts the text into [`Chunk`]s, [`Chunk::parse`] reads one, and [`Parsed::rewrite`]
//! splices new values into its text. All three are in `chunk`. Chunks share only a budget for aliases, so they can
//! be handled in any order and on any thread. A large `spec` stays text until something reads it (`skimmed`).
//! A long List can be handled in `batches`, and a file inside a resource is edited the same way (`embedded`).
//! `last_line` ends a chunk as Kubernetes does, and [`join()`] makes one stream of the chunks of several.
//!
//! Within a document, `rewrite` drives. `plan` walks the old tree beside the new value and decides what stays, with
//! `align` to pair the items of lists. `block` and `flow` turn each decision into
//! splices of their layout, which collect in a `draft`. `check` has `splice` apply them, and reads the result back.
//!
//! A result that reads as anything but the new value is never returned. The plan is made again, writing anew from
//! one level further up, until the root is reached. If that fails too, or the value is one that a manifest cannot
//! hold, the caller gets a diagnostic with the place in the stream. A [`Parsed`] is never changed by a rewrite.

mod align;
mod batches;
mod block;
mod check;
mod chunk;
mod draft;
mod embedded;
mod flow;
mod join;
mod last_line;
mod plan;
#[cfg(test)]
mod properties;
mod rewrite;
mod skimmed;
mod splice;
#[cfg(test)]
mod tests;

pub use batches::Batches;
pub use chunk::{Chunk, Parsed, split};
pub use embedded::InPlace;
pub use join::join;
