//! A document with the splices that are planned for it. `plan` decides on them, and `block` and `flow` add them.

use std::ops::Range;

use super::splice::{Seal, Splice};
use crate::yaml::tree::Tree;
use crate::yaml::writer::{BlockWriter, FlowWriter, NewMember};

pub(super) struct Draft<'a> {
    pub text: &'a str,
    pub tree: &'a Tree,
    /// Writes new text as the document's own is laid out, and so does `flow`.
    pub block: BlockWriter,
    pub flow: FlowWriter<'a>,
    pub splices: Vec<Splice>,
}

impl Draft<'_> {
    pub fn splice(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.sealed_splice(range, text, None);
    }

    pub fn sealed_splice(&mut self, range: Range<usize>, text: impl Into<String>, seal: Option<Seal>) {
        self.splices.push(Splice { range, text: text.into(), seal });
    }
}

/// What happens to the members of one collection.
pub(super) struct Outcome<'v> {
    pub kept: Vec<bool>,
    /// New members, in runs that follow the kept member at a position, or else precede all kept ones.
    pub added: Vec<(Option<usize>, Vec<NewMember<'v>>)>,
}

impl<'v> Outcome<'v> {
    pub fn add(&mut self, after: Option<usize>, members: impl Iterator<Item = NewMember<'v>>) {
        let members: Vec<_> = members.collect();
        if !members.is_empty() {
            self.added.push((after, members));
        }
    }
}
