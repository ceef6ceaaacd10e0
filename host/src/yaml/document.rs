//! A configuration file that can say where each of its values is written.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use super::fault::Fault;
use super::lines::BOM;
use super::parse::parse_piece;
use super::pieces::pieces;
use super::tree::{Member, Node, Role, Shape, Tree};
use super::{Dialect, read_text, secrecy, spelling, within_scalar};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::value::{Data, Segment, Value};

/// A file that holds one YAML or JSON document.
pub struct Document {
    name: String,
    lines_before: usize,
    text: String,
    value: Value,
    /// The tree, unless the file is empty, and where in `text` its positions count from.
    tree: Option<(Tree, usize)>,
    secrets: Vec<Range<usize>>,
}

impl Document {
    /// Reads one of Pulumi's files, or one of inlay's own.
    pub fn read(file: &Path) -> Result<Self, Diagnostic> {
        Self::parse(&file.display().to_string(), read_text(file)?, Dialect::Pulumi)
    }

    /// Parses the file called `name`. Empty documents are ignored, and a file of nothing else is null.
    pub fn parse(name: &str, text: String, dialect: Dialect) -> Result<Self, Diagnostic> {
        Self::parse_part(name, 0, text, dialect)
    }

    /// Parses the part of a file that comes after `lines_before` lines.
    pub fn parse_part(name: &str, lines_before: usize, mut text: String, dialect: Dialect) -> Result<Self, Diagnostic> {
        text.drain(..text.len() - text.trim_start_matches(BOM).len());
        let mut found = None;
        for piece in pieces(&text) {
            let origin = piece.start;
            let report = |fault: Fault| {
                let position = origin + fault.position;
                fault.at(moved_down(Location::of(name, &text, &(position..position)), lines_before))
            };
            match parse_piece(&text[piece], dialect).map_err(report)? {
                Some(tree) if found.is_some() => {
                    return Err(report(Fault::second_document(tree[tree.root].span.start)));
                }
                Some(tree) => found = Some((tree, origin)),
                None => {}
            }
        }
        let (value, secrets) = match &found {
            Some((tree, origin)) => {
                let spans = secrecy::secret_spans(tree).into_iter();
                (tree.value().clone(), spans.map(|span| origin + span.start..origin + span.end).collect())
            }
            None => (Data::Null.into(), Vec::new()),
        };
        Ok(Self { name: name.to_owned(), lines_before, text, value, tree: found, secrets })
    }

    /// The file's name, as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes in its text.
    pub fn length(&self) -> usize {
        self.text.len()
    }

    /// What the file says, with aliases and merges resolved.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The top-level entry called `key`, with each number and boolean in it spelt as it is in the file.
    pub fn as_written(&self, key: &str) -> Option<Value> {
        let (tree, origin) = self.tree.as_ref()?;
        Some(spelling::as_written(self.value.get(key)?, tree, &self.text[*origin..]))
    }

    /// Where the value at `path` is written, or else its nearest ancestor.
    ///
    /// The line is shown in messages unless it may hold a secret.
    pub fn locate(&self, path: &[Segment]) -> Location {
        self.location(|tree| match tree.find(path) {
            (Some(member), _) if tree[member.node].span.is_empty() => member.start..member.key_end,
            (member, _) => tree[member.map_or(tree.root, |member| member.node)].span.clone(),
        })
    }

    /// Where the key of the entry at `path` is written. For anything else, as [`Document::locate`].
    pub fn locate_key(&self, path: &[Segment]) -> Location {
        match self.tree.as_ref().map(|(tree, _)| tree.find(path)) {
            Some((Some(member), true)) if member.start < member.key_end => {
                self.location(|_| member.start..member.key_end)
            }
            _ => self.locate(path),
        }
    }

    /// Where the bytes `part` of the text at `path` are written.
    pub fn locate_in_text(&self, path: &[Segment], part: &Range<usize>) -> Location {
        match self.written(path) {
            Some((node, text)) => self.location(|_| within_scalar::span_of(node, text, part)),
            None => self.locate(path),
        }
    }

    /// Whether the value at `path` starts with a tag of the user's own, such as `!a` or a lone `!`.
    pub fn is_tagged(&self, path: &[Segment]) -> bool {
        let written = self.written(path).map_or("", |(node, text)| &text[node.span.clone()]);
        written.starts_with('!') && !written.starts_with("!!str")
    }

    /// The node of the value at `path`, and the text in which its positions count.
    fn written(&self, path: &[Segment]) -> Option<(&Node, &str)> {
        let (tree, origin) = self.tree.as_ref()?;
        let (Some(member), true) = tree.find(path) else { return None };
        Some((tree.resolve(member.node), &self.text[*origin..]))
    }

    /// Where the first alias or merge key is written.
    pub fn locate_alias(&self) -> Option<Location> {
        let (tree, _) = self.tree.as_ref()?;
        let aliases = tree.nodes.iter().filter(|node| matches!(node.shape, Shape::Alias(_)));
        let merges = tree.nodes.iter().flat_map(Node::members).filter(|member| member.role == Role::Merge);
        let spans = aliases.map(|node| node.span.clone()).chain(merges.map(|member| member.start..member.key_end));
        spans.min_by_key(|span| span.start).map(|span| self.location(|_| span))
    }

    /// Where a key is written as a number, a boolean or null.
    pub fn locate_key_that_is_not_text(&self) -> Option<Location> {
        let (tree, origin) = self.tree.as_ref()?;
        let is_not_text = |member: &&Member| {
            let key = self.text.get(origin + member.start..origin + member.key_end).unwrap_or_default();
            let Ok(Some(key)) = parse_piece(key, Dialect::Pulumi) else { return false };
            matches!(key.value().data(), Data::Null | Data::Boolean(_) | Data::Number(_))
        };
        let mut entries = tree.nodes.iter().flat_map(Node::members).filter(|member| member.role != Role::Item);
        entries.find(is_not_text).map(|member| self.location(|_| member.start..member.key_end))
    }

    fn location(&self, find: impl FnOnce(&Tree) -> Range<usize>) -> Location {
        let Some((tree, origin)) = &self.tree else { return Location::new(&self.name, self.lines_before + 1, 1) };
        let span = find(tree);
        let span = origin + span.start..origin + span.end;
        let line_start = self.text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = self.text[span.start..].find('\n').map_or(self.text.len(), |length| span.start + length);
        let is_secret = self.secrets.iter().any(|secret| secret.start <= line_end && line_start <= secret.end);
        let locate = if is_secret { Location::of } else { Location::quoting };
        moved_down(locate(&self.name, &self.text, &span), self.lines_before)
    }
}

fn moved_down(mut location: Location, lines: usize) -> Location {
    location.line += lines;
    location
}

/// Shows the name only, since the text may hold secrets.
impl fmt::Debug for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Document").field("name", &self.name).finish_non_exhaustive()
    }
}
