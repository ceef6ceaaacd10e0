//! A configuration file that can say where each of its values is written.

use std::fmt;
use std::ops::Range;

use super::fault::Fault;
use super::lines::BOM;
use super::pieces::pieces;
use super::tree::Tree;
use super::{Dialect, secrecy};
use crate::diagnostic::{Diagnostic, Location};
use crate::value::{Data, Segment, Value};

/// A file that holds one YAML or JSON document.
pub struct Document {
    name: String,
    text: String,
    value: Value,
    /// The tree, unless the file is empty, and where in `text` its positions count from.
    tree: Option<(Tree, usize)>,
    secrets: Vec<Range<usize>>,
}

impl Document {
    /// Parses the file called `name`. Empty documents are ignored, and a file of nothing else is null.
    pub fn parse(name: &str, mut text: String, dialect: Dialect) -> Result<Self, Diagnostic> {
        text.drain(..text.len() - text.trim_start_matches(BOM).len());
        let mut found = None;
        for piece in pieces(&text) {
            let origin = piece.start;
            let report = |fault: Fault| {
                let position = origin + fault.position;
                fault.at(Location::of(name, &text, &(position..position)))
            };
            match Tree::parse(&text[piece], dialect).map_err(report)? {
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
        Ok(Self { name: name.to_owned(), text, value, tree: found, secrets })
    }

    /// The file's name, as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the file says, with aliases and merges resolved.
    pub fn value(&self) -> &Value {
        &self.value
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

    fn location(&self, find: impl FnOnce(&Tree) -> Range<usize>) -> Location {
        let Some((tree, origin)) = &self.tree else { return Location::new(&self.name, 1, 1) };
        let span = find(tree);
        let span = origin + span.start..origin + span.end;
        let line_start = self.text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = self.text[span.start..].find('\n').map_or(self.text.len(), |length| span.start + length);
        if self.secrets.iter().any(|secret| secret.start <= line_end && line_start <= secret.end) {
            Location::of(&self.name, &self.text, &span)
        } else {
            Location::quoting(&self.name, &self.text, &span)
        }
    }
}

/// Shows the name only, since the text may hold secrets.
impl fmt::Debug for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Document").field("name", &self.name).finish_non_exhaustive()
    }
}
