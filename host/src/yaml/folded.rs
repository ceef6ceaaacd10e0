//! A small map or list of a large document, kept as its text until something reads it.
//!
//! A value takes some 30 times the memory of its text, and a step reads little of a large object.

use super::lines;
use super::tree::Layout;
use crate::model::value::{Data, Marks, Source, Value};

/// A shorter document is parsed once, with all its places, which is quicker.
pub(super) const WORTH_FOLDING: usize = 256 << 10;
/// A longer collection stays open, so that reading one of its members does not unfold all the others.
const MOST_BYTES: usize = 16 << 10;

/// Gives the value of a folded collection's text, which is JSON or else YAML.
pub(super) type Unfold = fn(text: &str, is_json: bool) -> Value;

/// A collection as it is written. It holds no alias and does not end in a block scalar, so it reads the same anywhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Excerpt<'a> {
    text: &'a str,
    /// The column at which it starts, which matters in block layout.
    column: usize,
    is_json: bool,
}

impl<'a> Excerpt<'a> {
    /// The collection at `span` of `document`, if it is worth folding and can stand alone.
    pub fn of(document: &'a str, span: &std::ops::Range<usize>, layout: Layout, is_json: bool) -> Option<Self> {
        let text = &document[span.clone()];
        if text.len() > MOST_BYTES || text.starts_with('!') {
            return None;
        }
        match layout {
            Layout::Block => Some(Self { text, column: lines::column(document, span.start), is_json }),
            Layout::Flow => Some(Self { text, column: 0, is_json }),
            Layout::Pair => None,
        }
    }

    pub fn fold(self, unfold: Unfold) -> Value {
        Value::lazy(Folded { text: self.text.into(), column: self.column, is_json: self.is_json, unfold })
    }

    /// Whether `value` was folded from text just like this.
    pub fn is_text_of(self, value: &Value) -> bool {
        value.source().is_some_and(|Folded { text, column, is_json, .. }| {
            self == Excerpt { text, column: *column, is_json: *is_json }
        })
    }
}

/// Whether `value` is a folded collection in which nothing was edited.
pub(super) fn is_folded(value: &Value) -> bool {
    value.source::<Folded>().is_some()
}

struct Folded {
    text: Box<str>,
    column: usize,
    is_json: bool,
    unfold: Unfold,
}

impl Source for Folded {
    fn decode(&self) -> (Data, Marks) {
        let text = format!("{}{}\n", " ".repeat(self.column), self.text);
        ((self.unfold)(&text, self.is_json).data().clone(), Marks::default())
    }
}
