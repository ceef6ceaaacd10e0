//! Telling that a block of YAML is valid, many times faster than parsing it.
//!
//! Only the plain style that generators write is vouched for: block maps and lists, simple keys, and no
//! comments, anchors, tags or flow collections. Any other block is for the parser to judge.

use super::scalar::plain;
use super::{Dialect, memory};
use crate::model::value::{Data, MAX_DEPTH};

/// libyaml takes no longer key on one line.
const MAX_KEY_BYTES: usize = 1000;
/// What may mean something at the start of an unquoted scalar.
const INDICATORS: &[u8] = b" \t-?:,[]{}#&*!|>'\"%@`";

/// Whether `block`, whole lines that are each indented or empty, surely reads as a map below a top-level key.
pub(crate) fn is_surely_a_map(block: &str) -> bool {
    let lines = Lines { rest: block, ahead: None };
    // Each value takes a byte at least.
    let has_room = memory::check_room(block.len(), 0).is_ok();
    has_room && is_printable(block) && block.ends_with('\n') && Skimmer { lines, open: Vec::new() }.map().is_some()
}

/// Whether the parser takes every letter, and none but `\n` ends a line.
fn is_printable(text: &str) -> bool {
    let is_usual = |byte: &u8| (b' '..=b'~').contains(byte) | (*byte == b'\n') | (*byte == b'\t');
    let is_taken = |letter: char| match u8::try_from(letter) {
        Ok(byte) => is_usual(&byte) || byte >= 0xa0,
        Err(_) => !matches!(letter, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'),
    };
    // Without an early exit, the test of a chunk compiles to vector instructions.
    let unusual =
        text.as_bytes().chunks(64).enumerate().filter(|(_, it)| !it.iter().fold(true, |all, it| all & is_usual(it)));
    let around = |at: usize| &text[text.floor_char_boundary(at * 64)..text.ceil_char_boundary(at * 64 + 64)];
    unusual.flat_map(|(at, _)| around(at).chars()).all(is_taken)
}

/// The lines that are not empty, each as its indentation and what follows that.
struct Lines<'a> {
    rest: &'a str,
    ahead: Option<(usize, &'a str)>,
}

impl<'a> Lines<'a> {
    fn peek(&mut self) -> Option<(usize, &'a str)> {
        while self.ahead.is_none() {
            let (line, rest) = self.rest.split_at(memchr::memchr(b'\n', self.rest.as_bytes())?);
            let indent = line.bytes().take_while(|byte| *byte == b' ').count();
            if !line.is_empty() {
                self.ahead = Some((indent, &line[indent..]));
            }
            self.rest = &rest[1..];
        }
        self.ahead
    }

    /// The next line, if it starts to the right of `column`.
    fn next_within(&mut self, column: usize) -> Option<(usize, &'a str)> {
        let (indent, _) = self.peek()?;
        if indent > column { self.ahead.take() } else { None }
    }
}

/// A map or a list, and the column of its keys or dashes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Collection {
    column: usize,
    is_list: bool,
}

/// Each method returns nothing at the first thing that it cannot vouch for.
struct Skimmer<'a> {
    lines: Lines<'a>,
    open: Vec<Collection>,
}

impl Skimmer<'_> {
    fn map(&mut self) -> Option<()> {
        self.open.push(Collection { column: self.lines.peek()?.0, is_list: false });
        while let Some((column, line)) = self.lines.next_within(0) {
            let item = line.strip_prefix("- ");
            self.close_up_to(Collection { column, is_list: item.is_some() })?;
            match item.map(|item| (item, after_key(item))) {
                None => self.value(column, after_key(line)?)?,
                Some((item, None)) => self.scalar(column, item)?,
                Some((_, Some(value))) => {
                    self.begin(Collection { column: column + 2, is_list: false })?;
                    self.value(column + 2, value)?;
                }
            }
        }
        self.lines.peek().is_none().then_some(())
    }

    fn begin(&mut self, collection: Collection) -> Option<()> {
        self.open.push(collection);
        // One level is the document's, and one may be an empty collection.
        (self.open.len() + 2 <= MAX_DEPTH).then_some(())
    }

    fn close_up_to(&mut self, collection: Collection) -> Option<()> {
        while *self.open.last()? != collection {
            self.open.pop();
        }
        Some(())
    }

    /// `text` follows the colon of a key at `column`.
    fn value(&mut self, column: usize, text: &str) -> Option<()> {
        if !text.is_empty() {
            return self.scalar(column, text.strip_prefix(' ')?);
        }
        match self.lines.peek().map(|(column, line)| Collection { column, is_list: line.starts_with("- ") }) {
            Some(next) if next.column > column || next.column == column && next.is_list => self.begin(next),
            _ => Some(()),
        }
    }

    /// A scalar that starts with `first`, under a key or a dash at `column`.
    fn scalar(&mut self, column: usize, first: &str) -> Option<()> {
        match first.as_bytes() {
            b"{}" | b"[]" => Some(()),
            b"|" | b"|-" | b">" | b">-" => self.block_scalar(column),
            [quote @ (b'"' | b'\''), rest @ ..] => self.quoted_scalar(column, *quote, rest),
            [b'-', b'0'..=b'9', ..] => self.plain_scalar(column, first),
            [start, ..] if !INDICATORS.contains(start) => self.plain_scalar(column, first),
            _ => None,
        }
    }

    fn plain_scalar(&mut self, column: usize, first: &str) -> Option<()> {
        let further = std::iter::from_fn(|| Some(self.lines.next_within(column)?.1));
        std::iter::once(first).chain(further).all(is_all_plain).then_some(())
    }

    fn block_scalar(&mut self, column: usize) -> Option<()> {
        let (indent, _) =
            self.lines.next_within(column).filter(|(_, first)| !first.is_empty() && !first.starts_with('\t'))?;
        while self.lines.next_within(indent - 1).is_some() {}
        Some(())
    }

    fn quoted_scalar(&mut self, column: usize, quote: u8, first: &[u8]) -> Option<()> {
        let mut rest = first;
        loop {
            rest = match (quote, rest) {
                (_, []) | (b'"', [b'\\']) => self.lines.next_within(column)?.1.as_bytes(),
                (b'\'', [b'\'', b'\'', rest @ ..]) => rest,
                (b'"', [b'\\', b'"' | b'\\' | b' ' | b'n' | b'r' | b't', rest @ ..]) => rest,
                (b'"', [b'\\', ..]) | (_, [b'\t', ..]) => return None,
                (_, [byte, rest @ ..]) if *byte == quote => return rest.is_empty().then_some(()),
                (_, [_, rest @ ..]) => rest,
            };
        }
    }
}

/// What follows the colon, if `line` starts with a simple key that is text or a boolean.
fn after_key(line: &str) -> Option<&str> {
    let length = line.bytes().position(|byte| !(byte.is_ascii_alphanumeric() || b"_-./$".contains(&byte)))?;
    let (key, rest) = line.split_at(length);
    let is_simple =
        length <= MAX_KEY_BYTES && key.starts_with(|first: char| first.is_ascii_alphabetic() || first == '$');
    let value = rest.strip_prefix(':').filter(|value| value.is_empty() || value.starts_with(' '))?;
    (is_simple && matches!(plain(key, Dialect::Kubernetes), None | Some(Data::Boolean(_)))).then_some(value)
}

/// Whether nothing in `line` ends an unquoted scalar.
fn is_all_plain(line: &str) -> bool {
    let bytes = line.as_bytes();
    memchr::memchr3_iter(b':', b'#', b'\t', bytes).all(|at| match bytes[at] {
        b':' => bytes.get(at + 1).is_some_and(|next| *next != b' '),
        b'#' => at > 0 && bytes[at - 1] != b' ',
        _ => false,
    })
}
