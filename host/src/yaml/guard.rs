//! Keeps from libyaml the few inputs that it would panic on. `helm-release` links to this file.

use std::io::{BufRead, BufReader, Read};

use libyaml_safer::{Encoding, Error, EventData, Parser};

const BREAKS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// Every reader stops before this nesting.
const TOO_DEEP: usize = 1000;

/// Ends a last line that has no break, since libyaml panics at the end of input in a block scalar or
/// after a backslash. Unlike `\n`, this break can be told apart in a scalar and taken off again.
pub const FINAL_BREAK: &str = "\u{2028}";

/// A parser of `text`, which has no byte order mark and has passed [`check_tags`].
pub fn parser(text: &str) -> Parser<impl BufRead> {
    let ending = if text.ends_with(BREAKS) { "" } else { FINAL_BREAK };
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    // libyaml widens all that it is offered to four bytes a character.
    parser.set_input(BufReader::with_capacity(4096, text.as_bytes().chain(ending.as_bytes())));
    parser
}

/// libyaml panics on `[!tag, a]`. Only parsing tells such a tag from text like `=, !=, <`, so
/// this parses a copy with `@` for the `!`, which is the same inside a scalar and an error outside.
pub fn check_tags(text: &str) -> Result<(), Error> {
    let suspects = suspect_tags(text);
    if suspects.is_empty() {
        return Ok(());
    }
    let mut masked = String::with_capacity(text.len());
    for position in suspects {
        masked.push_str(&text[masked.len()..position]);
        masked.push('@');
    }
    masked.push_str(&text[masked.len()..]);
    let mut parser = parser(&masked);
    let mut depth = 0;
    while depth < TOO_DEEP {
        match parser.parse()?.data {
            EventData::StreamEnd => break,
            EventData::SequenceStart { .. } | EventData::MappingStart { .. } => depth += 1,
            EventData::SequenceEnd | EventData::MappingEnd => depth -= 1,
            _ => {}
        }
    }
    Ok(())
}

/// The positions of each `!` that could start a tag which ends at a comma.
fn suspect_tags(text: &str) -> Vec<usize> {
    let in_tag = |letter: char| letter.is_ascii_alphanumeric() || "_-;/?:@&=+$.%!~*'()".contains(letter);
    let is_space = |letter: char| matches!(letter, ' ' | '\t') || BREAKS.contains(&letter);
    let mut suspects = Vec::new();
    let (mut run_end, mut verbatim_end) = (0, 0);
    for (position, _) in text.match_indices('!') {
        let may_start_token =
            text[..position].ends_with(|letter| is_space(letter) || "[]{},:?'\"\u{feff}".contains(letter));
        if !may_start_token {
            continue;
        }
        let end_of = |stops: &dyn Fn(char) -> bool| text[position..].find(stops).map_or(text.len(), |at| position + at);
        let ends_at_comma = if text[position..].starts_with("!<") {
            if verbatim_end <= position {
                verbatim_end = end_of(&|letter| letter == '>' || is_space(letter));
            }
            text[verbatim_end..].starts_with(">,")
        } else {
            if run_end <= position {
                run_end = end_of(&|letter| !in_tag(letter));
            }
            text[run_end..].starts_with(',')
        };
        if ends_at_comma {
            suspects.push(position);
        }
    }
    suspects
}
