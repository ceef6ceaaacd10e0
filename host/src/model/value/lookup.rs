//! Finding the items of a long list that may equal a value, without comparing it with each.

use std::hash::{BuildHasher, RandomState};
use std::num::Wrapping;

use super::item_index::{ItemIndexes, WORTH_INDEXING};
use super::{Data, Segment, Truth, Value};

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
        self.positions(list, items, wanted).into_iter().map(|position| &items[position]).collect()
    }

    /// The positions from which `items` do not plainly differ from `row`.
    pub(super) fn starts(&mut self, list: &[Segment], items: &[Value], row: &[Value]) -> Vec<usize> {
        let Some(first) = row.first() else { return vec![0] };
        let mut starts = self.positions(list, items, first);
        starts.retain(|start| start + row.len() <= items.len());
        // Where the first item is common, comparing the row at each start would cost more than one pass.
        if starts.len().saturating_mul(row.len()) > items.len()
            && let (Some(sums), Some(wanted)) = (self.running_sums(items), self.running_sums(row))
        {
            let (wanted, _) = wanted[row.len()];
            starts.retain(|&start| {
                let ((before, weight), (after, _)) = (sums[start], sums[start + row.len()]);
                after - before == wanted * weight
            });
        }
        starts
    }

    fn positions(&mut self, list: &[Segment], items: &[Value], wanted: &Value) -> Vec<usize> {
        if items.len() < WORTH_INDEXING {
            return (0..items.len()).collect();
        }
        let Some(wanted) = fingerprint(wanted, &self.hasher) else { return (0..items.len()).collect() };
        let index = self.indexes.of(list).entry(()).or_default();
        index.update(items, |item| vec![fingerprint(item, &self.hasher)]);
        index.positions(Some(wanted)).chain(index.positions(None)).collect()
    }

    /// A rolling hash: before each item and after the last, the weighted sum of the fingerprints so far, and the next weight.
    fn running_sums(&self, items: &[Value]) -> Option<Vec<(Wrapping<u64>, Wrapping<u64>)>> {
        let factor = Wrapping(self.hasher.hash_one(()) | 1);
        let (mut sum, mut weight) = (Wrapping(0), Wrapping(1));
        let mut sums = vec![(sum, weight)];
        for item in items {
            sum += Wrapping(fingerprint(item, &self.hasher)?) * weight;
            weight *= factor;
            sums.push((sum, weight));
        }
        Some(sums)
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
        // Some searches take a boolean or a number for its text.
        Data::Boolean(truth) => Some(hasher.hash_one(truth.to_string())),
        Data::Number(number) => Some(hasher.hash_one(number.as_f64().map(magnitude))),
        Data::Text(text) => Some(match text.parse::<f64>() {
            // Longer digits, such as those of an id, would share a number with their neighbours.
            Ok(number) if number.abs() < 1e15 => hasher.hash_one(Some(magnitude(number))),
            _ => hasher.hash_one(text),
        }),
        Data::List(items) => {
            items.iter().try_fold(1, |all, item| Some(hasher.hash_one((all, fingerprint(item, hasher)?))))
        }
        // The order of keys does not count, and to some searches neither does a null.
        Data::Map(entries) => entries
            .iter()
            .filter(|(_, entry)| entry.stands_for_absent() != Truth::Yes)
            .try_fold(2, |all, (key, entry)| Some(all ^ hasher.hash_one((key, fingerprint(entry, hasher)?)))),
    }
}

/// `1` equals `1.0`, and `0` equals `-0.0`.
fn magnitude(number: f64) -> u64 {
    number.abs().to_bits()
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

    #[test]
    fn a_row_that_starts_with_a_common_item_is_compared_only_where_it_lies() {
        let list = |json: Vec<_>| json.iter().map(Value::from_marked_json).collect::<Vec<_>>();
        let items = list((0..1000).map(|index| if index % 400 == 399 { json!("80") } else { json!("-p") }).collect());
        let row = list(vec![json!("-p"), json!("-p"), json!(80)]);
        assert_eq!(Lookup::default().starts(&[], &items, &row), [397, 797]);
    }
}
