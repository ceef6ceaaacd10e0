//! Splices in block layout.
//!
//! Lines are added and removed together with the break before them, so that the last line of a
//! document is no special case.

use super::plan::{Outcome, Plan, style_of};
use super::splice::Seal;
use crate::model::value::Value;
use crate::yaml::lines::{BLANKS, column, is_break, line_end, line_start, previous_line_end, skip_space};
use crate::yaml::tree::{Layout, Member, Node, Role, Shape, Style, Tree};
use crate::yaml::writer::{BlockWriter, Holder, NewMember, final_block_text, new_line};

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
    node.members().first().filter(|_| node.is_block_collection()).map(|first| column(text, first.start))
}

/// A writer that indents maps and lists as the document first does.
pub(super) fn writer_like(text: &str, tree: &Tree) -> BlockWriter {
    let first_step = |of_list: bool| {
        tree.nodes.iter().flat_map(Node::members).find_map(|member| {
            let node = &tree[member.node];
            let counts = member.role != Role::Item && node.value.as_list().is_some() == of_list;
            block_column(text, Some(node).filter(|_| counts)?)?.checked_sub(column(text, member.start))
        })
    };
    let step = first_step(false).unwrap_or(BlockWriter::default().step).clamp(1, 9);
    BlockWriter { step, list_step: first_step(true).unwrap_or(step) }
}

impl Plan<'_> {
    pub fn replace_root(&mut self, node: &Node, new: &Value) {
        let (text, mut span) = (self.text, node.span.clone());
        let mut written = String::new();
        if matches!(node.shape, Shape::Collection(Layout::Flow, _)) {
            self.flow.value(&mut written, new, Some(""), Style::Plain);
            return self.splice(span, written);
        }
        let start = line_start(text, span.start);
        if text[start..span.start].trim_matches(BLANKS).is_empty() {
            span.start = start;
        } else {
            written.push('\n');
        }
        self.block.document(&mut written, new);
        let seal = new.members().last().and_then(|last| seal_after(last, Style::Plain, 0));
        self.sealed_splice(span.start..line_end(text, span.end), written, seal);
    }

    /// The first line of the new value goes after the indicator, and the rest after that line's comment.
    pub fn replace_in_block(&mut self, node: &Node, new: &Value, anchor: Option<&str>, place: BlockPlace) {
        let (text, span) = (self.text, node.span.clone());
        let BlockPlace { holder, column, indicator } = place;
        let header = node.block_header(text);
        let mut writer = self.block;
        if let Some(step) = header.as_ref().and_then(|header| content_step(text, header.end, span.end, column)) {
            writer.step = if new.as_text().is_some() { step } else { writer.step };
        }
        let mut written = anchor.map(|anchor| format!(" &{anchor}")).unwrap_or_default();
        writer.value(&mut written, new, holder, column, style_of(node));
        let (head, tail) = written.split_at(written.find('\n').unwrap_or(written.len()));
        let gap = text.get(indicator..span.start).unwrap_or_default();
        let mut last_line_end = line_end(text, span.end);
        if let Some(start) = previous_line_end(text, span.start).filter(|_| gap.contains(is_break)) {
            self.splice(indicator..indicator, head);
            self.splice(start..last_line_end, "");
            last_line_end = line_end(text, indicator);
        } else if let Some(header) = header {
            self.splice(indicator..header.end, head);
            last_line_end = line_end(text, header.end);
            self.splice(last_line_end..span.end.max(last_line_end), "");
        } else if !gap.is_empty() && new.members().next().is_none() {
            self.splice(span, head.trim_start_matches(' '));
        } else {
            self.splice(indicator..span.end, head);
        }
        self.sealed_splice(last_line_end..last_line_end, tail, seal_after(new, style_of(node), column));
    }

    pub fn edit_block(&mut self, members: &[Member], outcome: &Outcome<'_>, column: usize) {
        let (text, tree) = (self.text, self.tree);
        let end_of = |member: &Member| line_end(text, tree[member.node].span.end);
        let first_kept = outcome.kept.iter().position(|kept| *kept);
        for (after, added) in &outcome.added {
            let mut written = String::new();
            if after.is_some() {
                new_line(&mut written, column);
            }
            self.block.members(&mut written, added.iter().copied(), column);
            let seal = added.last().and_then(|(_, last): &NewMember<'_>| seal_after(last, Style::Plain, column));
            match (after, first_kept) {
                (Some(after), _) => {
                    self.sealed_splice(end_of(&members[*after])..end_of(&members[*after]), written, seal)
                }
                (None, Some(first)) => {
                    new_line(&mut written, column);
                    self.splice(members[first].start..members[first].start, written);
                }
                (None, None) => self.sealed_splice(members[0].start..end_of(&members[0]), written, seal),
            }
        }
        let mut seal = None;
        // Where the text now continues the line of a `-` whose first member was removed.
        let mut pulled_up = None;
        for (position, member) in members.iter().enumerate().skip(usize::from(first_kept.is_none())) {
            if outcome.kept[position] {
                seal = self.seal_after_node(&tree[member.node], column);
                continue;
            }
            match previous_line_end(text, member.start).filter(|_| pulled_up != Some(member.start)) {
                Some(start) => self.sealed_splice(start..end_of(member), "", seal),
                None => {
                    let next = skip_space(text, end_of(member));
                    self.splice(member.start..next, "");
                    pulled_up = Some(next);
                }
            }
        }
    }

    /// A block scalar that ends the text without a line break would gain one from lines added after it.
    pub fn guard_unterminated_block_scalar(&mut self) {
        let (text, last) = (self.text, last_leaf(self.tree, &self.tree[self.tree.root]));
        let Some(header) = last.block_header(text).filter(|_| last.span.end == text.len()) else { return };
        let is_replaced = self.splices.iter().any(|splice| splice.range.contains(&header.start));
        if !is_replaced && self.splices.iter().any(|splice| splice.range.start == text.len()) {
            let stripping = text[header.clone()].replace(['+', '-'], "") + "-";
            self.splice(header, stripping);
        }
    }

    fn seal_after_node(&self, node: &Node, column: usize) -> Option<Seal> {
        let header = last_leaf(self.tree, node).block_header(self.text)?;
        Some(Seal { column, keeps_blank_lines: self.text[header].contains('+') })
    }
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
    let content = Some(skip_space(text, line_end(text, header_end))).filter(|content| *content < end)?;
    column(text, content).checked_sub(parent_column).filter(|step| (1..=9).contains(step))
}
