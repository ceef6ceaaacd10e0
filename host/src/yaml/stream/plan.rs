//! Decides which nodes stay, go or change, and follows what that does to aliases and merges.

use std::collections::HashMap;
use std::ops::Range;

use super::align::align;
use super::block::{self, BlockPlace, block_column};
use super::check::same;
use super::flow;
use super::splice::{Seal, Splice};
use crate::model::value::{Data, Map, Value};
use crate::yaml::lines::indentation;
use crate::yaml::tree::{Layout, Member, Node, NodeId, Role, Shape, Style, Tree};
use crate::yaml::writer::{BlockWriter, FlowWriter, Holder, NewMember};

/// The splices that turn a document into one that should read as a new value.
pub(super) struct Plan<'a> {
    pub text: &'a str,
    pub tree: &'a Tree,
    pub block: BlockWriter,
    pub flow: FlowWriter<'a>,
    pub splices: Vec<Splice>,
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

/// What happens to the members of one collection.
pub(super) struct Outcome<'v> {
    pub kept: Vec<bool>,
    /// New members, in runs that follow the kept member at a position, or else precede all kept ones.
    pub added: Vec<(Option<usize>, Vec<NewMember<'v>>)>,
}

impl<'a> Plan<'a> {
    pub fn new(text: &'a str, tree: &'a Tree, new: &Value, depth_limit: usize) -> Self {
        let (block, flow) = (block::writer_like(text, tree), flow::writer_like(text, tree));
        let mut plan =
            Self { text, tree, block, flow, splices: Vec::new(), deepest: 0, depth_limit, anchors: HashMap::new() };
        plan.visit(tree.root, new, Place::Root, 0);
        plan.guard_unterminated_block_scalar();
        plan
    }

    pub fn splice(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.sealed_splice(range, text, None);
    }

    pub fn sealed_splice(&mut self, range: Range<usize>, text: impl Into<String>, seal: Option<Seal>) {
        self.splices.push(Splice { range, text: text.into(), seal });
    }

    /// Makes a node read as `new`. Nodes are visited in the order of the text, so anchors come first.
    fn visit(&mut self, id: NodeId, new: &Value, place: Place, depth: usize) {
        let node = &self.tree[id];
        if node.value.is(new) && !self.tree.has_aliases {
            return;
        }
        let stays = match &node.shape {
            Shape::Scalar(_) => same(&node.value, new),
            Shape::Alias(target) => self.anchors.get(target).is_some_and(|value| same(value, new)),
            Shape::Collection(layout, _) if *layout == Layout::Pair || depth >= self.depth_limit => {
                same(&node.value, new) && !self.holds_alias(node)
            }
            Shape::Collection(..) => self.edit(node, new, depth),
        };
        let keeps_anchor = stays || new.members().next().is_none();
        if !stays {
            self.deepest = self.deepest.max(depth);
            let anchor = node.anchor.as_deref().filter(|_| keeps_anchor);
            match place {
                Place::Root => self.replace_root(node, new),
                Place::Block(place) => self.replace_in_block(node, new, anchor, place),
                Place::Flow(start) => self.replace_in_flow(node, new, anchor, indentation(self.text, start)),
            }
        }
        if node.anchor.is_some() && keeps_anchor {
            self.anchors.insert(id, new.clone());
        }
    }

    /// Edits a collection member by member. Returns false, having done nothing, if it must be replaced.
    fn edit(&mut self, node: &Node, new: &Value, depth: usize) -> bool {
        let members = node.members();
        let column = block_column(self.text, node);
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
            Some(column) if keeps_any || !outcome.added.is_empty() => self.edit_block(members, &outcome, column),
            None if keeps_any => self.edit_flow(members, &outcome),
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
        let mut keep = |member: &Member| match node.entry(member) {
            None => self.keep_merge(member, news, &mut given, column, depth),
            Some((key, winner)) => {
                let Some((slot, _, new)) = news.get_full(key) else { return false };
                let own = &self.tree[member.node].value;
                let wanted = if own.is(winner) { new } else { own };
                if member.indicator.is_none() && !same(own, wanted) || !self.keep_key(member) {
                    return false;
                }
                self.visit(member.node, wanted, place_of(member, column), depth);
                given[slot] = own.is(winner) || same(own, new);
                true
            }
        };
        let mut outcome = Outcome { kept: node.members().iter().map(&mut keep).collect(), added: Vec::new() };
        let missing = news.iter().zip(given).filter(|(_, given)| !given);
        let last = outcome.kept.iter().rposition(|kept| *kept);
        outcome.add(last, missing.map(|((key, value), _)| (Some(key.as_str()), value)));
        outcome
    }

    /// Whether a key still reads as it did, which an alias may not.
    fn keep_key(&mut self, member: &Member) -> bool {
        let Some(id) = member.linked_key else { return true };
        let key = &self.tree[id];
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
        let tree = self.tree;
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
            Some(_) => (value.members(), block_column(self.text, value)),
            None => (std::slice::from_ref(member), column),
        };
        for holder in holders.iter().filter(|holder| !matches!(tree[holder.node].shape, Shape::Alias(_))) {
            self.visit(holder.node, &tree[holder.node].value, place_of(holder, column), depth);
        }
        true
    }

    fn holds_alias(&self, node: &Node) -> bool {
        let in_member = |member: &Member| member.linked_key.is_some() || self.holds_alias(&self.tree[member.node]);
        self.tree.has_aliases && (matches!(node.shape, Shape::Alias(_)) || node.members().iter().any(in_member))
    }
}

impl<'v> Outcome<'v> {
    fn add(&mut self, after: Option<usize>, members: impl Iterator<Item = NewMember<'v>>) {
        let members: Vec<_> = members.collect();
        if !members.is_empty() {
            self.added.push((after, members));
        }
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

/// The style in which text that takes the place of `node` is best written.
pub(super) fn style_of(node: &Node) -> Style {
    match node.shape {
        Shape::Scalar(style) => style,
        _ => Style::Plain,
    }
}
