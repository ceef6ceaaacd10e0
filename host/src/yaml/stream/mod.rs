//! A stream of manifests that can be edited without disturbing what is not edited.
//!
//! [`split`] cuts the text into [`Chunk`]s, [`Chunk::parse`] reads one, and [`Parsed::rewrite`]
//! splices new values into its text. Every result is read back before it is returned.

mod aliases;
mod align;
mod block;
mod check;
mod flow;
mod plan;
#[cfg(test)]
mod properties;
mod skimmed;
mod splice;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::value::{Segment, Value};
use crate::yaml::Dialect;
use crate::yaml::lines::Cursor;
use crate::yaml::pieces::pieces;
use crate::yaml::tree::Tree;
use plan::Plan;
use skimmed::{Skimmed, WORTH_SKIMMING};

/// How many bytes [`Parsed::locate`] counts lines through at most.
const LANDMARK_DISTANCE: usize = 4096;

/// Cuts the stream called `name` at each `---` and between JSON objects. Joined, the chunks are `text`.
pub fn split<'a>(name: &'a str, text: &'a str) -> Vec<Chunk<'a>> {
    let mut next = Cursor::START;
    let budget = Arc::new(Budget::for_stream(text.len()));
    let chunk = |piece| {
        let chunk = Chunk { name, text: &text[piece], start: next, budget: budget.clone() };
        next = next.after(chunk.text);
        chunk
    };
    pieces(text).into_iter().map(chunk).collect()
}

/// The text of at most one document, with the `---` before it.
#[derive(Clone)]
pub struct Chunk<'a> {
    name: &'a str,
    text: &'a str,
    start: Cursor,
    /// What aliases may still add to the whole stream.
    budget: Arc<Budget>,
}

impl<'a> Chunk<'a> {
    /// The text as it came.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Reads the document as Kubernetes would. A large `spec` is only checked, until something looks into it.
    pub fn parse(&self) -> Result<Parsed<'a>, Diagnostic> {
        self.parse_skimming_from(WORTH_SKIMMING)
    }

    pub(crate) fn parse_skimming_from(&self, least_bytes: usize) -> Result<Parsed<'a>, Diagnostic> {
        let Some(skimmed) = Skimmed::of(self.text, least_bytes) else { return self.parse_whole() };
        Ok(Parsed { chunk: self.clone(), skimmed: Some(skimmed), tree: OnceLock::new(), landmarks: OnceLock::new() })
    }

    pub(crate) fn parse_whole(&self) -> Result<Parsed<'a>, Diagnostic> {
        let tree = Tree::parse(self.text, Dialect::Kubernetes).map_err(|fault| {
            let location = self.location(self.start.after(&self.text[..fault.position]));
            fault.at(location)
        })?;
        tree.iter().try_for_each(|tree| self.pay_for_aliases(tree))?;
        Ok(Parsed { chunk: self.clone(), skimmed: None, tree: tree.into(), landmarks: OnceLock::new() })
    }

    fn location(&self, cursor: Cursor) -> Location {
        Location::new(self.name, cursor.line, cursor.column)
    }
}

/// A chunk that has been read.
pub struct Parsed<'a> {
    chunk: Chunk<'a>,
    skimmed: Option<Skimmed>,
    /// All of the document. If that was skimmed, it is parsed when this is first needed.
    tree: OnceLock<Option<Tree>>,
    /// The cursor at every [`LANDMARK_DISTANCE`] bytes.
    landmarks: OnceLock<Vec<Cursor>>,
}

impl<'a> Parsed<'a> {
    /// The document, unless the chunk holds only comments or nothing.
    pub fn value(&self) -> Option<&Value> {
        self.skimmed.as_ref().map(|skimmed| &skimmed.document).or_else(|| self.tree().map(Tree::value))
    }

    fn tree(&self) -> Option<&Tree> {
        self.tree.get_or_init(|| Tree::parse(self.chunk.text, Dialect::Kubernetes).ok().flatten()).as_ref()
    }

    /// Where in the whole stream the value at `path` is, or else its nearest ancestor. It shows no text.
    pub fn locate(&self, path: &[Segment]) -> Location {
        let Chunk { text, start, .. } = self.chunk;
        let position = match &self.skimmed {
            Some(skimmed) if path.is_empty() => skimmed.start,
            _ => self.tree().map_or(0, |tree| {
                let (member, _) = tree.find(path);
                tree[member.map_or(tree.root, |member| member.node)].span.start
            }),
        };
        let landmark = |index: usize| text.floor_char_boundary(index * LANDMARK_DISTANCE);
        let landmarks = || {
            let mut cursors = vec![start];
            for index in 0..text.len() / LANDMARK_DISTANCE {
                cursors.push(cursors[index].after(&text[landmark(index)..landmark(index + 1)]));
            }
            cursors
        };
        let index = position / LANDMARK_DISTANCE;
        let nearest = if index == 0 { start } else { self.landmarks.get_or_init(landmarks)[index] };
        self.chunk.location(nearest.after(&text[landmark(index)..position]))
    }

    /// The chunk's text, changed as little as it takes to read as `new`. It is borrowed if nothing changes.
    ///
    /// Marks are ignored, so secrets are written as their content. It is an error if `new` holds an
    /// unknown or an opaque value that did not come from YAML, or if the chunk holds no document.
    pub fn rewrite(&self, new: &Value) -> Result<Cow<'a, str>, Diagnostic> {
        let failure = |cause: &str| Diagnostic::new(cause).at(self.locate(&[]));
        if self.value().is_some_and(|old| check::same(old, new)) {
            return Ok(self.chunk.text.into());
        }
        if let Some(text) = self.skimmed.as_ref().and_then(|skimmed| skimmed.rewrite(&self.chunk, new)) {
            return Ok(text.into());
        }
        let tree = self.tree().ok_or_else(|| failure("there is no document here to edit"))?;
        if let Some((path, value)) = check::unwritable(tree, new) {
            let cause = format_args!("`{path}` is {}, which a manifest cannot hold", value.describe());
            return Err(Diagnostic::new(cause).at(self.locate(&path)));
        }
        let mut depth = usize::MAX;
        loop {
            let plan = Plan::new(self.chunk.text, tree, new, depth);
            if let Some(text) = check::verified(&plan, new) {
                return Ok(text.into());
            }
            let shallower = plan.deepest.checked_sub(1);
            depth = shallower.ok_or_else(|| failure("the edited document cannot be written so that it reads back"))?;
        }
    }
}
