//! The escape `\'` in double quotes, which go-yaml reads as `'` and libyaml refuses.

use std::borrow::Cow;

use libyaml_safer::{EventData, ScalarStyle};

use super::guard;
use crate::model::value::MAX_DEPTH;

/// A text without the backslashes of those escapes.
pub(super) struct Unescaped<'a> {
    pub text: Cow<'a, str>,
    /// Where in `text` each was taken out.
    gaps: Vec<usize>,
}

impl<'a> Unescaped<'a> {
    pub fn of(original: &'a str) -> Self {
        let escapes = escapes(original);
        if escapes.is_empty() {
            return Self { text: original.into(), gaps: escapes };
        }
        let gaps = escapes.iter().enumerate().map(|(earlier, position)| position - earlier).collect();
        Self { text: replace_at(original, &escapes, "").into(), gaps }
    }

    /// Where `position` is in the original.
    pub fn original_position(&self, position: usize) -> usize {
        position + self.gaps.partition_point(|gap| *gap < position)
    }
}

/// Only parsing tells what is in double quotes. Elsewhere a backslash is a letter, so a copy with `_` has the same shape.
fn escapes(text: &str) -> Vec<usize> {
    let starts_escape =
        |position: &usize| (position - text[..*position].trim_end_matches('\\').len()).is_multiple_of(2);
    let suspects: Vec<usize> = memchr::memmem::find_iter(text.as_bytes(), "\\'").filter(starts_escape).collect();
    let mut escapes = Vec::new();
    if suspects.is_empty() {
        return escapes;
    }
    let masked = replace_at(text, &suspects, "_");
    if guard::check_tags(&masked).is_err() {
        return escapes;
    }
    let (mut parser, mut depth) = (guard::parser(&masked), 0);
    // The reading proper tells of a mistake, and of nesting that is too deep.
    while depth <= MAX_DEPTH
        && let Ok(event) = parser.parse()
    {
        match event.data {
            EventData::StreamEnd => break,
            EventData::SequenceStart { .. } | EventData::MappingStart { .. } => depth += 1,
            EventData::SequenceEnd | EventData::MappingEnd => depth -= 1,
            EventData::Scalar { style: ScalarStyle::DoubleQuoted, .. } => {
                let before = |index: u64| suspects.partition_point(|suspect| (*suspect as u64) < index);
                escapes.extend(&suspects[before(event.start_mark.index)..before(event.end_mark.index)]);
            }
            _ => {}
        }
    }
    escapes
}

/// `text` with `new` for the byte at each of `positions`.
fn replace_at(text: &str, positions: &[usize], new: &str) -> String {
    let (mut replaced, mut start) = (String::with_capacity(text.len()), 0);
    for &position in positions {
        replaced.extend([&text[start..position], new]);
        start = position + 1;
    }
    replaced + &text[start..]
}
