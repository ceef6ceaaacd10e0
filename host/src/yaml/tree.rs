//! One document's values, with the place of each in the text.

use std::ops::{Index, Range};

use super::{Dialect, lines};
use crate::model::value::{Segment, Value};

/// A position in [`Tree::nodes`].
pub(crate) type NodeId = usize;

/// A parsed document. Positions are byte offsets into the text it was parsed from.
pub(crate) struct Tree {
    /// Every node, each after those inside it.
    pub nodes: Vec<Node>,
    pub root: NodeId,
    pub dialect: Dialect,
    pub is_json: bool,
    pub has_aliases: bool,
}

/// A value as it is written.
pub(crate) struct Node {
    pub value: Value,
    /// From its anchor or tag to its last character. An omitted value lies right after its `:` or `-`.
    pub span: Range<usize>,
    pub anchor: Option<Box<str>>,
    pub shape: Shape,
}

pub(crate) enum Shape {
    Scalar(Style),
    Alias(NodeId),
    Collection(Layout, Vec<Member>),
}

/// How a scalar is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
}

/// How a map or a list is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Block,
    Flow,
    /// A map of one entry without braces, as in `[a: b]`.
    Pair,
}

/// An entry of a map or an item of a list.
pub(crate) struct Member {
    pub role: Role,
    /// Where its key, its `?` or its `-` starts.
    pub start: usize,
    /// Where its key ends.
    pub key_end: usize,
    /// Its key, if that is an alias or has an anchor.
    pub linked_key: Option<NodeId>,
    /// The position after its `:` or `-`, if it has one.
    pub indicator: Option<usize>,
    pub node: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Item,
    /// Holds the position of its key in the map's value. Duplicates share one.
    Entry(usize),
    Merge,
}

impl Style {
    pub fn is_block(self) -> bool {
        matches!(self, Self::Literal | Self::Folded)
    }
}

impl Node {
    /// What is written inside it, which is nothing for an alias.
    pub fn members(&self) -> &[Member] {
        match &self.shape {
            Shape::Collection(_, members) => members,
            _ => &[],
        }
    }

    /// The key and the winning value of one of its members, if that is an ordinary entry.
    pub fn entry(&self, member: &Member) -> Option<(&String, &Value)> {
        let Role::Entry(slot) = member.role else { return None };
        self.value.as_map()?.get_index(slot)
    }

    /// The style in which text that takes its place is best written.
    pub fn style(&self) -> Style {
        match self.shape {
            Shape::Scalar(style) => style,
            _ => Style::Plain,
        }
    }

    /// Whether the places of what is inside it were dropped, since no edit reached it.
    pub fn is_pruned(&self) -> bool {
        matches!(&self.shape, Shape::Collection(_, members) if members.is_empty())
            && self.value.members().next().is_some()
    }

    pub fn is_block_collection(&self) -> bool {
        matches!(self.shape, Shape::Collection(Layout::Block, _))
    }

    /// Where the `|` or `>` is, if this is a block scalar.
    pub fn block_header(&self, text: &str) -> Option<Range<usize>> {
        let Shape::Scalar(Style::Literal | Style::Folded) = self.shape else { return None };
        lines::block_header(text, self.span.start)
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Tree {
    pub fn value(&self) -> &Value {
        &self[self.root].value
    }

    /// The node that an alias stands for, or else the node itself.
    pub fn resolve(&self, id: NodeId) -> &Node {
        match self[id].shape {
            Shape::Alias(target) => &self[target],
            _ => &self[id],
        }
    }

    /// The nodes that the value of a merge key names: itself, or its items.
    pub fn merged(&self, id: NodeId) -> Vec<NodeId> {
        match self[id].value.as_list() {
            Some(_) => self[id].members().iter().map(|member| member.node).collect(),
            None => vec![id],
        }
    }

    /// The last member on the way to `path` that exists, and whether that is the whole way.
    pub fn find(&self, path: &[Segment]) -> (Option<&Member>, bool) {
        let mut found: Option<&Member> = None;
        for segment in path {
            match self.member(found.map_or(self.root, |member| member.node), segment) {
                Some(member) => found = Some(member),
                None => return (found, false),
            }
        }
        (found, true)
    }

    fn member(&self, id: NodeId, segment: &Segment) -> Option<&Member> {
        let node = self.resolve(id);
        let wanted = node.value.member(segment)?;
        let key = match segment {
            Segment::Index(index) => return node.members().get(*index),
            Segment::Key(key) => key,
        };
        let slot = node.value.as_map()?.get_index_of(key)?;
        node.members().iter().rev().find_map(|member| match member.role {
            Role::Merge => {
                let gives = |source: &NodeId| self[*source].value.get(key).is_some_and(|value| value.is(wanted));
                self.member(self.merged(member.node).into_iter().find(gives)?, segment)
            }
            role => (role == Role::Entry(slot) && self[member.node].value.is(wanted)).then_some(member),
        })
    }
}
