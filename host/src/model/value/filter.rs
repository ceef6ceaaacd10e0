//! Which items of a list a filter such as `[name=web]` chooses, without going through a long list for each text.

use std::sync::Arc;

use super::item_index::{ItemIndex, ItemIndexes, WORTH_INDEXING};
use super::merge_key::{Identity, MergeKey};
use super::{Marks, Segment, Value};

/// An index costs about as much memory as its list, and a pack can filter by any number of fields.
const MAX_FIELDS: usize = 4;

/// What a filter makes of a list.
#[derive(Default)]
pub(super) struct Chosen {
    /// The positions of the items whose field reads as the text.
    pub certain: Vec<usize>,
    /// The positions of those whose field is unknown.
    pub undecided: Vec<usize>,
    /// The marks of the field in every item.
    pub consulted: Marks,
}

/// Indexes a long list once it is filtered by the same field a second time.
#[derive(Default)]
pub(super) struct Filter {
    /// By the field, or by none for the list's merge key.
    pub indexes: ItemIndexes<Option<String>, Fact>,
}

/// Something that holds of the field in one item. The marks sort last.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fact {
    ReadsAs(Arc<str>),
    IsUnknown,
    IsSecret,
    DependsOn(Arc<str>),
}

impl Filter {
    /// Those of `items`, which lie at `list`, whose `field` reads as `text`.
    pub(super) fn choose(&mut self, list: &[Segment], items: &[Value], field: &str, text: &str) -> Chosen {
        let path = [field.into()];
        if items.len() >= WORTH_INDEXING {
            let indexes = self.indexes.of(list);
            if let Some(index) = indexes.get_mut(&Some(field.to_owned())) {
                index.update(items, |item| facts(item, &path));
                return look_up(index, text);
            }
            if indexes.len() < MAX_FIELDS {
                indexes.insert(Some(field.to_owned()), ItemIndex::default());
            }
        }
        go_through(items, &path, text)
    }

    /// Those of `items`, which lie at `list`, whose merge key has the [`Identity`] `text`.
    pub(super) fn choose_by_key(&mut self, list: &[Segment], items: &[Value], key: MergeKey, text: &str) -> Chosen {
        let mut passing = ItemIndex::default();
        let is_long = items.len() >= WORTH_INDEXING;
        let index = if is_long { self.indexes.of(list).entry(None).or_default() } else { &mut passing };
        index.update(items, |item| facts_of_key(item, key));
        look_up(index, text)
    }
}

fn facts_of_key(item: &Value, key: MergeKey) -> Vec<Fact> {
    let (identity, marks) = key.identify(item);
    let mut facts = facts_of_marks(marks);
    match identity {
        Identity::Known(text) => facts.push(Fact::ReadsAs(text.into())),
        Identity::Unknown => facts.push(Fact::IsUnknown),
        Identity::Missing => {}
    }
    facts
}

fn facts_of_marks(Marks { secret, dependencies }: Marks) -> Vec<Fact> {
    let mut facts: Vec<_> = dependencies.into_iter().map(Fact::DependsOn).collect();
    if secret {
        facts.push(Fact::IsSecret);
    }
    facts
}

fn facts(item: &Value, field: &[Segment]) -> Vec<Fact> {
    let mut facts = facts_of_marks(item.marks_along(field));
    if item.along(field).any(Value::is_unknown) {
        facts.push(Fact::IsUnknown);
    } else if let Some(text) = item.at(field).and_then(Value::spelling) {
        facts.push(Fact::ReadsAs(text.into()));
    }
    facts
}

fn look_up(index: &ItemIndex<Fact>, text: &str) -> Chosen {
    let mut consulted = Marks::default();
    for mark in std::iter::successors(index.key_after(&Fact::IsUnknown), |mark| index.key_after(mark)) {
        if let Fact::DependsOn(urn) = mark {
            consulted.dependencies.insert(urn.clone());
        } else {
            consulted.secret = true;
        }
    }
    let certain = index.positions(Fact::ReadsAs(text.into())).collect();
    Chosen { certain, undecided: index.positions(Fact::IsUnknown).collect(), consulted }
}

fn go_through(items: &[Value], field: &[Segment], text: &str) -> Chosen {
    let mut chosen = Chosen::default();
    for (position, item) in items.iter().enumerate() {
        chosen.consulted.add(&item.marks_along(field));
        if item.along(field).any(Value::is_unknown) {
            chosen.undecided.push(position);
        } else if item.at(field).and_then(Value::spelling).is_some_and(|spelling| spelling == text) {
            chosen.certain.push(position);
        }
    }
    chosen
}
