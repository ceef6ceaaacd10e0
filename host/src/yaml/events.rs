//! Drives libyaml.

use std::ops::Range;

use libyaml_safer::{Event, EventData, MappingStyle, Mark, ScalarStyle, SequenceStyle};

use super::apostrophes::Unescaped;
use super::builder::{Builder, Opening};
use super::fault::Fault;
use super::guard::{FINAL_BREAK, parser};
use super::keep::Keep;
use super::lines::{BLANKS, BOM, before_break, block_header, is_space, line_end};
use super::pieces::{check_byte_order_marks, content_start, is_finished, loose_separator_length};
use super::scalar::Scalar;
use super::tree::{Layout, Style, Tree};
use super::{Dialect, guard};

pub(super) fn parse(text: &str, dialect: Dialect, keep: Keep<'_>) -> Result<Option<Tree>, Fault> {
    if is_finished(text, content_start(text)) {
        return Ok(None);
    }
    check_byte_order_marks(text)?;
    let mut skipped = text.len() - text.trim_start_matches(BOM).len();
    skipped += loose_separator_length(&text[skipped..]).unwrap_or_default();
    let body = Unescaped::of(&text[skipped..]);
    let offset = |mark: Mark| text.floor_char_boundary(skipped + body.original_position(mark.index as usize));
    guard::check_tags(&body.text).map_err(|error| Fault::syntax(text, &error, offset))?;
    read(text, &body.text, offset, Builder::new(text, dialect, false, keep))
}

/// `body` is what libyaml gets of `text`, and `offset` leads back from one to the other.
fn read(
    text: &str,
    body: &str,
    offset: impl Fn(Mark) -> usize + Copy,
    mut builder: Builder<'_>,
) -> Result<Option<Tree>, Fault> {
    let mut parser = parser(body);
    loop {
        let Event { data, start_mark, end_mark, .. } =
            parser.parse().map_err(|error| Fault::syntax(text, &error, offset))?;
        let (start, end) = (offset(start_mark), offset(end_mark));
        match data {
            EventData::StreamEnd => return Ok(builder.finish()),
            EventData::StreamStart { .. } | EventData::DocumentStart { .. } | EventData::DocumentEnd { .. } => {}
            EventData::Alias { anchor } => builder.alias(&anchor, start..end)?,
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let mut scalar = Scalar { text: value, style: style_of(style), tag };
                let mut end = end;
                if scalar.style.is_block() {
                    if end_mark.index as usize > body.len() && scalar.text.ends_with(FINAL_BREAK) {
                        scalar.text.pop();
                    }
                    end = block_end(text, start..end, &scalar.text);
                }
                builder.scalar(scalar, anchor.map(Into::into), start..end)?;
            }
            EventData::SequenceStart { anchor, style, .. } => {
                let layout = if style == SequenceStyle::Flow { Layout::Flow } else { Layout::Block };
                // The event of a list that is not indented under its key includes the first `-`.
                let past_dash = layout == Layout::Block && !text[end..].starts_with('-');
                let body = if past_dash { text.floor_char_boundary(end.saturating_sub(1)) } else { end };
                builder.open(Opening { is_map: false, layout, anchor: anchor.map(Into::into), start, body })?;
            }
            EventData::MappingStart { anchor, style, .. } => {
                let (layout, body) = match style {
                    MappingStyle::Flow if start < end && text[..end].ends_with('{') => (Layout::Flow, end),
                    MappingStyle::Flow => (Layout::Pair, start),
                    _ => (Layout::Block, end),
                };
                builder.open(Opening { is_map: true, layout, anchor: anchor.map(Into::into), start, body })?;
            }
            EventData::SequenceEnd | EventData::MappingEnd => builder.close(end)?,
        }
    }
}

fn style_of(style: ScalarStyle) -> Style {
    match style {
        ScalarStyle::SingleQuoted => Style::SingleQuoted,
        ScalarStyle::DoubleQuoted => Style::DoubleQuoted,
        ScalarStyle::Literal => Style::Literal,
        ScalarStyle::Folded => Style::Folded,
        _ => Style::Plain,
    }
}

/// The end of the last line of a block scalar that counts towards its `content`.
fn block_end(text: &str, span: Range<usize>, content: &str) -> usize {
    let keeps = block_header(text, span.start).is_some_and(|header| text[header].contains('+'));
    let last_line = content.trim_end_matches('\n').rsplit('\n').next().unwrap_or_default();
    let ends_in_blanks = !last_line.is_empty() && last_line.trim_matches(BLANKS).is_empty();
    if ends_in_blanks || keeps {
        let has_unread_blanks = content.is_empty() || content.ends_with('\n');
        let end = if has_unread_blanks { text[..span.end].trim_end_matches(' ').len() } else { span.end };
        before_break(text, end).unwrap_or(end)
    } else {
        line_end(text, text[..span.end].trim_end_matches(is_space).len())
    }
}
