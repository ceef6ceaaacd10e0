//! Documents that are JSON, which a YAML 1.1 parser gets wrong in places: surrogate pairs, tabs, long keys.

use serde::de::IgnoredAny;

use super::Dialect;
use super::builder::{Builder, Opening};
use super::fault::Fault;
use super::pieces::{content_start, is_finished};
use super::scalar::Scalar;
use super::tree::{Layout, Style, Tree};

/// Where the object or array that starts at `start` ends, if it is valid JSON.
pub(super) fn value_end(text: &str, start: usize) -> Option<usize> {
    let rest = Some(&text[start..]).filter(|rest| rest.starts_with(['{', '[']))?;
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(start + values.byte_offset())
}

/// Parses `piece`, or returns `None` if it is not one JSON object or array.
pub(super) fn parse(piece: &str, dialect: Dialect) -> Option<Result<Option<Tree>, Fault>> {
    let start = content_start(piece);
    let end = value_end(piece, start).filter(|end| is_finished(piece, *end))?;
    Some(build(&piece[..end], start, dialect))
}

/// Walks the tokens of JSON that is known to be valid.
fn build(text: &str, mut position: usize, dialect: Dialect) -> Result<Option<Tree>, Fault> {
    let mut builder = Builder::new(text, dialect);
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
    Ok(builder.finish(true))
}

fn string_end(bytes: &[u8], mut position: usize) -> usize {
    while let Some(&byte) = bytes.get(position) {
        match byte {
            b'"' => return position + 1,
            b'\\' => position += 2,
            _ => position += 1,
        }
    }
    bytes.len()
}
