//! Chooses the parser for a document.

use super::fault::Fault;
use super::tree::Tree;
use super::{Dialect, events, json};

/// Parses one of the [`pieces`](super::pieces::pieces) of a stream. An empty one has no tree.
pub(super) fn parse_piece(piece: &str, dialect: Dialect) -> Result<Option<Tree>, Fault> {
    match json::sole_value(piece) {
        Some(span) => json::parse(&piece[..span.end], span.start, dialect),
        None => events::parse(piece, dialect),
    }
}
