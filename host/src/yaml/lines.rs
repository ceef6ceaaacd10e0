//! Finding one's way between tokens. Positions are byte offsets on character boundaries.

use std::ops::Range;

/// The byte order mark.
pub(crate) const BOM: char = '\u{feff}';
/// What separates tokens within a line.
pub(crate) const BLANKS: [char; 2] = [' ', '\t'];

/// Whether a YAML file may hold `letter` at all.
pub(super) fn is_readable(letter: char) -> bool {
    matches!(letter, '\t' | '\n' | '\r' | '\u{85}')
        || !(letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'))
}

/// Whether YAML 1.1 ends a line at `letter`.
pub(crate) fn is_break(letter: char) -> bool {
    matches!(letter, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Whether `letter` is a blank or a line break.
pub(crate) fn is_space(letter: char) -> bool {
    BLANKS.contains(&letter) || is_break(letter)
}

/// Where the line that holds `position` starts, after any byte order mark.
pub(crate) fn line_start(text: &str, position: usize) -> usize {
    let start = text[..position].trim_end_matches(|letter| !is_break(letter)).len();
    position - text[start..position].trim_start_matches(BOM).len()
}

/// Where the line that holds `position` ends, before its break.
pub(crate) fn line_end(text: &str, position: usize) -> usize {
    text[position..].find(is_break).map_or(text.len(), |length| position + length)
}

/// The position before the line break that ends at `position`, if one does.
pub(crate) fn before_break(text: &str, position: usize) -> Option<usize> {
    let before = &text[..position];
    before.strip_suffix("\r\n").or_else(|| before.strip_suffix(is_break)).map(str::len)
}

/// The position after the line break that starts at `position`, if one does.
pub(crate) fn after_break(text: &str, position: usize) -> Option<usize> {
    let after = &text[position..];
    after.strip_prefix("\r\n").or_else(|| after.strip_prefix(is_break)).map(|rest| text.len() - rest.len())
}

/// Where the previous line ends, if only blanks precede `position` on its own.
pub(crate) fn previous_line_end(text: &str, position: usize) -> Option<usize> {
    before_break(text, text[..position].trim_end_matches(BLANKS).len())
}

/// The blanks before `position`, if they reach back to a line break.
pub(crate) fn indentation(text: &str, position: usize) -> Option<&str> {
    let before = text[..position].trim_end_matches(BLANKS);
    before.ends_with(is_break).then(|| &text[before.len()..position])
}

/// The column of `position`, counted from zero.
pub(crate) fn column(text: &str, position: usize) -> usize {
    text[line_start(text, position)..position].chars().count()
}

/// The first position from `position` on that is not a blank.
pub(crate) fn skip_blanks(text: &str, position: usize) -> usize {
    text.len() - text[position..].trim_start_matches(BLANKS).len()
}

/// The first position from `position` on that is neither a blank nor a line break.
pub(crate) fn skip_space(text: &str, position: usize) -> usize {
    text.len() - text[position..].trim_start_matches(is_space).len()
}

/// Where the next token starts, given that `position` is not inside one.
pub(crate) fn next_token(text: &str, mut position: usize) -> usize {
    loop {
        position = skip_space(text, position);
        if !text[position..].starts_with('#') {
            return position;
        }
        position = line_end(text, position);
    }
}

/// The position after the next token, if that is `indicator`.
pub(crate) fn after_token(text: &str, position: usize, indicator: char) -> Option<usize> {
    let start = next_token(text, position);
    text[start..].starts_with(indicator).then(|| start + indicator.len_utf8())
}

/// Where the line ends, if at most a comment follows `position` on it.
pub(crate) fn end_of_comment(text: &str, position: usize) -> Option<usize> {
    let next = skip_blanks(text, position);
    text[next..].chars().next().is_none_or(|letter| letter == '#' || is_break(letter)).then(|| line_end(text, next))
}

/// The `|` or `>` and its modifiers, in a block scalar whose anchor or tag starts at `start`.
pub(super) fn block_header(text: &str, mut start: usize) -> Option<Range<usize>> {
    while text[start..].starts_with(['&', '!']) {
        start = next_token(text, start + text[start..].find(is_space)?);
    }
    let rest = text[start..].strip_prefix(['|', '>'])?;
    let rest = rest.trim_start_matches(|letter| matches!(letter, '+' | '-' | '1'..='9'));
    Some(start..text.len() - rest.len())
}

/// A line and a column in characters, counted from 1 as editors do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor {
    pub line: usize,
    pub column: usize,
}

impl Cursor {
    /// The start of a file.
    pub const START: Self = Self { line: 1, column: 1 };

    /// Where one stands after reading `text` from here.
    pub fn after(self, text: &str) -> Self {
        let width = |line: &str| line.trim_start_matches(BOM).chars().count();
        match text.rsplit_once('\n') {
            Some((_, last)) => {
                Self { line: self.line + memchr::memchr_iter(b'\n', text.as_bytes()).count(), column: 1 + width(last) }
            }
            None => Self { line: self.line, column: self.column + width(text) },
        }
    }
}
