//! One document of a stream, before and after it is read, and where in the stream its parts lie.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::last_line;
use super::rewrite::{RewriteError, rewrite};
use super::skimmed::{Skimmed, WORTH_SKIMMING};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::value::{Segment, Value};
use crate::yaml::Dialect;
use crate::yaml::fault::Fault;
use crate::yaml::folded::WORTH_FOLDING;
use crate::yaml::keep::{Edited, Keep};
use crate::yaml::lines::Cursor;
use crate::yaml::parse::{parse, parse_folding, parse_piece};
use crate::yaml::pieces::{check_separator_line, pieces};
use crate::yaml::same::same;
use crate::yaml::spelling;
use crate::yaml::tree::{Shape, Tree};

/// How many bytes [`Parsed::locate`] counts lines through at most.
const LANDMARK_DISTANCE: usize = 4096;

/// Cuts the stream called `name` at each `---` and between JSON objects. Joined, the chunks are `text`.
pub fn split<'a>(name: &'a str, text: &'a str) -> Vec<Chunk<'a>> {
    let mut next = Cursor::START;
    let budget = Arc::new(Budget::for_stream(text.len()));
    let pieces = pieces(text);
    let mut chunks = Vec::with_capacity(pieces.len());
    for piece in pieces {
        let chunk = Chunk { name, text: &text[piece], lead: 0, start: next, budget: budget.clone() };
        next = next.after(chunk.text);
        chunks.push(chunk);
    }
    chunks
}

/// The text of at most one document, with the `---` before it.
#[derive(Clone)]
pub struct Chunk<'a> {
    name: &'a str,
    text: &'a str,
    /// How much of the text was put before it from elsewhere. `start` is where the rest lies in the stream.
    lead: usize,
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
        self.parse_sparing_from(WORTH_SKIMMING, WORTH_FOLDING)
    }

    /// Skims a `spec` of `skim_bytes` or more, and folds a document of `fold_bytes` or more.
    pub(crate) fn parse_sparing_from(&self, skim_bytes: usize, fold_bytes: usize) -> Result<Parsed<'a>, Diagnostic> {
        let source = self.source()?;
        let reading = match Skimmed::of(&source, skim_bytes) {
            Some(skimmed) => Reading::Skimmed(skimmed),
            None if source.len() < fold_bytes => return self.parse_whole(),
            None => match parse_folding(&source).map_err(|fault| self.explain(fault))? {
                Some(tree) if !tree.has_aliases => Reading::Folded(tree.value().clone(), tree[tree.root].span.start),
                _ => return self.parse_whole(),
            },
        };
        Ok(Parsed {
            chunk: self.clone(),
            source,
            reading,
            fold_bytes,
            tree: OnceLock::new(),
            landmarks: OnceLock::new(),
        })
    }

    pub(crate) fn parse_whole(&self) -> Result<Parsed<'a>, Diagnostic> {
        let source = self.source()?;
        let tree = parse_piece(&source, Dialect::Kubernetes).map_err(|fault| self.explain(fault))?;
        if let Some(tree) = &tree {
            self.pay_for_aliases(tree)?;
        }
        Ok(Parsed {
            chunk: self.clone(),
            source,
            reading: Reading::Whole,
            fold_bytes: usize::MAX,
            tree: tree.into(),
            landmarks: OnceLock::new(),
        })
    }

    /// A chunk of the same stream with another `text`, which after its first `lead` bytes lies at `start`.
    pub(super) fn excerpt<'t>(&self, text: &'t str, lead: usize, start: Cursor) -> Chunk<'t>
    where
        'a: 't,
    {
        Chunk { name: self.name, text, lead, start, budget: self.budget.clone() }
    }

    pub(super) fn cursor_at(&self, position: usize) -> Cursor {
        self.start.after(&self.text[self.lead..position.clamp(self.lead, self.text.len())])
    }

    /// The text as Kubernetes reads it.
    fn source(&self) -> Result<Cow<'a, str>, Diagnostic> {
        check_separator_line(self.text).map_err(|fault| self.explain(fault))?;
        Ok(last_line::ended(self.text))
    }

    fn explain(&self, fault: Fault) -> Diagnostic {
        let location = self.location_of(fault.position);
        fault.at(location)
    }

    /// Takes what the aliases in `tree`, this chunk's document, stand for from the stream's budget.
    ///
    /// Each document has a limit of its own as well, but over a long stream those would add up.
    fn pay_for_aliases(&self, tree: &Tree) -> Result<(), Diagnostic> {
        if !tree.has_aliases {
            return Ok(());
        }
        for node in &tree.nodes {
            if matches!(node.shape, Shape::Alias(_)) {
                self.budget.spend_on(&node.value).map_err(|error| error.at(self.location_of(node.span.start)))?;
            }
        }
        Ok(())
    }

    fn location_of(&self, position: usize) -> Location {
        self.location(self.cursor_at(position))
    }

    /// Where the landmark with this index lies in the text.
    fn landmark(&self, index: usize) -> usize {
        self.text.floor_char_boundary(self.lead + index * LANDMARK_DISTANCE)
    }

    fn cursors_at_landmarks(&self) -> Vec<Cursor> {
        let mut cursors = vec![self.start];
        for index in 0..(self.text.len() - self.lead) / LANDMARK_DISTANCE {
            cursors.push(cursors[index].after(&self.text[self.landmark(index)..self.landmark(index + 1)]));
        }
        cursors
    }

    fn location(&self, cursor: Cursor) -> Location {
        Location::new(self.name, cursor.line, cursor.column)
    }
}

/// A chunk that has been read.
pub struct Parsed<'a> {
    pub(super) chunk: Chunk<'a>,
    /// The chunk's text as Kubernetes reads it.
    pub(super) source: Cow<'a, str>,
    reading: Reading,
    /// From this length on, a rewrite finds only the places that it needs.
    fold_bytes: usize,
    /// All of the document. Unless that was read whole, it is parsed when this is first needed.
    tree: OnceLock<Option<Tree>>,
    /// The cursor at every [`LANDMARK_DISTANCE`] bytes.
    landmarks: OnceLock<Vec<Cursor>>,
}

/// How much of a document was read.
enum Reading {
    Whole,
    Skimmed(Skimmed),
    /// Its value without any places, and where it starts.
    Folded(Value, usize),
}

impl<'a> Parsed<'a> {
    /// The document, unless the chunk holds only comments or nothing.
    pub fn value(&self) -> Option<&Value> {
        match &self.reading {
            Reading::Whole => self.tree().map(Tree::value),
            Reading::Skimmed(Skimmed { document, .. }) | Reading::Folded(document, _) => Some(document),
        }
    }

    pub(super) fn tree(&self) -> Option<&Tree> {
        self.tree.get_or_init(|| parse_piece(&self.source, Dialect::Kubernetes).ok().flatten()).as_ref()
    }

    /// The top-level entry called `key`, with each number and boolean in it spelt as it is in the text.
    pub fn as_written(&self, key: &str) -> Option<Value> {
        let tree = self.tree()?;
        Some(spelling::as_written(tree.value().get(key)?, tree, &self.source))
    }

    /// Where in the whole stream the value at `path` is, or else its nearest ancestor. It shows no text.
    pub fn locate(&self, path: &[Segment]) -> Location {
        self.location_of(self.position_of(path))
    }

    /// The same for the key or the dash before that value, which a map or a list may follow on another line.
    pub fn locate_key(&self, path: &[Segment]) -> Location {
        let member = self.tree().and_then(|tree| tree.find(path).0);
        self.location_of(member.map_or_else(|| self.position_of(path), |member| member.start))
    }

    fn location_of(&self, position: usize) -> Location {
        let (chunk, position) = (&self.chunk, position.min(self.chunk.text.len()));
        let index = position.saturating_sub(chunk.lead) / LANDMARK_DISTANCE;
        if index == 0 {
            return chunk.location_of(position);
        }
        let nearest = self.landmarks.get_or_init(|| chunk.cursors_at_landmarks())[index];
        chunk.location(nearest.after(&chunk.text[chunk.landmark(index)..position]))
    }

    fn position_of(&self, path: &[Segment]) -> usize {
        if path.is_empty()
            && let Reading::Skimmed(Skimmed { start, .. }) | Reading::Folded(_, start) = &self.reading
        {
            return *start;
        }
        let Some(tree) = self.tree() else { return 0 };
        let (member, _) = tree.find(path);
        tree[member.map_or(tree.root, |member| member.node)].span.start
    }

    /// The chunk's text, changed as little as it takes to read as `new`. It is borrowed if nothing changes.
    ///
    /// Marks are ignored, so secrets are written as their content. It is an error if `new` holds an
    /// unknown or an opaque value that did not come from YAML, or if the chunk holds no document.
    pub fn rewrite(&self, new: &Value) -> Result<Cow<'a, str>, Diagnostic> {
        if self.value().is_some_and(|old| same(old, new)) {
            return Ok(self.chunk.text.into());
        }
        let text = self.rewrite_source(new)?;
        let was_open = self.source.len() > self.chunk.text.len();
        Ok(if was_open { last_line::reopened(text, new) } else { text }.into())
    }

    /// The same text in parts, so that a large `spec` which stays as it was is not copied. [`join`](super::join) takes those.
    pub fn rewrite_in_parts(&self, new: &Value) -> Result<Vec<Cow<'a, str>>, Diagnostic> {
        if let (Reading::Skimmed(skimmed), Cow::Borrowed(text)) = (&self.reading, &self.source)
            && !same(&skimmed.document, new)
            && let Some(parts) = skimmed.rewrite(text, new)
        {
            return Ok(parts.into_iter().filter(|part| !part.is_empty()).collect());
        }
        Ok(vec![self.rewrite(new)?])
    }

    /// For a large document, a tree with no places inside the collections that `new` still holds.
    fn pruned_tree(&self, new: &Value) -> Option<Tree> {
        if self.source.len() < self.fold_bytes || self.tree.get().is_some() {
            return None;
        }
        let edited = Edited::new(self.value()?, new, self.fold_bytes / 16);
        parse(&self.source, Dialect::Kubernetes, Keep::PlacesOf(&edited)).ok()?
    }

    fn rewrite_source(&self, new: &Value) -> Result<String, Diagnostic> {
        if let Reading::Skimmed(skimmed) = &self.reading
            && let Some(parts) = skimmed.rewrite(&self.source, new)
        {
            return Ok(parts.concat());
        }
        let pruned = self.pruned_tree(new);
        let Some(tree) = pruned.as_ref().or_else(|| self.tree()) else {
            return Err(Diagnostic::new("there is no document here to edit").at(self.locate(&[])));
        };
        match rewrite(&self.source, tree, new) {
            Ok(text) => Ok(text),
            Err(RewriteError::Unwritable(path, value)) => {
                let cause = format_args!("`{path}` is {}, which a manifest cannot hold", value.describe());
                Err(Diagnostic::new(cause).at(self.locate(&path)))
            }
            Err(RewriteError::DoesNotReadBack) => {
                Err(Diagnostic::new("the edited document cannot be written so that it reads back").at(self.locate(&[])))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A document whose `spec` is worth skimming and ends in `last`.
    fn definition(last: &str) -> String {
        let field =
            |index| format!("  field{index}:\n    description: |-\n      A: b.\n\n      # c\n    enum:\n    - d\n");
        format!("# Source\nkind: A\nspec:\n{}{last}", (0..500).map(field).collect::<String>())
    }

    #[test]
    fn a_large_spec_is_parsed_only_to_be_edited() {
        let text = definition("\nstatus: {}\n");
        let parsed = split("in", &text)[0].parse().unwrap();
        let mut new = parsed.value().unwrap().clone();
        *new.at_mut(&["kind".into()]).unwrap() = "B".into();
        assert_eq!(parsed.rewrite(&new).unwrap(), text.replace("kind: A", "kind: B"));
        assert_eq!((parsed.locate(&[]).line, parsed.tree.get().is_some()), (2, false));

        *new.at_mut(&["spec".into(), "field0".into(), "enum".into(), 0.into()]).unwrap() = "e".into();
        assert_eq!(parsed.rewrite(&new).unwrap(), text.replace("kind: A", "kind: B").replacen("- d", "- e", 1));
    }

    #[test]
    fn a_mistake_in_a_large_spec_is_found_though_nothing_reads_it() {
        for mistake in ["  a: b: c\n", " a: b\n", "  a: \"b\\q\"\n", "  a: *b\n", "  a: \u{7}\n", "  - a\n"] {
            let text = definition(mistake);
            let error = split("in", &text)[0].parse().err().expect(mistake);
            assert_eq!(error.location().unwrap().line, text.lines().count(), "{mistake}");
        }
    }

    #[test]
    fn text_that_only_looks_like_the_spec_is_not_taken_for_it() {
        let decoy = r#"{"inlay-skimmed\x2dblock": true}"#;
        let quoted = format!("  <<: {{spec: {decoy}}}\n  a: \"\nspec:\n  b: c\"\n  spec:\n    real: true\n# \"\n");
        for text in [quoted, format!("a: b\nspec:\n  c: d\nspec: {decoy}\n")] {
            let chunk = &split("in", &text)[0];
            assert_eq!(chunk.parse_sparing_from(0, 0).unwrap().value(), chunk.parse_whole().unwrap().value(), "{text}");
        }
    }

    #[test]
    fn the_limit_on_nesting_holds_in_a_spec_that_nothing_reads() {
        let nested = |depth: usize| (1..depth).map(|level| format!("{}a:\n", "  ".repeat(level))).collect::<String>();
        let parses = |depth| split("in", &definition(&nested(depth)))[0].parse().is_ok();
        assert_eq!((parses(crate::model::value::MAX_DEPTH), parses(crate::model::value::MAX_DEPTH + 1)), (true, false));
    }
}
