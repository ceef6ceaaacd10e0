//! Talking to the user, and keeping other people's text from acting on a terminal.

use std::borrow::Cow;
use std::io::Write;

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub fn tell(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// `text` on one line, with control characters and direction overrides spelt out as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if acts(letter) { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown.into()
}
