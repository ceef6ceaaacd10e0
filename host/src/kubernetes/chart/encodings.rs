//! The forms that templates and tools give a text, by which a copy of a secret can be found.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// What Go escapes in the query of a URL.
const ESCAPED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// A shorter piece of base64 turns up by chance.
const MIN_BASE64_PIECE: usize = 8;

/// `text` as it is, and as it reads in base64, in a URL, in JSON and in Go's quotes. Some may be the same.
pub fn forms_of(text: &str) -> Vec<String> {
    let in_url = utf8_percent_encode(text, ESCAPED_IN_URL).to_string();
    let quoted = serde_json::Value::from(text).to_string();
    let in_json = &quoted[1..quoted.len() - 1];
    // Go's JSON is safe to put into HTML.
    let in_go_json = in_json.replace('&', r"\u0026").replace('<', r"\u003c").replace('>', r"\u003e");
    let mut forms = vec![text.to_owned(), STANDARD.encode(text), in_url.replace("%20", "+"), in_url];
    forms.extend([in_json.to_owned(), in_go_json, in_go_quotes(text)]);
    forms.extend(base64_pieces(text));
    forms
}

/// As `%q` prints it, without the quotes. That differs from JSON only in control characters.
fn in_go_quotes(text: &str) -> String {
    let mut quoted = String::new();
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(character.escape_default()),
            '\x07' => quoted += r"\a",
            '\x08' => quoted += r"\b",
            '\x0b' => quoted += r"\v",
            '\x0c' => quoted += r"\f",
            _ if character.is_ascii_control() => quoted += &format!(r"\x{:02x}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted
}

/// What the base64 of a longer text holds of `text`. That hangs on where it starts in a group of three bytes.
fn base64_pieces(text: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    for start in 0..3.min(text.len()) {
        let whole_groups = (text.len() - start) / 3 * 3;
        pieces.push(STANDARD_NO_PAD.encode(&text.as_bytes()[start..start + whole_groups]));
    }
    pieces.retain(|piece| piece.len() >= MIN_BASE64_PIECE);
    pieces
}
