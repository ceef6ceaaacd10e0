//! Talking to the user, and keeping other people's text from acting on a terminal.

use std::borrow::Cow;
use std::fs::File;
use std::io::{IsTerminal, Write};
use std::sync::OnceLock;

use crate::sys::streams::open_terminal;

/// Where lines go besides standard error.
static ECHO: OnceLock<File> = OnceLock::new();

/// Has [`tell`] write to the controlling terminal too, if there is one, for a parent that discards standard error.
pub fn echo_to_terminal() {
    if !std::io::stderr().is_terminal()
        && let Ok(terminal) = open_terminal()
    {
        ECHO.get_or_init(|| terminal);
    }
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub fn tell(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
    if let Some(mut terminal) = ECHO.get() {
        let _ = writeln!(terminal, "{}", anstream::adapter::strip_str(line));
    }
}

/// `text` on one line, with control characters and direction overrides spelt out as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(acts_on_terminal) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if acts_on_terminal(letter) { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown.into()
}

fn acts_on_terminal(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
