//! Reading and filling the entries of an object whose values may be unknown.

use serde_json::Value as Json;

use crate::model::value::{Data, Map, Truth, Value};

/// Whether the entry at `key` is one of `texts`.
pub(super) fn is_one_of(entries: &Map, key: &str, texts: &[&str]) -> Truth {
    match entries.get(key) {
        Some(value) if value.is_unknown() => Truth::Undecided,
        value => value.and_then(Value::spelling).is_some_and(|text| texts.contains(&&*text)).into(),
    }
}

/// Whether there is an entry at `key`.
pub(super) fn has(entries: &Map, key: &str) -> Truth {
    entries.get(key).map_or(Truth::No, |value| if value.is_unknown() { Truth::Undecided } else { Truth::Yes })
}

/// Gives `key` this `value` if it has none and `condition` holds.
pub(super) fn fill(entries: &mut Map, key: &str, condition: Truth, value: Value) {
    if condition != Truth::No && !entries.contains_key(key) {
        entries.insert(key.to_owned(), if condition == Truth::Yes { value } else { Value::unknown() });
    }
}

pub(super) fn value(json: Json) -> Value {
    Value::from_marked_json(&json)
}

/// The map at `keys` below `entries`, which is made if it is absent. Nothing if it is unknown.
pub(super) fn map_at<'a>(mut entries: &'a mut Map, keys: &[&str]) -> Option<&'a mut Map> {
    for key in keys {
        let Data::Map(inner) = entries.entry((*key).to_owned()).or_insert_with(|| Map::new().into()).data_mut() else {
            return None;
        };
        entries = inner;
    }
    Some(entries)
}

/// The maps in the list at `key`.
pub(super) fn maps_in<'a>(entries: &'a mut Map, key: &str) -> Vec<&'a mut Map> {
    let Some(Data::List(items)) = entries.get_mut(key).map(Value::data_mut) else { return Vec::new() };
    items.iter_mut().filter_map(|item| if let Data::Map(map) = item.data_mut() { Some(map) } else { None }).collect()
}

/// Adds `item` to the list at `key` if `condition` holds.
pub(super) fn append(entries: &mut Map, key: &str, condition: Truth, item: Value) {
    if condition == Truth::No {
        return;
    }
    let list = entries.entry(key.to_owned()).or_insert_with(|| Vec::new().into());
    if condition == Truth::Undecided {
        *list = Value::unknown().marked(&list.marks_within());
    } else if let Data::List(items) = list.data_mut() {
        items.push(item);
    }
}
