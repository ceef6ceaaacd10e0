//! Writing one value over another without losing a mark.

use std::collections::HashSet;
use std::sync::Arc;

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
            let kept =
                olds.iter().filter_map(|(key, old)| Some((key.clone(), overwrite(old, news.get(key)?, &within))));
            let added = news.iter().filter(|(key, _)| !olds.contains_key(*key));
            let entries: Map = kept.chain(added.map(|(key, new)| (key.clone(), new.clone()))).collect();
            let same = entries.keys().eq(olds.keys()) && all_same(entries.values(), olds.values());
            (Data::Map(entries), same)
        }
        (Data::List(olds), Data::List(news)) => {
            // An item that has only moved brings its own marks along.
            let moved: HashSet<_> = olds.iter().map(|item| Arc::as_ptr(&item.0)).collect();
            let item = |(index, new): (usize, &Value)| match olds.get(index) {
                Some(old) if !moved.contains(&Arc::as_ptr(&new.0)) => overwrite(old, new, &within),
                _ => new.clone(),
            };
            let items: Vec<Value> = news.iter().enumerate().map(item).collect();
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

fn all_same<'a>(ours: impl Iterator<Item = &'a Value>, theirs: impl Iterator<Item = &'a Value>) -> bool {
    ours.zip(theirs).all(|(our, their)| our.is(their))
}
