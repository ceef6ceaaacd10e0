//! Reading a pattern as Go's RE2 does. Rust's own syntax looks alike, but gives some patterns another meaning.
//!
//! Each error completes the sentence "this pattern ...".

use regex_syntax::hir::{Class, Dot, Hir, Look, Repetition};

use super::class::{Cursor, single};

/// The longest pattern, in bytes.
const MAX_LENGTH: usize = 16 << 10;
/// The most groups that may lie within each other.
const MAX_NESTING: usize = 50;
/// The most that RE2 lets anything be repeated by counts, including those of the groups around it.
const MAX_COPIES: u32 = 1000;

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    is_multiline: bool,
    dot_takes_newline: bool,
    is_lazy: bool,
}

struct Piece {
    hir: Hir,
    /// How often its most repeated part is repeated.
    copies: u32,
}

impl From<Hir> for Piece {
    fn from(hir: Hir) -> Self {
        Self { hir, copies: 1 }
    }
}

pub(super) fn parse(pattern: &str) -> Result<Hir, String> {
    if pattern.len() > MAX_LENGTH {
        return Err(format!("is longer than {} KiB", MAX_LENGTH >> 10));
    }
    Ok(group(&mut Cursor::new(pattern), Flags::default(), 0)?.hir)
}

/// All up to the `)` that closes a group at this `depth`, or up to the end at depth 0.
fn group(cursor: &mut Cursor<'_>, mut flags: Flags, depth: usize) -> Result<Piece, String> {
    if depth > MAX_NESTING {
        return Err(format!("is nested more than {MAX_NESTING} deep"));
    }
    let (mut alternatives, mut copies) = (Vec::new(), 1);
    loop {
        let pieces = sequence(cursor, &mut flags, depth)?;
        copies = pieces.iter().map(|piece| piece.copies).fold(copies, u32::max);
        alternatives.push(Hir::concat(pieces.into_iter().map(|piece| piece.hir).collect()));
        match (cursor.next(), depth) {
            (Some('|'), _) => {}
            (Some(_), 0) => return Err("has a `)` without a `(`".to_owned()),
            (None, 1..) => return Err("lacks a `)`".to_owned()),
            _ => return Ok(Piece { hir: Hir::alternation(alternatives), copies }),
        }
    }
}

/// One alternative. Flags that it sets hold for the rest of its group.
fn sequence(cursor: &mut Cursor<'_>, flags: &mut Flags, depth: usize) -> Result<Vec<Piece>, String> {
    let (mut pieces, mut follows_repetition) = (Vec::new(), false);
    while !cursor.rest.is_empty() && !cursor.rest.starts_with(['|', ')']) {
        if let Some((min, max)) = bounds(cursor) {
            if follows_repetition {
                return Err("has two repetitions in a row".to_owned());
            }
            let piece = pieces.pop().ok_or("has a repetition of nothing")?;
            pieces.push(repeated(piece, min, max, cursor.take("?") == flags.is_lazy)?);
            follows_repetition = true;
            continue;
        }
        let length = pieces.len();
        if cursor.take(r"\Q") {
            let (quoted, rest) = cursor.rest.split_once(r"\E").unwrap_or((cursor.rest, ""));
            pieces.extend(quoted.chars().map(|letter| Piece::from(literal(letter, *flags))));
            cursor.rest = rest;
        } else if cursor.take("(") {
            pieces.extend(parenthesis(cursor, flags, depth)?);
        } else {
            pieces.push(atom(cursor, *flags)?.into());
        }
        follows_repetition &= pieces.len() == length;
    }
    Ok(pieces)
}

/// The least and the most times, if a repetition comes next. A `{` that starts none is itself.
fn bounds(cursor: &mut Cursor<'_>) -> Option<(u32, Option<u32>)> {
    for (sign, bounds) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
        if cursor.take(sign) {
            return Some(bounds);
        }
    }
    let (counts, rest) = cursor.rest.strip_prefix('{')?.split_once('}')?;
    let bounds = match counts.split_once(',') {
        None => (count(counts)?, count(counts)),
        Some((min, "")) => (count(min)?, None),
        Some((min, max)) => (count(min)?, Some(count(max)?)),
    };
    cursor.rest = rest;
    Some(bounds)
}

fn count(digits: &str) -> Option<u32> {
    let is_number = matches!(digits.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    (is_number && digits.bytes().all(|digit| digit.is_ascii_digit())).then(|| digits.parse().unwrap_or(u32::MAX))
}

fn repeated(piece: Piece, min: u32, max: Option<u32>, greedy: bool) -> Result<Piece, String> {
    if max.is_some_and(|max| max < min) {
        return Err("has a repetition whose least count is above its most".to_owned());
    }
    let copies = piece.copies.saturating_mul(max.unwrap_or(min.max(1)));
    if copies > MAX_COPIES {
        return Err(format!("repeats something more than {MAX_COPIES} times"));
    }
    let hir = Hir::repetition(Repetition { min, max, greedy, sub: Box::new(piece.hir) });
    Ok(Piece { hir, copies: copies.max(1) })
}

/// What follows a `(`. Nothing if that only sets `flags`. No function gives captures, so groups only group.
fn parenthesis(cursor: &mut Cursor<'_>, flags: &mut Flags, depth: usize) -> Result<Option<Piece>, String> {
    if ["?=", "?!", "?<=", "?<!"].iter().any(|start| cursor.rest.starts_with(start)) {
        return Err("looks ahead or behind, which RE2 cannot: test a second pattern with `&&`".to_owned());
    }
    let mut inner = *flags;
    if cursor.take("?P<") || cursor.take("?<") {
        let (name, rest) = cursor.rest.split_once('>').unwrap_or_default();
        if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
            return Err("has a group whose name is not a word".to_owned());
        }
        cursor.rest = rest;
    } else if cursor.take("?") {
        let mut is_set = true;
        loop {
            match cursor.next() {
                Some('i') => inner.ignores_case = is_set,
                Some('m') => inner.is_multiline = is_set,
                Some('s') => inner.dot_takes_newline = is_set,
                Some('U') => inner.is_lazy = is_set,
                Some('-') if is_set && !cursor.rest.starts_with([':', ')']) => is_set = false,
                Some(':') => break,
                Some(')') => {
                    *flags = inner;
                    return Ok(None);
                }
                _ => return Err("has a `(?` that RE2 lacks: its flags are `i`, `m`, `s` and `U`".to_owned()),
            }
        }
    }
    group(cursor, inner, depth + 1).map(Some)
}

fn atom(cursor: &mut Cursor<'_>, flags: Flags) -> Result<Hir, String> {
    let looks = [
        ("^", if flags.is_multiline { Look::StartLF } else { Look::Start }),
        ("$", if flags.is_multiline { Look::EndLF } else { Look::End }),
        (r"\A", Look::Start),
        (r"\z", Look::End),
        (r"\b", Look::WordAscii),
        (r"\B", Look::WordAsciiNegate),
    ];
    if let Some((_, look)) = looks.into_iter().find(|(sign, _)| cursor.take(sign)) {
        return Ok(Hir::look(look));
    }
    if cursor.take(".") {
        return Ok(Hir::dot(if flags.dot_takes_newline { Dot::AnyChar } else { Dot::AnyCharExceptLF }));
    }
    if cursor.take("[") {
        return Ok(Hir::class(Class::Unicode(cursor.bracketed(flags.ignores_case)?)));
    }
    match cursor.escaped_class(flags.ignores_case)? {
        Some(class) => Ok(Hir::class(Class::Unicode(class))),
        None => Ok(literal(cursor.letter()?, flags)),
    }
}

fn literal(letter: char, flags: Flags) -> Hir {
    Hir::class(Class::Unicode(single(letter, flags.ignores_case)))
}
