//! What a parse keeps. The place of a value costs as much memory as the value, so a large document keeps few.

use std::collections::HashSet;

use super::folded::{Unfold, is_folded};
use crate::model::value::Value;

#[derive(Clone, Copy)]
pub(super) enum Keep<'a> {
    /// Every value and its place.
    Places,
    /// No places, and small collections only folded.
    Values(Unfold),
    /// No places, and no second copy of any part that reads as it does in this value.
    Differences(&'a Value),
    /// The places that an edit needs.
    PlacesOf(&'a Edited<'a>),
}

impl<'a> Keep<'a> {
    /// What the document is expected to read as. The tree shares each part of it that does.
    pub fn expected(self) -> Option<&'a Value> {
        match self {
            Self::Places | Self::Values(_) => None,
            Self::Differences(expected) => Some(expected),
            Self::PlacesOf(edited) => Some(edited.old),
        }
    }

    pub fn has_places(self) -> bool {
        matches!(self, Self::Places | Self::PlacesOf(_))
    }

    /// Whether to hold the members of a collection against those of `expected`, which would unfold it.
    pub fn looks_into(self, expected: &Value) -> bool {
        !is_folded(expected) || matches!(self, Self::PlacesOf(edited) if !edited.has_left(expected))
    }

    /// Whether the places inside `value`, which starts at `position`, are of no use.
    pub fn prunes(self, value: &Value, position: usize) -> bool {
        matches!(self, Self::PlacesOf(edited) if position >= edited.sample_bytes && edited.has_left(value))
    }
}

/// A document, and which of its collections an edit has left as they were.
pub(super) struct Edited<'a> {
    old: &'a Value,
    untouched: HashSet<*const ()>,
    /// This much of the text keeps all its places, for new text to copy its layout.
    sample_bytes: usize,
}

impl<'a> Edited<'a> {
    pub fn new(old: &'a Value, new: &Value, sample_bytes: usize) -> Self {
        let mut untouched = HashSet::new();
        gather_collections(new, &mut untouched);
        Self { old, untouched, sample_bytes }
    }

    fn has_left(&self, collection: &Value) -> bool {
        self.untouched.contains(&collection.address())
    }
}

fn gather_collections(value: &Value, addresses: &mut HashSet<*const ()>) {
    if is_folded(value) {
        addresses.insert(value.address());
    } else if value.members().next().is_some() {
        addresses.insert(value.address());
        value.members().for_each(|member| gather_collections(member, addresses));
    }
}
