//! Finding a part of a text value in the file, where it may be quoted, escaped, indented or folded.

use std::ops::Range;

use super::tree::{Node, Style};

/// Where the bytes `part` of the value of `node` are written in `text`.
///
/// Writing adds quotes, backslashes and blanks, but keeps the other letters in their order.
pub(super) fn span_of(node: &Node, text: &str, part: &Range<usize>) -> Range<usize> {
    let value = node.value.as_text().unwrap_or_default();
    let start = match node.style() {
        Style::Plain => node.span.start,
        Style::SingleQuoted | Style::DoubleQuoted => node.span.start + 1,
        Style::Literal | Style::Folded => super::lines::line_end(text, node.span.start),
    };
    let mut written = text.get(start..node.span.end).unwrap_or_default().char_indices();
    let (mut first, mut end) = (None, start);
    for (offset, letter) in value.char_indices().filter(|(_, letter)| !letter.is_whitespace()) {
        if offset >= part.end {
            break;
        }
        let Some((position, _)) = written.find(|(_, written)| *written == letter) else { return node.span.clone() };
        end = start + position + letter.len_utf8();
        if offset >= part.start {
            first.get_or_insert(start + position);
        }
    }
    first.unwrap_or(end)..end
}
