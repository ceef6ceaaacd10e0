//! YAML and JSON text as [`Value`](crate::model::value::Value)s, read the way Kubernetes or Pulumi reads it.
//!
//! [`Document`] is for configuration files. Manifest streams are edited in place, which takes the
//! positions in a `tree`. Errors never quote the text, because it may hold secrets.

mod builder;
mod document;
mod events;
pub(crate) mod fault;
pub(crate) mod guard;
mod json;
pub(crate) mod lines;
mod memory;
pub(crate) mod number;
pub(crate) mod pieces;
pub(crate) mod quote;
pub(crate) mod scalar;
mod secrecy;
pub(crate) mod skim;
mod source;
pub mod stream;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod tree;
pub(crate) mod writer;

pub use document::Document;
pub use source::{decode, read_text, read_text_as};
pub use writer::render;

/// Whose reading of YAML to follow. They differ in scalars, keys and merges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `sigs.k8s.io/yaml`: a bare `yes` or `off` is a boolean, and of two entries with one key the
    /// later wins, also when a merge key brings it in.
    Kubernetes,
    /// go-yaml v3: `yes` and `off` are text, a duplicate key is an error, and merged entries give
    /// way to written ones.
    Pulumi,
}
