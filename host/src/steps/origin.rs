//! Where something was written, so that an error can point at it.

use std::ops::Range;
use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::value::{Path, Segment};
use crate::yaml::Document;

/// The top-level key that holds the steps.
pub(super) const KEY: &str = "transforms";

/// A place in a file, if the steps came from one.
#[derive(Clone, Default)]
pub(super) struct Origin {
    document: Option<Arc<Document>>,
    path: Path,
}

impl Origin {
    /// The top of `document`.
    pub(super) fn top_of(document: &Arc<Document>) -> Self {
        Self { document: Some(document.clone()), path: Path::default() }
    }

    /// A list of steps that is in no file.
    pub(super) fn without_file() -> Self {
        Self { document: None, path: Path::from_iter([KEY]) }
    }

    pub(super) fn join(&self, segment: impl Into<Segment>) -> Self {
        Self { document: self.document.clone(), path: self.path.join(segment) }
    }

    pub(super) fn below(&self, path: &[Segment]) -> Self {
        Self { document: self.document.clone(), path: Path([&self.path, path].concat()) }
    }

    /// Points `diagnostic` at the value here.
    pub(super) fn blame(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.point(diagnostic, Document::locate)
    }

    /// The same, without showing the line.
    pub(super) fn blame_unseen(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.point(diagnostic, |document, path| {
            let Location { file, line, column, .. } = document.locate(path);
            Location::new(file, line, column)
        })
    }

    /// Points `diagnostic` at the key here.
    pub(super) fn blame_key(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.point(diagnostic, Document::locate_key)
    }

    /// Points `diagnostic` at the bytes `part` of `text`, which is the value here.
    pub(super) fn blame_part(&self, diagnostic: Diagnostic, text: &str, part: &Range<usize>) -> Diagnostic {
        match &self.document {
            Some(document) => diagnostic.at(document.locate_in_text(&self.path, part)),
            None => diagnostic.at(Location::quoting(self.path.to_string(), text, part)),
        }
    }

    /// This place, or its entry `key` if a map is written here.
    pub(super) fn text_or_entry(&self, key: &str) -> Self {
        let is_map = self
            .document
            .as_ref()
            .is_some_and(|it| it.value().at(&self.path).is_some_and(|here| here.get(key).is_some()));
        if is_map { self.join(key) } else { self.clone() }
    }

    /// Whether the value here is written with a YAML tag, which is no part of it.
    pub(super) fn is_tagged(&self) -> bool {
        self.document.as_ref().is_some_and(|document| document.is_tagged(&self.path))
    }

    fn point(&self, diagnostic: Diagnostic, locate: fn(&Document, &[Segment]) -> Location) -> Diagnostic {
        match &self.document {
            Some(document) => diagnostic.at(locate(document, &self.path)),
            None if self.path.first() != Some(&KEY.into()) => diagnostic,
            None => diagnostic.within(&self.path),
        }
    }
}
