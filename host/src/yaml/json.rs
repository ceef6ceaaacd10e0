//! Documents that are JSON, which a YAML 1.1 parser gets wrong in places: surrogate pairs, tabs, long keys.

use std::ops::Range;

use super::Dialect;
use super::builder::{Builder, Opening};
use super::fault::Fault;
use super::keep::Keep;
use super::pieces::{content_start, is_finished, json_end};
use super::scalar::Scalar;
use super::tree::{Layout, Style, Tree};

/// Where the content of `piece` lies, if that is one JSON object or array.
pub(super) fn sole_value(piece: &str) -> Option<Range<usize>> {
    let start = content_start(piece);
    let end = json_end(piece, start)?;
    is_finished(piece, end).then_some(start..end)
}

/// Walks the tokens from `position` to the end of `text`, which [`sole_value`] has found to be valid JSON.
pub(super) fn parse(text: &str, mut position: usize, dialect: Dialect, keep: Keep<'_>) -> Result<Option<Tree>, Fault> {
    let mut builder = Builder::new(text, dialect, true, keep);
    while let Some(&byte) = text.as_bytes().get(position) {
        let start = position;
        position += 1;
        match byte {
            b'{' | b'[' => {
                builder.open(Opening {
                    is_map: byte == b'{',
                    layout: Layout::Flow,
                    anchor: None,
                    start,
                    body: position,
                })?;
            }
            b'}' | b']' => builder.close(position)?,
            b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => {}
            b'"' => {
                position = string_end(text.as_bytes(), position);
                let text = serde_json::from_str(&text[start..position])
                    .map_err(|_| Fault::new(start, "a `\\u` escape is half of a surrogate pair"))?;
                builder.scalar(Scalar { text, style: Style::DoubleQuoted, tag: None }, None, start..position)?;
            }
            _ => {
                let length = text[start..].find([',', '}', ']', ' ', '\t', '\r', '\n']);
                position = length.map_or(text.len(), |length| start + length);
                let scalar = Scalar { text: text[start..position].to_owned(), style: Style::Plain, tag: None };
                builder.scalar(scalar, None, start..position)?;
            }
        }
    }
    Ok(builder.finish())
}

/// The position after the closing quote of the string whose content starts at `position`.
pub(super) fn string_end(bytes: &[u8], mut position: usize) -> usize {
    while let Some(&byte) = bytes.get(position) {
        match byte {
            b'"' => return position + 1,
            b'\\' => position += 2,
            _ => position += 1,
        }
    }
    bytes.len()
}
