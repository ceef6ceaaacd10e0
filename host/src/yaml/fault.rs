//! What is wrong with a document, in words that never repeat its text.

use libyaml_safer::{Error, Mark};

use super::lines::{BLANKS, is_readable, line_end, line_start};
use crate::base::diagnostic::{Diagnostic, Location};

/// An error at a byte offset of one piece of a stream.
#[derive(Debug)]
pub(crate) struct Fault {
    pub position: usize,
    cause: String,
    hint: Option<&'static str>,
}

impl Fault {
    pub(super) fn new(position: usize, cause: impl Into<String>) -> Self {
        Self { position, cause: cause.into(), hint: None }
    }

    pub(super) fn second_document(position: usize) -> Self {
        Self::new(position, "a second document starts here")
            .hint("remove the `---` before it, or move it to its own file")
    }

    pub(super) fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    /// Replaces the hint if the line shows one of the usual slips.
    pub(super) fn hint_from_line(self, text: &str) -> Self {
        let line = &text[line_start(text, self.position)..line_end(text, self.position)];
        let content = line.trim_start_matches(BLANKS);
        // Some slips make a word of their line, so the parser stumbles only further down.
        let so_far = || text[..line_end(text, self.position)].lines().map(str::trim_start);
        if line[..line.len() - content.len()].contains('\t') {
            self.hint("indent with spaces, not tabs")
        } else if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
            self.hint("this looks like an unresolved merge conflict")
        } else if so_far().next().is_some_and(|first| first.starts_with("```")) {
            self.hint("remove the Markdown fence around the YAML")
        } else if content.contains("{{") {
            self.hint("`{{` looks like a template: render it first, or put the text in quotes")
        } else if so_far().rev().take(3).any(|line| line.starts_with("//")) {
            self.hint("a comment starts with `#`, and JSON has none")
        } else if so_far().rev().take(2).any(|line| line.contains(":\u{a0}")) || line.starts_with('\u{a0}') {
            self.hint("here or just above is a no-break space, as in text from a web page: type a plain space")
        } else {
            self
        }
    }

    /// Explains an error of libyaml's, whose marks `offset` turns into positions in `text`.
    pub(super) fn syntax(text: &str, error: &Error, offset: impl Fn(Mark) -> usize) -> Self {
        let Some(found) = error.problem_mark().map(&offset) else {
            let position = text.find(|letter| !is_readable(letter)).unwrap_or_default();
            return Self::new(position, "invalid YAML: a control character")
                .hint("check that this is a UTF-8 text file, or write the character as an escape in double quotes");
        };
        let began = error.context_mark().map_or(found, &offset);
        let problem = error.problem();
        let (position, cause, hint) = match problem {
            "found unexpected end of stream" | "found unexpected document indicator" => {
                (began, "a quote is never closed", "add the closing quote")
            }
            "could not find expected ':'" => (
                began,
                "a key has no `:`",
                "write `key: value` with a space after the colon, or indent the line further",
            ),
            "mapping values are not allowed in this context" => {
                (found, "a `:` is out of place", "check the indentation, or put text that holds `: ` in quotes")
            }
            "block sequence entries are not allowed in this context" => {
                (found, "a `-` is out of place", "start the list on its own line, or put the text in quotes")
            }
            "did not find expected key" | "did not find expected '-' indicator" => (
                found,
                "this does not belong to the map or list before it",
                "check the indentation, and that the quotes before it are closed",
            ),
            "did not find expected ',' or ']'" => {
                (began, "a `[` is not closed", "look for a missing `,` or `]` after it")
            }
            "did not find expected ',' or '}'" => {
                (began, "a `{` is not closed", "look for a missing `,` or `}` after it")
            }
            "did not find expected node content" => {
                (found, "a value is missing", "look for a stray comma or bracket, or one that is not closed")
            }
            "found character that cannot start any token" => {
                (found, "a value cannot start with this character", "put the text in quotes")
            }
            "found unknown escape character" => {
                (found, "an unknown escape in double quotes", "double the backslash, or use single quotes")
            }
            "did not find expected <document start>" => (
                found,
                "text follows the end of the document",
                "check the indentation, or separate documents with `---`",
            ),
            _ if problem.contains("tab character") => {
                (found, "a tab in the indentation", "indent with spaces, not tabs")
            }
            _ => (found, problem, "put text that holds YAML's punctuation in quotes"),
        };
        Self::new(position, format!("invalid YAML: {cause}")).hint(hint).hint_from_line(text)
    }

    /// The error for the user, given where [`Fault::position`] is in the file.
    pub fn at(self, location: Location) -> Diagnostic {
        let diagnostic = Diagnostic::new(self.cause).at(location);
        match self.hint {
            Some(hint) => diagnostic.hint(hint),
            None => diagnostic,
        }
    }
}
