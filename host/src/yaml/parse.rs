//! Chooses the parser for a document.

use super::fault::Fault;
use super::keep::Keep;
use super::same::same;
use super::tree::Tree;
use super::{Dialect, events, json};
use crate::model::value::Value;

/// Parses one of the [`pieces`](super::pieces::pieces) of a stream. An empty one has no tree.
pub(super) fn parse_piece(piece: &str, dialect: Dialect) -> Result<Option<Tree>, Fault> {
    parse(piece, dialect, Keep::Places)
}

/// As [`parse_piece`] for a manifest, but the tree has no places below its root, and small collections stay folded.
pub(super) fn parse_folding(piece: &str) -> Result<Option<Tree>, Fault> {
    parse(piece, Dialect::Kubernetes, Keep::Values(unfold))
}

fn unfold(text: &str, is_json: bool) -> Value {
    let parsed = if is_json {
        json::parse(text, 0, Dialect::Kubernetes, Keep::Places)
    } else {
        events::parse(text, Dialect::Kubernetes, Keep::Places)
    };
    parsed.ok().flatten().expect("a folded collection has been parsed before").value().clone()
}

/// Whether `piece` reads as `expected`, and is JSON if it `must_be_json`. No second copy of the document is held.
pub(super) fn reads_as(piece: &str, dialect: Dialect, expected: &Value, must_be_json: bool) -> bool {
    let Ok(Some(read)) = parse(piece, dialect, Keep::Differences(expected)) else { return false };
    same(read.value(), expected) && (read.is_json || !must_be_json)
}

pub(super) fn parse(piece: &str, dialect: Dialect, keep: Keep<'_>) -> Result<Option<Tree>, Fault> {
    match json::sole_value(piece) {
        Some(span) => json::parse(&piece[..span.end], span.start, dialect, keep),
        None => events::parse(piece, dialect, keep),
    }
}
