//! What users are told when an expression cannot be compiled or evaluated.

use std::ops::Range;

use super::fault::{Fault, Stop};
use super::meter::MAX_BYTES;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{BRIEF_CHARACTERS, CUT};

/// A mistake that shows before any evaluation.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    /// The bytes of the expression to point at.
    pub span: Range<usize>,
    /// The cause and a hint.
    pub diagnostic: Diagnostic,
}

/// Why an evaluation gave no result. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// A part of the expression failed.
    Failed {
        /// The text of that part.
        part: String,
        /// What is wrong with it.
        cause: String,
        /// What to do about it.
        hint: Option<String>,
    },
    /// It would read or copy a secret that it may not.
    Secret,
    /// Its caller told it to stop.
    Stopped,
}

impl Error {
    /// A `stop` that blames no part is one of the `whole` expression.
    pub(super) fn new(stop: Stop, source: &str, whole: &Range<usize>, has_read_secret: bool) -> Self {
        let (fault, part) = stop.into_parts();
        let part = balanced(source, part.as_ref().unwrap_or(whole)).split_whitespace().collect::<Vec<_>>().join(" ");
        let hint = match &fault {
            Fault::MissingKey(_) | Fault::MissingItem => Some(optional_form(&part)),
            Fault::Memory => Some("build less: `all` and `exists` hold nothing from one item to the next".to_owned()),
            _ => None,
        };
        let cause = match fault {
            Fault::Secret => return Self::Secret,
            Fault::Stopped => return Self::Stopped,
            Fault::Memory => format!("it needs more than {} MiB", MAX_BYTES >> 20),
            _ if has_read_secret => "the details could give a secret away".to_owned(),
            Fault::MissingKey(key) => format!("there is no key {}", brief(&key)),
            Fault::MissingItem => "the list has no such item".to_owned(),
            Fault::OtherTypes => "it does not take values of these types".to_owned(),
            Fault::Invalid(cause) => brief(&cause),
        };
        Self::Failed { part: brief(&part), cause, hint }
    }
}

/// Advice on `part`, which ends in the key or the index that was missing.
fn optional_form(part: &str) -> String {
    let opening = if part.ends_with(']') { part.rfind('[') } else { part.rfind('.') };
    match opening.filter(|_| part.len() <= BRIEF_CHARACTERS) {
        Some(position) => {
            let (before, after) = part.split_at(position + 1);
            let also = if part.ends_with(']') { ". For a field that is `.?`" } else { "" };
            format!("if it may be absent, write `{before}?{after}`, and then `.orValue(...)` or `.hasValue()`{also}")
        }
        None => "if it may be absent, write `.?` for `.`, and then `.orValue(...)` or `.hasValue()`".to_owned(),
    }
}

fn brief(text: &str) -> String {
    let end = text.floor_char_boundary(BRIEF_CHARACTERS);
    if end < text.len() { format!("{}{CUT}", &text[..end]) } else { text.to_owned() }
}

/// `part` of `source`, with the brackets beside it that pair with its own. The parser does not say where those are.
fn balanced<'a>(source: &'a str, part: &Range<usize>) -> &'a str {
    let (mut start, mut end) = (source.floor_char_boundary(part.start), source.ceil_char_boundary(part.end));
    let (mut unopened, mut unclosed) = (0, 0);
    for letter in source[start..end].chars() {
        match letter {
            '(' | '[' | '{' => unclosed += 1,
            ')' | ']' | '}' if unclosed > 0 => unclosed -= 1,
            ')' | ']' | '}' => unopened += 1,
            _ => {}
        }
    }
    for _ in 0..unopened {
        start = source[..start].trim_end().strip_suffix('(').map_or(start, str::len);
    }
    for _ in 0..unclosed {
        let rest = source[end..].trim_start_matches(|letter: char| letter.is_whitespace() || letter == ',');
        end = rest.strip_prefix([')', ']', '}']).map_or(end, |rest| source.len() - rest.len());
    }
    &source[start..end]
}
