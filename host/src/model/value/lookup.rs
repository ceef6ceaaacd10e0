//! Finding the items of a long list that may equal a value, without comparing it with each.

use std::hash::{BuildHasher, RandomState};

use super::item_index::{ItemIndexes, WORTH_INDEXING};
use super::{Data, Segment, Value};

/// Indexes each long list that it is asked about.
#[derive(Default)]
pub(super) struct Lookup {
    hasher: RandomState,
    /// An item's key is its [`fingerprint`].
    pub indexes: ItemIndexes<(), Option<u64>>,
}

impl Lookup {
    /// Those of `items`, which lie at `list`, that do not plainly differ from `wanted`.
    pub(super) fn candidates<'a>(&mut self, list: &[Segment], items: &'a [Value], wanted: &Value) -> Vec<&'a Value> {
        if items.len() < WORTH_INDEXING {
            return items.iter().collect();
        }
        let Some(wanted) = fingerprint(wanted, &self.hasher) else { return items.iter().collect() };
        let index = self.indexes.of(list).entry(()).or_default();
        index.update(items, |item| vec![fingerprint(item, &self.hasher)]);
        index.positions(Some(wanted)).chain(index.positions(None)).map(|position| &items[position]).collect()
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
