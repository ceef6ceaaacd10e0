//! YAML and JSON text as [`Value`](crate::model::value::Value)s, read the way Kubernetes or Pulumi reads it.
//!
//! [`Document`] is for configuration files, [`stream`] edits manifests in place, and [`render`] writes new text.
//!
//! The caller drives, and reading goes in one order. `source` turns a file or a pipe into text, and `pieces` cuts
//! that into documents. `parse` hands each piece to `json`, or else to `events`, which runs libyaml behind `guard`
//! and `apostrophes`.
//! Both feed `builder`, which asks `scalar` what each word means in the [`Dialect`] and assembles a `tree`: the
//! values, with the place of each in the text. For a large document `keep` says which places to drop, and small
//! collections stay `folded`. `skim` vouches for a block without parsing it. For writing,
//! `writer` lays values out and `quote` spells their text. `lines` finds positions for all of them, and `same`
//! tells whether two values read alike.
//!
//! The first error ends the reading of a document, and so do the limits in `builder` and `memory`. It is a `fault`
//! at a byte of the piece, which `document` or `stream` turns into a diagnostic with a line and a column. Errors
//! never quote the text, because it may hold secrets. [`Document::locate`] shows a line unless `secrecy` suspects it.

mod apostrophes;
mod builder;
mod dialect;
mod document;
mod events;
pub(crate) mod fault;
mod folded;
pub(crate) mod guard;
mod json;
mod keep;
pub(crate) mod lines;
mod memory;
pub(crate) mod number;
mod parse;
pub(crate) mod pieces;
pub(crate) mod quote;
mod same;
pub(crate) mod scalar;
mod secrecy;
pub(crate) mod skim;
mod source;
pub(crate) mod spelling;
pub mod stream;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod tree;
mod within_scalar;
pub(crate) mod writer;

pub use dialect::Dialect;
pub use document::Document;
pub use source::{decode, read_text, read_text_as};
pub use writer::render;
