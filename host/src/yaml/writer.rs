//! Values as new text. Lines end in `\n`, and a fragment neither indents its first line nor ends its last.

use std::borrow::Cow;

use super::lines::BLANKS;
use super::quote::{Context, fits_block, inline};
use super::scalar::non_finite;
use super::tree::Style;
use crate::model::value::{Data, Secrets, Value};

/// Parsers look only 1,024 bytes ahead for a `:`, so a longer key needs a `?`.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// `value` as a block YAML document whose scalars read the same in both dialects and in YAML 1.2.
///
/// Secrets are written as their content. Unknown and opaque values are written as their JSON markers.
pub fn render(value: &Value) -> String {
    let mut text = String::new();
    BlockWriter::default().document(&mut text, value);
    text.push('\n');
    text
}

/// What a value in block layout follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holder {
    Key,
    Dash,
}

/// Writes block layout.
#[derive(Clone, Copy)]
pub(crate) struct BlockWriter {
    /// The indentation of a map or a block scalar under its key, from 1 to 9.
    pub step: usize,
    /// The indentation of a list under its key.
    pub list_step: usize,
}

impl Default for BlockWriter {
    fn default() -> Self {
        Self { step: 2, list_step: 2 }
    }
}

impl BlockWriter {
    pub fn document(self, out: &mut String, value: &Value) {
        match value.members().next() {
            Some(_) => self.members(out, members_of(value), 0),
            None => out.push_str(&leaf(value, Style::Plain, Context::Block)),
        }
    }

    /// Writes entries, or items where there is no key, one below the other at `column`.
    pub fn members<'a>(self, out: &mut String, members: impl Iterator<Item = NewMember<'a>>, column: usize) {
        for (position, (key, value)) in members.enumerate() {
            if position > 0 {
                new_line(out, column);
            }
            match key.map(|key| inline(key, Style::Plain, Context::Block)) {
                None => out.push('-'),
                Some(key) if key.len() <= LONGEST_SIMPLE_KEY => out.extend([&key, ":"]),
                Some(key) => {
                    out.extend(["? ", &key]);
                    new_line(out, column);
                    out.push(':');
                }
            }
            self.value(out, value, if key.is_some() { Holder::Key } else { Holder::Dash }, column, Style::Plain);
        }
    }

    /// Writes all that follows the `:` or `-` of a member at `column`.
    pub fn value(self, out: &mut String, value: &Value, holder: Holder, column: usize, wanted: Style) {
        if value.members().next().is_none() {
            out.push(' ');
            match block_text(value, wanted) {
                Some(text) => self.block_scalar(out, text, column, wanted),
                None => out.push_str(&leaf(value, wanted, Context::Block)),
            }
        } else if holder == Holder::Dash {
            out.push(' ');
            self.members(out, members_of(value), column + 2);
        } else {
            let column = column + if value.as_list().is_some() { self.list_step } else { self.step };
            new_line(out, column);
            self.members(out, members_of(value), column);
        }
    }

    fn block_scalar(self, out: &mut String, text: &str, column: usize, wanted: Style) {
        let body = text.strip_suffix('\n').unwrap_or(text);
        out.push(if wanted == Style::Folded && !body.contains('\n') { '>' } else { '|' });
        if text.trim_start_matches('\n').starts_with(BLANKS) {
            out.push_str(&self.step.to_string());
        }
        if body.len() == text.len() {
            out.push('-');
        } else if body.ends_with('\n') {
            out.push('+');
        }
        for line in body.split('\n') {
            new_line(out, if line.is_empty() { 0 } else { column + self.step });
            out.push_str(line);
        }
    }
}

/// The text of the block scalar that [`BlockWriter::value`] ends with, if it ends with one.
pub(crate) fn final_block_text(value: &Value, wanted: Style) -> Option<&str> {
    match value.members().last() {
        Some(last) => final_block_text(last, Style::Plain),
        None => block_text(value, wanted),
    }
}

fn block_text(value: &Value, wanted: Style) -> Option<&str> {
    let suits = |text: &str| wanted.is_block() || wanted != Style::DoubleQuoted && text.contains('\n');
    value.as_text().filter(|text| suits(text) && fits_block(text))
}

/// Writes flow layout, of which JSON is a kind.
#[derive(Clone, Copy)]
pub(crate) struct FlowWriter<'a> {
    pub is_json: bool,
    /// What follows a `:` or a `,` within a line.
    pub space: &'a str,
    /// One level of indentation, if members go on lines of their own.
    pub step: Option<&'a str>,
}

impl FlowWriter<'_> {
    /// What follows the comma after a member, given its indentation if it starts a line.
    pub fn separator(self, indentation: Option<&str>) -> String {
        indentation.map_or_else(|| self.space.to_owned(), |indentation| format!("\n{indentation}"))
    }

    /// Writes entries, or items where there is no key, with commas between them.
    pub fn members<'a>(
        self,
        out: &mut String,
        members: impl Iterator<Item = NewMember<'a>>,
        indentation: Option<&str>,
        wanted: Style,
    ) {
        for (position, (key, value)) in members.enumerate() {
            if position > 0 {
                out.extend([",", &self.separator(indentation)]);
            }
            if let Some(key) = key {
                let key = inline(key, self.style(Style::Plain), Context::Flow);
                let lead = if key.len() > LONGEST_SIMPLE_KEY && !self.is_json { "? " } else { "" };
                out.extend([lead, &key, ":", self.space]);
            }
            self.value(out, value, indentation, wanted);
        }
    }

    pub fn value(self, out: &mut String, value: &Value, indentation: Option<&str>, wanted: Style) {
        if value.members().next().is_none() {
            return out.push_str(&leaf(value, self.style(wanted), Context::Flow));
        }
        let (open, close) = if value.as_list().is_some() { ("[", "]") } else { ("{", "}") };
        out.push_str(open);
        match indentation.zip(self.step) {
            Some((outer, step)) => {
                let inner = format!("{outer}{step}");
                out.extend(["\n", &inner]);
                self.members(out, members_of(value), Some(&inner), wanted);
                out.extend(["\n", outer]);
            }
            None => self.members(out, members_of(value), None, wanted),
        }
        out.push_str(close);
    }

    fn style(self, wanted: Style) -> Style {
        if self.is_json { Style::DoubleQuoted } else { wanted }
    }
}

/// A member to write: an entry with its key, or an item.
pub(crate) type NewMember<'a> = (Option<&'a str>, &'a Value);

fn members_of(value: &Value) -> impl Iterator<Item = NewMember<'_>> {
    let items = value.as_list().into_iter().flatten().map(|item| (None, item));
    items.chain(value.as_map().into_iter().flatten().map(|(key, value)| (Some(key.as_str()), value)))
}

/// A value without members, on one line.
fn leaf(value: &Value, wanted: Style, context: Context) -> Cow<'_, str> {
    let as_json = || value.to_json(Secrets::Expose).to_string().into();
    match value.data() {
        Data::Text(text) => inline(text, wanted, context),
        Data::Opaque(opaque) => non_finite(opaque).map_or_else(as_json, Cow::from),
        _ => as_json(),
    }
}

pub(crate) fn new_line(out: &mut String, column: usize) {
    out.push('\n');
    out.extend(std::iter::repeat_n(' ', column));
}
