//! Writes text so that every reader of YAML 1.1 or 1.2 takes it for that text.

use std::borrow::Cow;

use super::lines::{BLANKS, BOM, is_break, is_readable};
use super::tree::Style;
use super::{Dialect, scalar};

/// Where a scalar stands. Between brackets, more characters have a meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Context {
    Block,
    Flow,
}

/// Whether `letter` stands for itself within a line.
fn is_verbatim(letter: char) -> bool {
    is_readable(letter) && !is_break(letter) && letter != BOM
}

/// `text` on one line: in the `wanted` style if that can hold it, and else in double quotes.
pub(super) fn inline(text: &str, wanted: Style, context: Context) -> Cow<'_, str> {
    match wanted {
        Style::SingleQuoted if text.chars().all(is_verbatim) => format!("'{}'", text.replace('\'', "''")).into(),
        Style::Plain | Style::Literal | Style::Folded if fits_plain(text, context) => text.into(),
        _ => double_quoted(text).into(),
    }
}

/// Whether a block scalar can hold `text`.
pub(super) fn fits_block(text: &str) -> bool {
    !text.trim().is_empty() && text.chars().all(|letter| letter == '\n' || is_verbatim(letter))
}

/// Valid in JSON as well.
fn double_quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(letter.escape_default()),
            _ if is_verbatim(letter) => quoted.push(letter),
            _ => quoted.push_str(&format!("\\u{:04x}", u32::from(letter))),
        }
    }
    quoted.push('"');
    quoted
}

fn fits_plain(text: &str, context: Context) -> bool {
    let starts_with_indicator = text.starts_with(|letter| "?:,[]{}#&*!|>'\"%@`".contains(letter))
        || ["- ", "---", "..."].iter().any(|indicator| text.starts_with(indicator));
    let holds_indicator = text.contains(": ")
        || text.contains(" #")
        || text.ends_with(':')
        || context == Context::Flow && text.contains([',', '[', ']', '{', '}', '?', ':']);
    let has_other_meaning =
        matches!(text, "-" | "=" | "<<") || scalar::plain(text, Dialect::Kubernetes).is_some() || looks_numeric(text);
    let is_visible =
        text.trim_matches(BLANKS) == text && text.chars().all(|letter| letter != '\t' && is_verbatim(letter));
    is_visible && !(starts_with_indicator || holds_indicator || has_other_meaning)
}

/// Whether some reader could see a number, a time or a date, however large or ill-formed.
fn looks_numeric(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let made_of =
        |digits: &str, others: &str| digits.chars().all(|letter| letter.is_ascii_digit() || others.contains(letter));
    match unsigned.as_bytes() {
        [b'0', b'x' | b'o' | b'b', ..] => made_of(&unsigned[2..], "_+-abcdefABCDEF"),
        [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'-', b'0'..=b'9', ..] => true,
        [b'0'..=b'9' | b'.', ..] => made_of(unsigned, "_.:eE+-") && unsigned.matches('.').count() < 2,
        _ => false,
    }
}
