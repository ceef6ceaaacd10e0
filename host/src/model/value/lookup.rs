//! Finding the items of a long list that may equal a value, without comparing it with each.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};

use super::{Data, Path, Segment, Value};

/// A shorter list is cheaper to go through.
const WORTH_INDEXING: usize = 32;

/// Indexes of lists, which hold for as long as those lists only grow at their ends.
#[derive(Default)]
pub(super) struct Lookup {
    /// Their paths are equally long, so that no list lies in an item of another.
    lists: BTreeMap<Path, Index>,
}

#[derive(Default)]
struct Index {
    hasher: RandomState,
    /// How many items it covers.
    length: usize,
    /// The positions of the items, by their [`fingerprint`].
    positions: HashMap<Option<u64>, Vec<usize>>,
}

impl Lookup {
    /// Those of `items`, which lie at `list`, that do not plainly differ from `wanted`.
    pub(super) fn candidates<'a>(&mut self, list: &[Segment], items: &'a [Value], wanted: &Value) -> Vec<&'a Value> {
        if self.lists.keys().next().is_some_and(|other| other.len() != list.len()) {
            self.lists.clear();
        }
        if items.len() < WORTH_INDEXING {
            return items.iter().collect();
        }
        let index = self.lists.entry(list.into()).or_default();
        for (position, item) in items.iter().enumerate().skip(index.length) {
            index.positions.entry(fingerprint(item, &index.hasher)).or_default().push(position);
        }
        index.length = items.len();
        let Some(wanted) = fingerprint(wanted, &index.hasher) else { return items.iter().collect() };
        let positions = [Some(wanted), None].into_iter().filter_map(|key| index.positions.get(&key));
        positions.flatten().map(|position| &items[*position]).collect()
    }
}

/// A number that equal values share. One that holds a secret or an unknown has none, since it may equal any.
fn fingerprint(value: &Value, hasher: &RandomState) -> Option<u64> {
    if value.is_secret() {
        return None;
    }
    match value.data() {
        Data::Unknown => None,
        Data::Null | Data::Opaque(_) => Some(0),
        Data::Boolean(truth) => Some(hasher.hash_one(truth)),
        // `1` equals `1.0`, and `0` equals `-0.0`.
        Data::Number(number) => Some(hasher.hash_one(number.as_f64().map(|number| number.abs().to_bits()))),
        Data::Text(text) => Some(hasher.hash_one(text)),
        Data::List(items) => {
            items.iter().try_fold(1, |all, item| Some(hasher.hash_one((all, fingerprint(item, hasher)?))))
        }
        // The order of keys does not count.
        Data::Map(entries) => entries
            .iter()
            .try_fold(2, |all, (key, entry)| Some(all ^ hasher.hash_one((key, fingerprint(entry, hasher)?)))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_items_that_may_be_equal_are_compared() {
        let item = |json| Value::from_marked_json(&json);
        let mut items: Vec<_> = (0..1000).map(|number| item(json!({"a": number, "b": []}))).collect();
        let mut lookup = Lookup::default();
        assert_eq!(lookup.candidates(&[], &items, &item(json!({"b": [], "a": -0.0}))), [&items[0]]);

        items.extend([item(json!({"a": {"fn::secret": 1}})), item(json!([{"fn::unknown": null}]))]);
        assert_eq!(lookup.candidates(&[], &items, &"other".into()), [&items[1000], &items[1001]]);
        assert_eq!(lookup.candidates(&[], &items, &Value::unknown()).len(), items.len());
    }
}
