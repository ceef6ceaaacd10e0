//! Assembles a [`Tree`] from what a parser meets, within the limits on nesting and aliases.

use std::collections::HashMap;
use std::ops::Range;

use super::fault::Fault;
use super::folded::{Excerpt, Unfold};
use super::keep::Keep;
use super::lines::{after_token, is_space, next_token};
use super::same::same;
use super::scalar::{Scalar, spell_key};
use super::tree::{Layout, Member, Node, NodeId, Role, Shape, Tree};
use super::{Dialect, memory, secrecy};
use crate::base::budget::VALUE_BYTES;
use crate::model::value::{MAX_DEPTH, Map, Value};

/// What aliases may add to any document.
const FREE_EXPANSION: usize = 8 << 20;
/// What they may add for each byte of it.
const EXPANSION_PER_BYTE: usize = 800;
/// What they may add at most.
const MAX_EXPANSION: usize = 64 << 20;

/// In a document this long, spare room in its collections costs more than giving it back does.
const WORTH_SHRINKING: usize = 256 << 10;

pub(super) struct Builder<'a> {
    text: &'a str,
    dialect: Dialect,
    nodes: Vec<Node>,
    open: Vec<Open<'a>>,
    anchors: HashMap<Box<str>, Anchored>,
    expansion_left: usize,
    root: Option<NodeId>,
    has_aliases: bool,
    is_json: bool,
    keep: Keep<'a>,
    /// Set if small collections are to be folded.
    unfold: Option<Unfold>,
    /// What follows a block scalar can become part of it, so a collection that ends in one is kept whole.
    is_after_block_scalar: bool,
}

/// The start of a map or a list.
pub(super) struct Opening {
    pub is_map: bool,
    pub layout: Layout,
    pub anchor: Option<Box<str>>,
    pub start: usize,
    /// Where to look for its first member.
    pub body: usize,
}

/// A collection that is still being read.
struct Open<'a> {
    opening: Opening,
    /// What it is expected to read as.
    expected: Option<&'a Value>,
    /// Where the nodes inside it start.
    first_node: NodeId,
    /// The end of what has been read of it.
    cursor: usize,
    members: Vec<Member>,
    entries: Map,
    /// The slots that a merge filled and a written entry may still take.
    merged: Vec<bool>,
    key: Option<Key>,
    size: Size,
}

/// A key that waits for its value.
struct Key {
    /// None for a merge key.
    name: Option<String>,
    span: Range<usize>,
    linked: Option<NodeId>,
}

/// The size of a value with its aliases expanded.
#[derive(Clone, Copy)]
struct Size {
    weight: usize,
    height: usize,
}

enum Anchored {
    /// A collection that starts at this position and has not ended yet.
    Open(usize),
    Done(NodeId, Size),
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a str, dialect: Dialect, is_json: bool, keep: Keep<'a>) -> Self {
        let expansion = text.len().saturating_mul(EXPANSION_PER_BYTE).saturating_add(FREE_EXPANSION);
        Self {
            text,
            dialect,
            nodes: Vec::new(),
            open: Vec::new(),
            anchors: HashMap::new(),
            expansion_left: expansion.min(MAX_EXPANSION),
            root: None,
            has_aliases: false,
            is_json,
            keep,
            // A `%TAG` line changes what the rest of the text means.
            unfold: match keep {
                Keep::Values(unfold) if !text.contains("%TAG") => Some(unfold),
                _ => None,
            },
            is_after_block_scalar: false,
        }
    }

    pub fn finish(self) -> Option<Tree> {
        Some(Tree {
            root: self.root?,
            nodes: self.nodes,
            dialect: self.dialect,
            is_json: self.is_json,
            has_aliases: self.has_aliases,
        })
    }

    pub fn scalar(&mut self, scalar: Scalar, anchor: Option<Box<str>>, span: Range<usize>) -> Result<(), Fault> {
        if self.open.is_empty() && span.is_empty() {
            return Ok(());
        }
        memory::check_room(self.nodes.len(), span.start)?;
        let size = Size { weight: VALUE_BYTES + scalar.text.len(), height: 0 };
        let (dialect, start, shape) = (self.dialect, span.start, Shape::Scalar(scalar.style));
        let fault = |cause| Fault::new(start, cause);
        self.is_after_block_scalar = scalar.style.is_block();
        if !self.expects_key() {
            let value = self.shared(scalar.resolve(dialect).map_err(fault)?.into(), None);
            let id = self.add(Node { value, span, anchor, shape }, size);
            return self.attach(id, size);
        }
        let mut linked = None;
        if anchor.is_some() {
            let value = scalar.clone().resolve(dialect).map_err(fault)?.into();
            linked = Some(self.add(Node { value, span: span.clone(), anchor, shape }, size));
        }
        let name = if scalar.is_merge_key() { None } else { Some(scalar.into_key(dialect).map_err(fault)?) };
        self.set_key(Key { name, span, linked }, size);
        Ok(())
    }

    pub fn alias(&mut self, name: &str, span: Range<usize>) -> Result<(), Fault> {
        let (target, size) = match self.anchors.get(name) {
            Some(Anchored::Done(target, size)) => (*target, *size),
            Some(Anchored::Open(_)) => return Err(Fault::new(span.start, "an alias lies inside the value it names")),
            None => {
                return Err(Fault::new(span.start, "an alias names no anchor before it in this document")
                    .hint("put text that starts with `*` in quotes"));
            }
        };
        self.check_depth(size.height, span.start)?;
        self.expansion_left = self.expansion_left.checked_sub(size.weight).ok_or_else(|| {
            Fault::new(span.start, "aliases make this document too large")
                .hint("they may add 8 MiB plus 800 times its size, and 64 MiB at most, at 64 bytes a value")
        })?;
        self.has_aliases = true;
        let value = self.nodes[target].value.clone();
        let id = self.add(Node { value, span: span.clone(), anchor: None, shape: Shape::Alias(target) }, size);
        if !self.expects_key() {
            return self.attach(id, size);
        }
        let name = spell_key(self.nodes[id].value.data()).map_err(|cause| Fault::new(span.start, cause))?;
        self.set_key(Key { name: Some(name), span, linked: Some(id) }, size);
        Ok(())
    }

    pub fn open(&mut self, opening: Opening) -> Result<(), Fault> {
        if self.expects_key() {
            return Err(Fault::new(opening.start, "a map or a list cannot be a key").hint_from_line(self.text));
        }
        self.check_depth(1, opening.start)?;
        memory::check_room(self.nodes.len(), opening.start)?;
        if let Some(anchor) = &opening.anchor {
            self.anchors.insert(anchor.clone(), Anchored::Open(opening.start));
        }
        self.open.push(Open {
            expected: self.expected_next().filter(|expected| self.keep.looks_into(expected)),
            first_node: self.nodes.len(),
            cursor: opening.body,
            opening,
            members: Vec::new(),
            entries: Map::new(),
            merged: Vec::new(),
            key: None,
            size: Size { weight: VALUE_BYTES, height: 1 },
        });
        Ok(())
    }

    /// Ends the innermost collection. `bracket_end` counts only if it has brackets.
    pub fn close(&mut self, bracket_end: usize) -> Result<(), Fault> {
        let Some(Open { opening, first_node, cursor, mut members, mut entries, size, .. }) = self.open.pop() else {
            return Ok(());
        };
        if self.text.len() >= WORTH_SHRINKING {
            members.shrink_to_fit();
            entries.shrink_to_fit();
        }
        let Opening { is_map, layout, anchor, start, .. } = opening;
        let value = if is_map {
            Value::from(entries)
        } else {
            Value::from(members.iter().map(|member| self.nodes[member.node].value.clone()).collect::<Vec<_>>())
        };
        let span = start..if layout == Layout::Flow { bracket_end } else { cursor };
        let stands_alone = !self.open.is_empty() && self.anchors.is_empty() && !self.is_after_block_scalar;
        let is_worth_a_look = stands_alone && !matches!(self.keep, Keep::Places);
        let excerpt = is_worth_a_look.then(|| Excerpt::of(self.text, &span, layout, self.is_json)).flatten();
        let value = match excerpt.zip(self.unfold) {
            Some((excerpt, unfold)) => excerpt.fold(unfold),
            None => self.shared(value, excerpt),
        };
        if self.forgets_nodes() || stands_alone && self.keep.prunes(&value, start) {
            self.nodes.truncate(first_node);
            members = Vec::new();
        }
        // A node inside may have taken the name over.
        let anchor = anchor.filter(|name| matches!(self.anchors.get(name), Some(Anchored::Open(at)) if *at == start));
        let id = self.add(Node { value, span, anchor, shape: Shape::Collection(layout, members) }, size);
        self.attach(id, size)
    }

    /// Whether a node is dropped once its value is in its collection. After an anchor, an alias may ask for it.
    fn forgets_nodes(&self) -> bool {
        !self.keep.has_places() && self.anchors.is_empty()
    }

    /// `value`, or in its place the one that is expected next, if they read alike.
    fn shared(&self, value: Value, excerpt: Option<Excerpt<'_>>) -> Value {
        let reads_alike =
            |expected: &&Value| excerpt.is_some_and(|text| text.is_text_of(expected)) || same(&value, expected);
        self.expected_next().filter(|_| self.anchors.is_empty()).filter(reads_alike).cloned().unwrap_or(value)
    }

    /// What the next member of the innermost collection, or the root, is expected to read as.
    fn expected_next(&self) -> Option<&'a Value> {
        let Some(open) = self.open.last() else { return self.keep.expected() };
        let holder = open.expected?;
        match &open.key {
            Some(key) => holder.get(key.name.as_ref()?),
            None => holder.as_list()?.get(open.members.len()),
        }
    }

    fn expects_key(&self) -> bool {
        self.open.last().is_some_and(|open| open.opening.is_map && open.key.is_none())
    }

    fn check_depth(&self, height: usize, position: usize) -> Result<(), Fault> {
        if self.open.len() + height > MAX_DEPTH {
            let deep = Fault::new(position, format!("maps and lists are nested more than {MAX_DEPTH} deep"));
            return Err(deep.hint("look for brackets that are not closed, or keep such data as text"));
        }
        Ok(())
    }

    fn add(&mut self, node: Node, size: Size) -> NodeId {
        let id = self.nodes.len();
        if let Some(anchor) = &node.anchor {
            self.anchors.insert(anchor.clone(), Anchored::Done(id, size));
        }
        self.nodes.push(node);
        id
    }

    fn set_key(&mut self, key: Key, size: Size) {
        if let Some(open) = self.open.last_mut() {
            open.size.weight += size.weight;
            open.key = Some(key);
        }
    }

    /// Makes a finished node the next member of the innermost collection, or the root.
    fn attach(&mut self, id: NodeId, size: Size) -> Result<(), Fault> {
        let (text, forgets_nodes) = (self.text, self.forgets_nodes());
        let Some((open, outer)) = self.open.split_last_mut() else {
            return match self.root.replace(id) {
                Some(_) => Err(Fault::second_document(self.nodes[id].span.start)),
                None => Ok(()),
            };
        };
        let in_block = open.opening.layout == Layout::Block;
        let after_comma = if in_block { None } else { after_token(text, open.cursor, ',') };
        let start = next_token(text, after_comma.unwrap_or(open.cursor));
        let mut member =
            Member { role: Role::Item, start, key_end: start, linked_key: None, indicator: None, node: id };
        match open.key.take() {
            None if in_block => member.indicator = after_token(text, start, '-'),
            None => {}
            Some(Key { name, span, linked }) => {
                (member.key_end, member.linked_key) = (span.end, linked);
                // After a `? key` that has no value, the next key may start with a `:`.
                let stands_alone = |end: &usize| !in_block || text[*end..].chars().next().is_none_or(is_space);
                member.indicator = after_token(text, span.end, ':').filter(stands_alone);
                member.role = match name {
                    None => open.merge(&self.nodes[id], self.dialect)?,
                    Some(name) if self.dialect == Dialect::Pulumi && open.has_written(&name) => {
                        return Err(duplicate(&name, span.start, outer));
                    }
                    Some(name) => open.insert(name, self.nodes[id].value.clone()),
                };
            }
        }
        let span = &mut self.nodes[id].span;
        if span.start >= span.end {
            let position = member.indicator.unwrap_or(member.key_end);
            *span = position..position;
        }
        open.cursor = span.end;
        open.size.weight += size.weight;
        open.size.height = open.size.height.max(size.height + 1);
        if forgets_nodes && open.opening.is_map {
            self.nodes.truncate(id);
        } else {
            open.members.push(member);
        }
        Ok(())
    }
}

impl Open<'_> {
    fn has_written(&self, name: &str) -> bool {
        self.entries.get_index_of(name).is_some_and(|slot| self.merged.get(slot) != Some(&true))
    }

    fn insert(&mut self, name: String, value: Value) -> Role {
        let (slot, _) = self.entries.insert_full(name, value);
        if let Some(merged) = self.merged.get_mut(slot) {
            *merged = false;
        }
        Role::Entry(slot)
    }

    fn merge(&mut self, node: &Node, dialect: Dialect) -> Result<Role, Fault> {
        let sources = match (&node.shape, node.value.as_list()) {
            (Shape::Collection(..), Some(items)) => items,
            _ => std::slice::from_ref(&node.value),
        };
        let mut brought = Map::new();
        for source in sources {
            let entries = source.as_map().ok_or_else(|| {
                Fault::new(node.span.start, "the merge key `<<` takes a map or a list of maps")
                    .hint("write `\"<<\"` for an ordinary key")
            })?;
            for (key, value) in entries {
                brought.entry(key.clone()).or_insert_with(|| value.clone());
            }
        }
        if dialect == Dialect::Pulumi {
            brought.retain(|key, _| !self.entries.contains_key(key));
        }
        self.merged.resize(self.entries.len(), false);
        self.entries.extend(brought);
        self.merged.resize(self.entries.len(), true);
        Ok(Role::Merge)
    }
}

fn duplicate(name: &str, position: usize, outer: &[Open<'_>]) -> Fault {
    let in_secret = outer.iter().filter_map(|open| open.key.as_ref()?.name.as_deref()).any(secrecy::looks_secret);
    let key = if in_secret { "a key".to_owned() } else { format!("the key `{name}`") };
    Fault::new(position, format!("{key} appears twice in one map")).hint("remove one of them, or combine their values")
}
