//! Cutting a stream into documents without parsing them.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::fault::Fault;
use super::lines::{BOM, after_break, is_break, is_space, line_end, line_start, next_token, skip_space};

/// Ranges that cover `text` in order, each holding at most one document.
///
/// A piece starts with its directives and its `---`, and ends with its `...`. No scalar can hold
/// such a marker at the start of a line, so no context is needed to find them.
pub(crate) fn pieces(text: &str) -> Vec<Range<usize>> {
    let mut cuts = vec![0];
    let mut directives = None;
    let mut has_content = false;
    let mut end = 0;
    while end < text.len() {
        let start = if has_content && directives.is_none() { next_possible_marker(text, end) } else { end };
        end = next_line(text, start);
        let whole = &text[start..end];
        let line = whole.strip_prefix(BOM).unwrap_or(whole);
        if let Some(length) = separator_length(line) {
            cuts.push(directives.take().unwrap_or(start));
            has_content = !is_blank_or_comment(&line[length..]);
        } else if starts_with_marker(line, "...") {
            cuts.push(end);
            (directives, has_content) = (None, false);
        } else if line.starts_with("%YAML ") || line.starts_with("%TAG ") {
            directives.get_or_insert(start);
        } else if !has_content || directives.is_some() {
            // Concatenating files leaves their byte order marks after the separators.
            if line.len() < whole.len() && !has_content && directives.is_none() {
                cuts.push(start);
            }
            if !is_blank_or_comment(line) {
                (directives, has_content) = (None, true);
            }
        }
    }
    cuts.push(text.len());
    cuts.dedup();
    let mut pieces = Vec::with_capacity(cuts.len());
    for (&start, &end) in cuts.iter().zip(&cuts[1..]) {
        let mut start = start;
        while let Some(length) = leading_object(&text[start..end]) {
            pieces.push(start..start + length);
            start += length;
        }
        pieces.push(start..end);
    }
    pieces
}

/// The first line that may end a document, from the one at `start` on. A line break lies before `start`.
fn next_possible_marker(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let mut starts = memchr::memchr2_iter(b'\n', b'\r', &bytes[start - 1..]).map(|offset| start + offset);
    // The last is the first byte of a byte order mark.
    starts.find(|start| matches!(bytes.get(*start), Some(b'-' | b'.' | b'%' | 0xef))).unwrap_or(text.len())
}

/// Where the line after the one at `start` starts. It ends in `\n`, `\r\n` or `\r`.
fn next_line(text: &str, start: usize) -> usize {
    let end = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[start..]);
    end.and_then(|length| after_break(text, start + length)).unwrap_or(text.len())
}

/// Where the content of a piece starts, after any `---` and comments.
pub(super) fn content_start(piece: &str) -> usize {
    let start = next_token(piece, piece.len() - piece.trim_start_matches(BOM).len());
    match separator_length(&piece[start..]) {
        Some(length) if line_start(piece, start) == start => next_token(piece, start + length),
        _ => start,
    }
}

/// How much of `text` is the `---` that it starts with, if it does.
pub(super) fn separator_length(text: &str) -> Option<usize> {
    if starts_with_marker(text, "---") { Some(3) } else { loose_separator_length(text) }
}

/// The length of the first line, if it separates documents to Kubernetes though not in YAML, as `---# note` does.
pub(super) fn loose_separator_length(text: &str) -> Option<usize> {
    if !text.starts_with("---") || starts_with_marker(text, "---") {
        return None;
    }
    let end = line_end(text, 0);
    text[3..end].trim_start().chars().next().is_none_or(|first| first == '#').then_some(end)
}

/// Whether nothing but comments and `...` follows `position`.
pub(super) fn is_finished(piece: &str, position: usize) -> bool {
    let mut next = next_token(piece, position);
    if is_marker(piece, next, "...") {
        next = next_token(piece, next + 3);
    }
    next == piece.len()
}

/// Refuses a byte order mark before content inside a piece. libyaml would skip it, and go-yaml takes it for text.
pub(super) fn check_byte_order_marks(piece: &str) -> Result<(), Fault> {
    for mark in memchr::memmem::find_iter(piece.as_bytes(), "\u{feff}") {
        if piece[..mark].ends_with(is_break)
            && !is_blank_or_comment(&piece[mark + BOM.len_utf8()..line_end(piece, mark)])
        {
            let fault = Fault::new(mark, "a byte order mark lies inside a document");
            return Err(fault.hint("put `---` between files that are joined"));
        }
    }
    Ok(())
}

/// Refuses content that follows a comment on a separator's line, behind a break other than `\n`.
///
/// Kubernetes drops all of that line, so it would read the document without that content.
pub(super) fn check_separator_line(piece: &str) -> Result<(), Fault> {
    let Some(rest) = piece.strip_prefix("---") else { return Ok(()) };
    let line = rest.split_once('\n').map_or(rest, |(line, _)| line);
    let comment = line.trim_start();
    let content = next_token(comment, 0);
    if comment.starts_with('#') && content < comment.len() {
        let position = "---".len() + line.len() - comment.len() + content;
        let fault = Fault::new(position, "Kubernetes takes this for part of the comment after `---`");
        return Err(fault.hint("end the comment with a newline"));
    }
    Ok(())
}

/// Where the object or array that starts at `start` ends, if it is valid JSON.
pub(super) fn json_end(text: &str, start: usize) -> Option<usize> {
    let rest = &text[start..];
    if !rest.starts_with(['{', '[']) {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(start + values.byte_offset())
}

/// The length of the JSON object at the start of `piece`, if another follows it.
fn leading_object(piece: &str) -> Option<usize> {
    let end = json_end(piece, content_start(piece))?;
    let next = skip_space(piece, end);
    if !piece[next..].starts_with('{') {
        return None;
    }
    Some(piece[end..next].rfind('\n').map_or(next, |newline| end + newline + 1))
}

fn is_marker(piece: &str, position: usize, marker: &str) -> bool {
    starts_with_marker(&piece[position..], marker) && line_start(piece, position) == position
}

fn starts_with_marker(line: &str, marker: &str) -> bool {
    line.strip_prefix(marker).is_some_and(|rest| rest.chars().next().is_none_or(is_space))
}

fn is_blank_or_comment(line: &str) -> bool {
    next_token(line, 0) >= line_end(line, 0)
}
