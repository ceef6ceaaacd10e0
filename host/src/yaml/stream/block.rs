//! Splices in block layout.
//!
//! Lines are added and removed together with the break before them, so that the last line of a
//! document is no special case.

use super::draft::{Draft, Outcome};
use super::splice::Seal;
use crate::model::value::Value;
use crate::yaml::lines::{BLANKS, column, is_break, line_end, line_start, previous_line_end, skip_space};
use crate::yaml::tree::{Member, Node, Role, Style, Tree};
use crate::yaml::writer::{BlockWriter, Holder, final_block_text, new_line};

/// The place of a value after a `:` or a `-`.
#[derive(Clone, Copy)]
pub(super) struct BlockPlace {
    pub holder: Holder,
    /// The column of the key or the dash.
    pub column: usize,
    /// The position after the `:` or `-`.
    pub indicator: usize,
}

/// The column of the members of `node`, if it is a collection in block layout.
pub(super) fn block_column(text: &str, node: &Node) -> Option<usize> {
    if !node.is_block_collection() {
        return None;
    }
    Some(column(text, node.members().first()?.start))
}

/// A writer that indents maps and lists as the document first does.
pub(super) fn writer_like(text: &str, tree: &Tree) -> BlockWriter {
    let step = first_step(text, tree, false).unwrap_or(BlockWriter::default().step).clamp(1, 9);
    BlockWriter { step, list_step: first_step(text, tree, true).unwrap_or(step) }
}

/// How far the first map in block layout is indented under its key, or with `of_list` the first such list.
fn first_step(text: &str, tree: &Tree, of_list: bool) -> Option<usize> {
    for member in tree.nodes.iter().flat_map(Node::members) {
        let node = &tree[member.node];
        if member.role != Role::Item
            && let Some(inner) = block_column(text, node)
            && node.value.as_list().is_some() == of_list
            && let Some(step) = inner.checked_sub(column(text, member.start))
        {
            return Some(step);
        }
    }
    None
}

pub(super) fn replace_root(draft: &mut Draft<'_>, node: &Node, new: &Value) {
    let (text, mut span) = (draft.text, node.span.clone());
    let mut written = String::new();
    let start = line_start(text, span.start);
    if text[start..span.start].trim_matches(BLANKS).is_empty() {
        span.start = start;
    } else {
        written.push('\n');
    }
    draft.block.document(&mut written, new);
    let seal = new.members().last().and_then(|last| seal_after(last, Style::Plain, 0));
    draft.sealed_splice(span.start..line_end(text, span.end), written, seal);
}

/// The first line of the new value goes after the indicator, and the rest after that line's comment.
pub(super) fn replace(draft: &mut Draft<'_>, node: &Node, new: &Value, anchor: Option<&str>, place: BlockPlace) {
    let (text, span) = (draft.text, node.span.clone());
    let BlockPlace { holder, column, indicator } = place;
    let header = node.block_header(text);
    let mut writer = draft.block;
    if let Some(header) = &header
        && let Some(step) = content_step(text, header.end, span.end, column)
        && new.as_text().is_some()
    {
        writer.step = step;
    }
    let mut written = anchor.map(|anchor| format!(" &{anchor}")).unwrap_or_default();
    writer.value(&mut written, new, holder, column, node.style());
    let (head, tail) = written.split_at(written.find('\n').unwrap_or(written.len()));
    let gap = text.get(indicator..span.start).unwrap_or_default();
    let mut last_line_end = line_end(text, span.end);
    if gap.contains(is_break)
        && let Some(start) = previous_line_end(text, span.start)
    {
        draft.splice(indicator..indicator, head);
        draft.splice(start..last_line_end, "");
        last_line_end = line_end(text, indicator);
    } else if let Some(header) = header {
        draft.splice(indicator..header.end, head);
        last_line_end = line_end(text, header.end);
        draft.splice(last_line_end..span.end.max(last_line_end), "");
    } else if !gap.is_empty() && new.members().next().is_none() {
        draft.splice(span, head.trim_start_matches(' '));
    } else {
        draft.splice(indicator..span.end, head);
    }
    draft.sealed_splice(last_line_end..last_line_end, tail, seal_after(new, node.style(), column));
}

pub(super) fn edit_members(draft: &mut Draft<'_>, members: &[Member], outcome: &Outcome<'_>, column: usize) {
    add_members(draft, members, outcome, column);
    remove_members(draft, members, outcome, column);
}

/// If no member is kept, the new ones take the place of the first.
fn add_members(draft: &mut Draft<'_>, members: &[Member], outcome: &Outcome<'_>, column: usize) {
    let first_kept = outcome.kept.iter().position(|kept| *kept);
    for (after, added) in &outcome.added {
        let mut written = String::new();
        if after.is_some() {
            new_line(&mut written, column);
        }
        draft.block.members(&mut written, added.iter().copied(), column);
        let seal = added.last().and_then(|(_, last)| seal_after(last, Style::Plain, column));
        match (after, first_kept) {
            (Some(after), _) => {
                let end = end_of_last_line(draft, &members[*after]);
                draft.sealed_splice(end..end, written, seal);
            }
            (None, Some(first)) => {
                new_line(&mut written, column);
                draft.splice(members[first].start..members[first].start, written);
            }
            (None, None) => draft.sealed_splice(members[0].start..end_of_last_line(draft, &members[0]), written, seal),
        }
    }
}

fn remove_members(draft: &mut Draft<'_>, members: &[Member], outcome: &Outcome<'_>, column: usize) {
    let (text, tree) = (draft.text, draft.tree);
    let first_is_replaced = !outcome.kept.contains(&true);
    let mut seal = None;
    // Where the text now continues the line of a `-` whose first member was removed.
    let mut pulled_up = None;
    for (position, member) in members.iter().enumerate().skip(usize::from(first_is_replaced)) {
        if outcome.kept[position] {
            seal = seal_after_node(draft, &tree[member.node], column);
            continue;
        }
        let end = end_of_last_line(draft, member);
        match previous_line_end(text, member.start) {
            Some(start) if pulled_up != Some(member.start) => draft.sealed_splice(start..end, "", seal),
            _ => {
                let next = skip_space(text, end);
                draft.splice(member.start..next, "");
                pulled_up = Some(next);
            }
        }
    }
}

fn end_of_last_line(draft: &Draft<'_>, member: &Member) -> usize {
    line_end(draft.text, draft.tree[member.node].span.end)
}

/// A block scalar that ends the text without a line break would gain one from lines added after it.
pub(super) fn guard_unterminated_scalar(draft: &mut Draft<'_>) {
    let (text, last) = (draft.text, last_leaf(draft.tree, &draft.tree[draft.tree.root]));
    if last.span.end != text.len() {
        return;
    }
    let Some(header) = last.block_header(text) else { return };
    let is_replaced = draft.splices.iter().any(|splice| splice.range.contains(&header.start));
    if !is_replaced && draft.splices.iter().any(|splice| splice.range.start == text.len()) {
        let stripping = text[header.clone()].replace(['+', '-'], "") + "-";
        draft.splice(header, stripping);
    }
}

fn seal_after_node(draft: &Draft<'_>, node: &Node, column: usize) -> Option<Seal> {
    let header = last_leaf(draft.tree, node).block_header(draft.text)?;
    Some(Seal { column, keeps_blank_lines: draft.text[header].contains('+') })
}

fn seal_after(value: &Value, wanted: Style, column: usize) -> Option<Seal> {
    final_block_text(value, wanted).map(|text| Seal { column, keeps_blank_lines: text.ends_with("\n\n") })
}

fn last_leaf<'t>(tree: &'t Tree, mut node: &'t Node) -> &'t Node {
    while let Some(last) = node.members().last() {
        node = &tree[last.node];
    }
    node
}

/// How far the content of a block scalar is indented beyond `parent_column`.
fn content_step(text: &str, header_end: usize, end: usize, parent_column: usize) -> Option<usize> {
    let content = skip_space(text, line_end(text, header_end));
    if content >= end {
        return None;
    }
    column(text, content).checked_sub(parent_column).filter(|step| (1..=9).contains(step))
}
