//! A document whose large `spec` stays text unless a step reads it. Definitions are most of a large chart's output.
//!
//! The rest is parsed and edited as an *outline*, in which one line stands in for the `spec`. Wherever
//! that cannot be done, errors included, the caller parses the whole document.

use std::borrow::Cow;
use std::ops::Range;

use super::rewrite::rewrite;
use crate::model::value::{Data, Map, Marks, Source, Value};
use crate::yaml::folded::WORTH_FOLDING;
use crate::yaml::parse::{parse_folding, parse_piece};
use crate::yaml::{Dialect, skim};

const KEY: &str = "spec";
const KEY_LINE: &str = "\nspec:\n";
const STAND_IN: &str = "inlay-skimmed-block";

/// A shorter `spec` is likely to be read, and cheap to parse.
pub(super) const WORTH_SKIMMING: usize = 16 << 10;

pub(super) struct Skimmed {
    pub document: Value,
    /// Where the document starts, in the chunk and in the outline alike.
    pub start: usize,
    outline: String,
    /// The lines below `spec:` in the chunk.
    block: Range<usize>,
}

impl Skimmed {
    /// Reads `text`, if it has a `spec` of at least `least_bytes` that is surely valid.
    pub fn of(text: &str, least_bytes: usize) -> Option<Self> {
        if text.len() < least_bytes {
            return None;
        }
        let start = memchr::memmem::find(text.as_bytes(), KEY_LINE.as_bytes())? + KEY_LINE.len();
        let block = start..start + indented_length(&text[start..]);
        let (before, spec, after) = (&text[..block.start], &text[block.clone()], &text[block.end..]);
        if spec.len() < least_bytes || !ends_a_block(after) || !skim::is_surely_a_map(spec) {
            return None;
        }
        let outline = [before, &stand_in_for(spec), after].concat();
        let tree = parse_piece(&outline, Dialect::Kubernetes).ok()??;
        let mut document = tree.value().clone();
        // The line could lie inside a quoted scalar or between braces, or another `spec` could win.
        let root = &tree[tree.root];
        let line = root.members().iter().find(|member| member.start + KEY_LINE.len() - 1 == block.start)?;
        let spec_here = document.get(KEY).filter(|winner| winner.is(&tree[line.node].value))?;
        if !root.is_block_collection() || *spec_here != stand_in_value() || tree.has_aliases {
            return None;
        }
        *document.at_mut(&[KEY.into()])? = Value::lazy(Block(spec.to_owned()));
        Some(Self { document, start: root.span.start, outline, block })
    }

    /// `text`, which this was read from, changed to read as `new`, if that has the very same `spec`.
    ///
    /// It comes in three parts, of which the `spec` is the second.
    pub fn rewrite<'a>(&self, text: &'a str, new: &Value) -> Option<[Cow<'a, str>; 3]> {
        let mut outlined = new.clone();
        let new_spec = outlined.at_mut(&[KEY.into()])?;
        if !self.document.get(KEY)?.is(new_spec) {
            return None;
        }
        *new_spec = stand_in_value();
        // An outline has no aliases, so it owes nothing to the stream's budget.
        let tree = parse_piece(&self.outline, Dialect::Kubernetes).ok()??;
        let edited = rewrite(&self.outline, &tree, &outlined).ok()?;
        let spec = &text[self.block.clone()];
        let (before, after) = edited.split_once(&[KEY_LINE, &stand_in_for(spec)].concat())?;
        let is_sound = edited.matches(STAND_IN).count() == 1 && ends_a_block(after);
        is_sound.then(|| [[before, KEY_LINE].concat().into(), spec.into(), after.to_owned().into()])
    }
}

/// The length of the indented lines at the start of `text`, with the empty ones between them.
fn indented_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', bytes).map(|at| at + 1));
    let end = starts.find(|start| !matches!(bytes.get(*start), Some(b' ' | b'\n'))).unwrap_or(0);
    let length = text[..end].trim_end_matches('\n').len() + 1;
    if length <= end { length } else { 0 }
}

/// Whether nothing in `after` could belong to a scalar at the end of the block before it.
fn ends_a_block(after: &str) -> bool {
    after.trim_start_matches('\n').bytes().next().is_none_or(|first| first.is_ascii_alphanumeric() || first == b'#')
}

fn stand_in_for(spec: &str) -> String {
    let first = spec.trim_start_matches('\n');
    format!("{}{STAND_IN}: true\n", &first[..first.len() - first.trim_start_matches(' ').len()])
}

fn stand_in_value() -> Value {
    Map::from_iter([(STAND_IN.to_owned(), true.into())]).into()
}

/// Text that [`skim::is_surely_a_map`] has vouched for.
struct Block(String);

impl Source for Block {
    fn decode(&self) -> (Data, Marks) {
        let is_small = self.0.len() < WORTH_FOLDING;
        let parsed = if is_small { parse_piece(&self.0, Dialect::Kubernetes) } else { parse_folding(&self.0) };
        let tree = parsed.ok().flatten().expect("a skimmed block is valid");
        (tree.value().data().clone(), Marks::default())
    }
}
