//! Replacing ranges of a text, without letting a block scalar swallow what comes to follow it.

use std::ops::Range;

use crate::yaml::lines::{after_break, line_end, skip_blanks};

/// One replacement. Its text ends lines with `\n`, whatever the document does.
#[derive(Clone)]
pub(super) struct Splice {
    pub range: Range<usize>,
    pub text: String,
    /// Set if a block scalar ends where this splice does.
    pub seal: Option<Seal>,
}

/// What it takes to keep the blank lines and the comment after a block scalar out of it.
#[derive(Clone, Copy)]
pub(super) struct Seal {
    /// A comment must not be indented further than this.
    pub column: usize,
    /// Whether the scalar is a `|+`, to which blank lines are content.
    pub keeps_blank_lines: bool,
}

/// `text` with the splices made, unless they overlap. Insertions at one position keep their order.
pub(super) fn apply<'a>(text: &str, splices: impl Iterator<Item = &'a Splice>) -> Option<String> {
    let mut splices: Vec<&Splice> = splices.collect();
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let uses_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let line_break = if uses_crlf { "\r\n" } else { "\n" };
    let added: usize = splices.iter().map(|splice| splice.text.len()).sum();
    let mut output = Output { text, written: String::with_capacity(text.len() + added), seal: None };
    let mut position = 0;
    for splice in splices {
        output.copy(position..splice.range.start)?;
        output.written.push_str(&splice.text.replace('\n', line_break));
        output.seal = if splice.text.is_empty() { output.seal.or(splice.seal) } else { splice.seal };
        position = splice.range.end;
    }
    output.copy(position..text.len())?;
    if output.seal.is_some() {
        output.written.push_str(line_break);
    }
    Some(output.written)
}

struct Output<'a> {
    text: &'a str,
    written: String,
    seal: Option<Seal>,
}

impl Output<'_> {
    fn copy(&mut self, Range { mut start, end }: Range<usize>) -> Option<()> {
        let text = self.text;
        while start < end
            && let Some(seal) = self.seal
        {
            let line = after_break(text, start)?;
            let content = skip_blanks(text, line);
            if content == line_end(text, content) && content < text.len() {
                if !seal.keeps_blank_lines {
                    self.written.push_str(&text[start..line]);
                }
                start = content;
                continue;
            }
            self.seal = None;
            if content == text.len() {
                self.written.push_str(&text[start..line]);
                start = content;
            } else if text[content..].starts_with('#') && content - line > seal.column {
                self.written.extend([&text[start..line], &" ".repeat(seal.column)]);
                start = content;
            }
        }
        self.written.push_str(text.get(start..end)?);
        Some(())
    }
}
