//! Splices between brackets, in YAML and in JSON.

use super::plan::{Outcome, Plan, style_of};
use crate::model::value::Value;
use crate::yaml::lines::{after_token, end_of_remark, indentation, previous_line_end, skip_blanks};
use crate::yaml::tree::{Member, Node, Tree};
use crate::yaml::writer::FlowWriter;

/// A writer that spaces and indents as the document does.
pub(super) fn writer_like<'a>(text: &'a str, tree: &Tree) -> FlowWriter<'a> {
    if !tree.is_json {
        return FlowWriter { is_json: false, space: " ", step: None };
    }
    let root = &tree[tree.root];
    let colon = tree.nodes.iter().flat_map(Node::members).find_map(|member| member.indicator);
    let space = if colon.is_none_or(|colon| text[colon..].starts_with(' ')) { " " } else { "" };
    let outer = indentation(text, root.span.start).unwrap_or_default();
    let inner = root.members().first().and_then(|first| indentation(text, first.start));
    FlowWriter { is_json: true, space, step: inner.map(|inner| inner.strip_prefix(outer).unwrap_or(inner)) }
}

impl Plan<'_> {
    pub fn replace_in_flow(&mut self, node: &Node, new: &Value, anchor: Option<&str>, indentation: Option<&str>) {
        let adjoins_colon = !self.tree.is_json && self.text[..node.span.start].ends_with(':');
        let mut written = String::from(if adjoins_colon { " " } else { "" });
        if let Some(anchor) = anchor {
            written.extend(["&", anchor, " "]);
        }
        self.flow.value(&mut written, new, indentation, style_of(node));
        self.splice(node.span.clone(), written);
    }

    /// At least one member is kept.
    pub fn edit_flow(&mut self, members: &[Member], outcome: &Outcome<'_>) {
        let (text, tree) = (self.text, self.tree);
        let end_of = |member: &Member| tree[member.node].span.end;
        let comma_after = |member: &Member| after_token(text, end_of(member), ',');
        let first_kept = outcome.kept.iter().position(|kept| *kept).unwrap_or_default();
        let last_kept = outcome.kept.iter().rposition(|kept| *kept).unwrap_or_default();
        for (after, added) in &outcome.added {
            let neighbour = &members[after.unwrap_or(first_kept)];
            let indentation = indentation(text, neighbour.start);
            let separator = self.flow.separator(indentation);
            let mut written = String::new();
            self.flow.members(&mut written, added.iter().copied(), indentation, style_of(&tree[neighbour.node]));
            match after {
                None => self.splice(neighbour.start..neighbour.start, format!("{written},{separator}")),
                Some(_) => self.add_after(neighbour, &format!("{separator}{written}")),
            }
        }
        for (position, member) in members.iter().enumerate().filter(|(position, _)| !outcome.kept[*position]) {
            let end = comma_after(member).unwrap_or(end_of(member));
            match previous_line_end(text, member.start).zip(end_of_remark(text, end)) {
                Some((start, end)) => self.splice(start..end, ""),
                None if position > last_kept => {
                    let start = text[..member.start].trim_end_matches(' ').len();
                    self.splice(start..end, "");
                }
                None if text[skip_blanks(text, end)..].starts_with('#') => self.splice(member.start..end, ""),
                None => self.splice(member.start..skip_blanks(text, end), ""),
            }
        }
        let has_trailing_comma = members.last().and_then(comma_after).is_some();
        if let Some(comma) = comma_after(&members[last_kept]).filter(|_| !has_trailing_comma) {
            self.splice(comma - 1..comma, "");
        }
    }

    /// Puts a comma and `written` between a member and its own comma. Its comment stays on its line.
    fn add_after(&mut self, member: &Member, written: &str) {
        let (text, node) = (self.text, &self.tree[member.node]);
        let end = node.span.end;
        let next = skip_blanks(text, end);
        let rest = if text[next..].starts_with(',') { next + 1 } else { end };
        let remark =
            end_of_remark(text, rest).filter(|_| written.starts_with('\n')).map_or(rest..rest, |end| rest..end);
        // A comma must not touch the `:`, the anchor or the tag of an omitted value.
        let last_word = text[node.span.clone()].rsplit(' ').next().unwrap_or_default();
        let is_omitted = node.span.is_empty() || last_word.starts_with(['&', '!']) && !self.tree.is_json;
        let comma = if is_omitted { " ," } else { "," };
        self.splice(end..end, format!("{comma}{}{written}", &text[remark.clone()]));
        self.splice(remark, "");
    }
}
