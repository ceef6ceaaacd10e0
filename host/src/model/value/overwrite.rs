//! Writing one value over another without losing a mark.

use std::collections::HashSet;

use super::compare::same_leaf;
use super::{Data, Map, Marks, Value};

/// `new`, with the marks that `old` had at each place. `above` holds the containers' marks.
///
/// Whatever comes out the same as it was is `old`'s very own, so a write that changes nothing
/// returns `old` itself.
pub(super) fn overwrite(old: &Value, new: &Value, above: &Marks) -> Value {
    if old.is(new) {
        return old.clone();
    }
    let held = above.and(old.marks());
    let mut marks = old.marks().and(new.marks());
    let within = held.and(new.marks());
    let (data, same) = match (old.data(), new.data()) {
        (Data::Map(olds), Data::Map(news)) => {
            let entries = overwrite_entries(olds, news, &within);
            let same = entries.keys().eq(olds.keys()) && all_same(entries.values(), olds.values());
            (Data::Map(entries), same)
        }
        (Data::List(olds), Data::List(news)) => {
            let items = overwrite_items(olds, news, &within);
            let same = items.len() == olds.len() && all_same(items.iter(), olds.iter());
            (Data::List(items), same)
        }
        (old_data, new_data) => {
            marks.add(&old.marks_within());
            (new_data.clone(), same_leaf(old_data, new_data))
        }
    };
    if same && held.covers(new.marks()) { old.clone() } else { Value::new(data, marks) }
}

/// The entries that were there keep their order, and the added ones follow.
fn overwrite_entries(olds: &Map, news: &Map, above: &Marks) -> Map {
    let mut entries = Map::new();
    for (key, old) in olds {
        if let Some(new) = news.get(key) {
            entries.insert(key.clone(), overwrite(old, new, above));
        }
    }
    for (key, new) in news {
        if !olds.contains_key(key) {
            entries.insert(key.clone(), new.clone());
        }
    }
    entries
}

fn overwrite_items(olds: &[Value], news: &[Value], above: &Marks) -> Vec<Value> {
    // An item that has only moved brings its own marks along.
    let old_addresses: HashSet<_> = olds.iter().map(Value::address).collect();
    let mut items = Vec::with_capacity(news.len());
    for (index, new) in news.iter().enumerate() {
        match olds.get(index) {
            Some(old) if !old_addresses.contains(&new.address()) => items.push(overwrite(old, new, above)),
            _ => items.push(new.clone()),
        }
    }
    items
}

fn all_same<'a>(ours: impl Iterator<Item = &'a Value>, theirs: impl Iterator<Item = &'a Value>) -> bool {
    ours.zip(theirs).all(|(our, their)| our.is(their))
}
