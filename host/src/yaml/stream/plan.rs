//! Decides which nodes stay, go or change, and follows what that does to aliases and merges.

use std::collections::HashMap;

use super::align::align;
use super::block::{self, BlockPlace, block_column};
use super::draft::{Draft, Outcome};
use super::flow;
use crate::model::value::{Data, Map, Value};
use crate::yaml::lines::indentation;
use crate::yaml::same::same;
use crate::yaml::tree::{Layout, Member, Node, NodeId, Role, Shape, Tree};
use crate::yaml::writer::Holder;

/// The splices that turn a document into one that should read as a new value.
pub(super) struct Plan<'a> {
    pub draft: Draft<'a>,
    /// The depth of the deepest node that is replaced, added or removed. A lower limit gives a coarser plan.
    pub deepest: usize,
    /// Changed nodes at this depth are written anew instead of being edited.
    depth_limit: usize,
    /// What the anchors that are still there now stand for.
    anchors: HashMap<NodeId, Value>,
}

/// Where a node stands.
#[derive(Clone, Copy)]
enum Place {
    Root,
    Block(BlockPlace),
    /// Between brackets, in a member that starts here.
    Flow(usize),
}

impl<'a> Plan<'a> {
    pub fn new(text: &'a str, tree: &'a Tree, new: &Value, depth_limit: usize) -> Self {
        let (block, flow) = (block::writer_like(text, tree), flow::writer_like(text, tree));
        let draft = Draft { text, tree, block, flow, splices: Vec::new() };
        let mut plan = Self { draft, deepest: 0, depth_limit, anchors: HashMap::new() };
        plan.visit(tree.root, new, Place::Root, 0);
        block::guard_unterminated_scalar(&mut plan.draft);
        plan
    }

    /// Makes a node read as `new`. Nodes are visited in the order of the text, so anchors come first.
    fn visit(&mut self, id: NodeId, new: &Value, place: Place, depth: usize) {
        let node = &self.draft.tree[id];
        if node.value.is(new) && !self.draft.tree.has_aliases {
            return;
        }
        let stays = match &node.shape {
            Shape::Scalar(_) => same(&node.value, new),
            Shape::Alias(target) => self.anchors.get(target).is_some_and(|value| same(value, new)),
            Shape::Collection(layout, _)
                if *layout == Layout::Pair || depth >= self.depth_limit || node.is_pruned() =>
            {
                same(&node.value, new) && !self.holds_alias(node)
            }
            Shape::Collection(..) => self.edit(node, new, depth),
        };
        let keeps_anchor = stays || new.members().next().is_none();
        if !stays {
            self.deepest = self.deepest.max(depth);
            let anchor = if keeps_anchor { node.anchor.as_deref() } else { None };
            self.replace(node, new, anchor, place);
        }
        if node.anchor.is_some() && keeps_anchor {
            self.anchors.insert(id, new.clone());
        }
    }

    fn replace(&mut self, node: &Node, new: &Value, anchor: Option<&str>, place: Place) {
        let draft = &mut self.draft;
        match place {
            Place::Root if matches!(node.shape, Shape::Collection(Layout::Flow, _)) => {
                flow::replace_root(draft, node, new)
            }
            Place::Root => block::replace_root(draft, node, new),
            Place::Block(place) => block::replace(draft, node, new, anchor, place),
            Place::Flow(start) => flow::replace(draft, node, new, anchor, indentation(draft.text, start)),
        }
    }

    /// Edits a collection member by member. Returns false, having done nothing, if it must be replaced.
    fn edit(&mut self, node: &Node, new: &Value, depth: usize) -> bool {
        let members = node.members();
        let column = block_column(self.draft.text, node);
        let outcome = match (node.value.data(), new.data()) {
            (Data::Map(_), Data::Map(news)) => self.edit_map(node, news, column, depth + 1),
            (Data::List(olds), Data::List(news)) => self.edit_list(members, olds, news, column, depth + 1),
            _ => return false,
        };
        if outcome.added.is_empty() && !outcome.kept.contains(&false) {
            return true;
        }
        let keeps_any = outcome.kept.contains(&true);
        match column {
            Some(column) if keeps_any || !outcome.added.is_empty() => {
                block::edit_members(&mut self.draft, members, &outcome, column)
            }
            None if keeps_any => flow::edit_members(&mut self.draft, members, &outcome),
            _ => return false,
        }
        self.deepest = self.deepest.max(depth + 1);
        true
    }

    fn edit_list<'v>(
        &mut self,
        members: &[Member],
        olds: &[Value],
        news: &'v [Value],
        column: Option<usize>,
        depth: usize,
    ) -> Outcome<'v> {
        let mut outcome = Outcome { kept: vec![false; members.len()], added: Vec::new() };
        let (mut previous, mut next) = (None, 0);
        for (old, new) in align(olds, news) {
            outcome.add(previous, news[next..new].iter().map(|item| (None, item)));
            outcome.kept[old] = true;
            self.visit(members[old].node, &news[new], place_of(&members[old], column), depth);
            (previous, next) = (Some(old), new + 1);
        }
        outcome.add(previous, news[next..].iter().map(|item| (None, item)));
        outcome
    }

    fn edit_map<'v>(&mut self, node: &Node, news: &'v Map, column: Option<usize>, depth: usize) -> Outcome<'v> {
        // Whether the members kept so far give each entry of `news` its value.
        let mut given = vec![false; news.len()];
        let mut outcome = Outcome { kept: Vec::with_capacity(node.members().len()), added: Vec::new() };
        for member in node.members() {
            outcome.kept.push(match node.entry(member) {
                Some(entry) => self.keep_entry(member, entry, news, &mut given, column, depth),
                None => self.keep_merge(member, news, &mut given, column, depth),
            });
        }
        let missing = news.iter().zip(given).filter(|(_, given)| !given);
        let last = outcome.kept.iter().rposition(|kept| *kept);
        outcome.add(last, missing.map(|((key, value), _)| (Some(key.as_str()), value)));
        outcome
    }

    /// An entry stays if its key is still wanted. Of several with one key, only the `winner` takes the new value.
    fn keep_entry(
        &mut self,
        member: &Member,
        (key, winner): (&String, &Value),
        news: &Map,
        given: &mut [bool],
        column: Option<usize>,
        depth: usize,
    ) -> bool {
        let Some((slot, _, new)) = news.get_full(key) else { return false };
        let own = &self.draft.tree[member.node].value;
        let wanted = if own.is(winner) { new } else { own };
        // A key without a `:` has no place for another value.
        if member.indicator.is_none() && !same(own, wanted) {
            return false;
        }
        if !self.keep_key(member) {
            return false;
        }
        self.visit(member.node, wanted, place_of(member, column), depth);
        given[slot] = own.is(winner) || same(own, new);
        true
    }

    /// Whether a key still reads as it did, which an alias may not.
    fn keep_key(&mut self, member: &Member) -> bool {
        let Some(id) = member.linked_key else { return true };
        let key = &self.draft.tree[id];
        if let Shape::Alias(target) = &key.shape {
            return self.anchors.get(target).is_some_and(|value| same(value, &key.value));
        }
        self.anchors.insert(id, key.value.clone());
        true
    }

    /// A merge stays unless it would bring in a key that is not wanted. Entries after it can override the rest.
    fn keep_merge(
        &mut self,
        member: &Member,
        news: &Map,
        given: &mut [bool],
        column: Option<usize>,
        depth: usize,
    ) -> bool {
        let tree = self.draft.tree;
        let mut brought = Vec::new();
        for source in tree.merged(member.node).into_iter().rev() {
            let value = match &tree[source].shape {
                Shape::Alias(target) => self.anchors.get(target),
                _ => Some(&tree[source].value),
            };
            let Some(entries) = value.and_then(Value::as_map) else { return false };
            for (key, value) in entries {
                let Some((slot, _, new)) = news.get_full(key) else { return false };
                brought.push((slot, same(value, new)));
            }
        }
        for (slot, is_right) in brought {
            given[slot] = is_right;
        }
        // A map written in place may hold anchors and aliases of its own.
        let value = &tree[member.node];
        let (holders, column) = match value.value.as_list() {
            Some(_) => (value.members(), block_column(self.draft.text, value)),
            None => (std::slice::from_ref(member), column),
        };
        for holder in holders.iter().filter(|holder| !matches!(tree[holder.node].shape, Shape::Alias(_))) {
            self.visit(holder.node, &tree[holder.node].value, place_of(holder, column), depth);
        }
        true
    }

    fn holds_alias(&self, node: &Node) -> bool {
        let in_member =
            |member: &Member| member.linked_key.is_some() || self.holds_alias(&self.draft.tree[member.node]);
        self.draft.tree.has_aliases && (matches!(node.shape, Shape::Alias(_)) || node.members().iter().any(in_member))
    }
}

/// `column` is that of the member's collection, if that is in block layout.
fn place_of(member: &Member, column: Option<usize>) -> Place {
    let holder = if member.role == Role::Item { Holder::Dash } else { Holder::Key };
    match column.zip(member.indicator) {
        Some((column, indicator)) => Place::Block(BlockPlace { holder, column, indicator }),
        None => Place::Flow(member.start),
    }
}
