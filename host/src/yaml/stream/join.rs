//! Making one stream of documents, so that Kubernetes reads each as it would have where it came from.
//!
//! It reads a stream that starts with `{` as JSON, in which no `---` may follow. Any other it cuts at `---`, and of
//! each part it reads the first document as YAML, dropping the rest without a word.

use std::borrow::Cow;
use std::fmt::Write;

use crate::yaml::json::sole_value;
use crate::yaml::lines::BOM;
use crate::yaml::pieces::{loose_separator_length, separator_length};

/// The pieces of one stream that holds `streams`. Each is the texts of its chunks, with an empty one for each left out.
///
/// A chunk may be cut around its `spec`, since no separator is put before the key of a block map.
pub fn join(streams: Vec<Vec<Cow<'_, str>>>) -> Vec<Cow<'_, str>> {
    let is_alone = streams.len() == 1;
    if is_alone && streams[0].iter().all(|text| text.is_empty() || is_bare_json(text)) {
        return streams.into_iter().flatten().collect();
    }
    let becomes_yaml = !is_alone || {
        let kept = || streams[0].iter().filter(|text| !text.is_empty());
        kept().zip(kept().skip(1)).any(|(before, text)| follows_json(before, text))
    };
    let mut pieces: Vec<Cow<'_, str>> = Vec::new();
    for stream in streams {
        let mut has_new_neighbour = !pieces.is_empty();
        for mut text in stream {
            if text.is_empty() {
                has_new_neighbour = true;
                continue;
            }
            let needs_separator = match pieces.last() {
                Some(last) => has_new_neighbour || follows_json(last, &text),
                None => becomes_yaml && text.trim_start_matches(BOM).trim_start().starts_with('{'),
            };
            // A byte order mark means something only at the start of a stream.
            if needs_separator && text.starts_with(BOM) {
                text = text.trim_start_matches(BOM).to_owned().into();
            }
            // Kubernetes takes such a line for a separator only after some other.
            if has_new_neighbour && let Some(length) = loose_separator_length(&text) {
                text = format!("--- {}{}", text[3..length].trim_start(), &text[length..]).into();
            }
            if needs_separator && pieces.last().is_some_and(|last| !last.ends_with('\n')) {
                pieces.push("\n".into());
            }
            if needs_separator && separator_length(&text).is_none() {
                pieces.push("---\n".into());
            }
            pieces.push(if becomes_yaml && is_bare_json(&text) { json_for_yaml(&text).into() } else { text });
            has_new_neighbour = false;
        }
    }
    pieces
}

/// Whether `text` is JSON with no comment or marker around it.
fn is_bare_json(text: &str) -> bool {
    let json = text.trim_start_matches(BOM).trim();
    json.starts_with('{') && sole_value(json) == Some(0..json.len())
}

/// Whether these chunks were cut apart between two objects, with no `---`.
fn follows_json(before: &str, text: &str) -> bool {
    text.trim_start().starts_with('{') && before.trim_end().ends_with('}')
}

/// The same JSON, without what YAML refuses or reads otherwise.
fn json_for_yaml(text: &str) -> String {
    let mut rest = text.trim_start_matches(BOM).trim();
    let mut written = String::with_capacity(text.len());
    while let Some(letter) = rest.chars().next() {
        let mut length = letter.len_utf8();
        match letter {
            '\\' if rest.starts_with("\\/") => {}
            '\\' => {
                if let Some(whole) = surrogate_pair(rest) {
                    written.push(whole);
                    length = PAIR_LENGTH;
                } else {
                    length = 2;
                    written.push_str(&rest[..length]);
                }
            }
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | BOM | '\u{fffe}' | '\u{ffff}' => {
                let _ = write!(written, "\\u{:04x}", u32::from(letter));
            }
            _ => written.push(letter),
        }
        rest = &rest[length..];
    }
    written + if text.ends_with("\r\n") { "\r\n" } else { "\n" }
}

const PAIR_LENGTH: usize = r"\ud83d\ude00".len();

/// The letter that two `\u` escapes at the start of `text` spell together.
fn surrogate_pair(text: &str) -> Option<char> {
    let unit = |start: usize| u16::from_str_radix(text.get(start..start + 6)?.strip_prefix("\\u")?, 16).ok();
    char::decode_utf16([unit(0)?, unit(6)?]).next()?.ok().filter(|letter| letter.len_utf16() == 2)
}
