//! Splices between brackets, in YAML and in JSON.

use super::draft::{Draft, Outcome};
use crate::model::value::Value;
use crate::yaml::lines::{after_token, end_of_comment, indentation, previous_line_end, skip_blanks};
use crate::yaml::tree::{Member, Node, Style, Tree};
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

pub(super) fn replace_root(draft: &mut Draft<'_>, node: &Node, new: &Value) {
    let mut written = String::new();
    draft.flow.value(&mut written, new, Some(""), Style::Plain);
    draft.splice(node.span.clone(), written);
}

pub(super) fn replace(
    draft: &mut Draft<'_>,
    node: &Node,
    new: &Value,
    anchor: Option<&str>,
    indentation: Option<&str>,
) {
    let adjoins_colon = !draft.tree.is_json && draft.text[..node.span.start].ends_with(':');
    let mut written = String::from(if adjoins_colon { " " } else { "" });
    if let Some(anchor) = anchor {
        written.extend(["&", anchor, " "]);
    }
    draft.flow.value(&mut written, new, indentation, node.style());
    draft.splice(node.span.clone(), written);
}

/// At least one member is kept.
pub(super) fn edit_members(draft: &mut Draft<'_>, members: &[Member], outcome: &Outcome<'_>) {
    add_members(draft, members, outcome);
    remove_members(draft, members, outcome);
}

fn add_members(draft: &mut Draft<'_>, members: &[Member], outcome: &Outcome<'_>) {
    let (text, tree) = (draft.text, draft.tree);
    let first_kept = outcome.kept.iter().position(|kept| *kept).unwrap_or_default();
    for (after, added) in &outcome.added {
        let neighbour = &members[after.unwrap_or(first_kept)];
        let indentation = indentation(text, neighbour.start);
        let separator = draft.flow.separator(indentation);
        let mut written = String::new();
        draft.flow.members(&mut written, added.iter().copied(), indentation, tree[neighbour.node].style());
        match after {
            None => draft.splice(neighbour.start..neighbour.start, format!("{written},{separator}")),
            Some(_) => add_after(draft, neighbour, &format!("{separator}{written}")),
        }
    }
}

fn remove_members(draft: &mut Draft<'_>, members: &[Member], outcome: &Outcome<'_>) {
    let (text, tree) = (draft.text, draft.tree);
    let last_kept = outcome.kept.iter().rposition(|kept| *kept).unwrap_or_default();
    for (position, member) in members.iter().enumerate() {
        if outcome.kept[position] {
            continue;
        }
        let end = after_comma(draft, member).unwrap_or(tree[member.node].span.end);
        match previous_line_end(text, member.start).zip(end_of_comment(text, end)) {
            Some((start, end)) => draft.splice(start..end, ""),
            None if position > last_kept => {
                let start = text[..member.start].trim_end_matches(' ').len();
                draft.splice(start..end, "");
            }
            None if text[skip_blanks(text, end)..].starts_with('#') => draft.splice(member.start..end, ""),
            None => draft.splice(member.start..skip_blanks(text, end), ""),
        }
    }
    let has_trailing_comma = members.last().is_some_and(|last| after_comma(draft, last).is_some());
    if !has_trailing_comma && let Some(comma) = after_comma(draft, &members[last_kept]) {
        draft.splice(comma - 1..comma, "");
    }
}

/// The position after the comma that follows `member`, if one does.
fn after_comma(draft: &Draft<'_>, member: &Member) -> Option<usize> {
    after_token(draft.text, draft.tree[member.node].span.end, ',')
}

/// Puts a comma and `written` between a member and its own comma. Its comment stays on its line.
fn add_after(draft: &mut Draft<'_>, member: &Member, written: &str) {
    let (text, node) = (draft.text, &draft.tree[member.node]);
    let end = node.span.end;
    let next = skip_blanks(text, end);
    let rest = if text[next..].starts_with(',') { next + 1 } else { end };
    let comment = match end_of_comment(text, rest) {
        Some(comment_end) if written.starts_with('\n') => rest..comment_end,
        _ => rest..rest,
    };
    // A comma must not touch the `:`, the anchor or the tag of an omitted value.
    let last_word = text[node.span.clone()].rsplit(' ').next().unwrap_or_default();
    let is_omitted = node.span.is_empty() || last_word.starts_with(['&', '!']) && !draft.tree.is_json;
    let comma = if is_omitted { " ," } else { "," };
    draft.splice(end..end, format!("{comma}{}{written}", &text[comment.clone()]));
    draft.splice(comment, "");
}
