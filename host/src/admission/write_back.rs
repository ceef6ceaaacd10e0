//! Making a mutation to the object as it is written, without what the server has added to it.

use crate::model::value::{Data, Map, Marks, Value};

/// `written` with what turned `shown`, the server's form of it, into `mutated`. What is new gets `marks`.
pub(super) fn write_back(written: &Value, shown: &Value, mutated: &Value, marks: &Marks) -> Value {
    carried_over(Some(written), Some(shown), mutated, marks).unwrap_or_else(|| written.clone())
}

/// Nothing if there is still nothing to write.
fn carried_over(written: Option<&Value>, shown: Option<&Value>, mutated: &Value, marks: &Marks) -> Option<Value> {
    let Some(shown) = shown else { return Some(without_nulls(mutated).marked(marks)) };
    if is_untouched(shown, mutated) {
        return written.cloned();
    }
    let data = match (shown.data(), mutated.data()) {
        (Data::Map(before), Data::Map(after)) => {
            Data::Map(entries(written.and_then(Value::as_map).cloned().unwrap_or_default(), before, after, marks))
        }
        (Data::List(before), Data::List(after)) => {
            Data::List(items(written.and_then(Value::as_list).unwrap_or_default(), before, after, marks))
        }
        _ => return Some(without_nulls(mutated).marked(marks)),
    };
    let value = Value::new(data, mutated.marks().clone());
    (written.is_some() || value.members().next().is_some()).then_some(value)
}

/// One unknown may have taken the place of another.
fn is_untouched(shown: &Value, mutated: &Value) -> bool {
    shown.is(mutated)
        || shown == mutated
            && match shown.data() {
                Data::Map(entries) => {
                    entries.iter().all(|(key, it)| mutated.get(key).is_some_and(|new| is_untouched(it, new)))
                }
                _ => {
                    !shown.is_unknown()
                        && shown.members().zip(mutated.members()).all(|(old, new)| is_untouched(old, new))
                }
            }
}

fn entries(mut written: Map, before: &Map, after: &Map, marks: &Marks) -> Map {
    written.retain(|key, _| !before.contains_key(key) || after.get(key).is_some_and(|entry| !entry.is_null()));
    for (key, entry) in after.iter().filter(|(_, entry)| !entry.is_null()) {
        // The server drops an empty list or map, so a patch that starts one anew finds it absent.
        if let Some(value) = carried_over(written.get(key), before.get(key), entry, marks) {
            written.insert(key.clone(), value);
        }
    }
    written
}

/// The server's own items lie past those that are `written`. It will add them again, so they are left out.
fn items(written: &[Value], before: &[Value], after: &[Value], marks: &Marks) -> Vec<Value> {
    let mut origins: Vec<Option<usize>> = vec![None; after.len()];
    let is_namesake = |old: &Value, new: &Value| old.get("name").is_some() && old.get("name") == new.get("name");
    let rules: [&dyn Fn(usize, usize) -> bool; 3] = [
        &|old, new| is_untouched(&before[old], &after[new]),
        &|old, new| is_namesake(&before[old], &after[new]),
        &|old, new| old == new && old < written.len() && before.len() == after.len(),
    ];
    let mut is_taken = vec![false; before.len()];
    for is_origin in rules {
        for (new, origin) in origins.iter_mut().enumerate().filter(|(_, origin)| origin.is_none()) {
            // Items seldom move, so each search starts at the same place.
            let start = new.min(before.len());
            *origin = (start..before.len()).chain((0..start).rev()).find(|old| !is_taken[*old] && is_origin(*old, new));
            if let Some(old) = origin {
                is_taken[*old] = true;
            }
        }
    }
    let carried = after.iter().zip(origins).filter_map(|(item, origin)| match origin {
        Some(old) => carried_over(Some(written.get(old)?), Some(&before[old]), item, marks),
        None => carried_over(None, None, item, marks),
    });
    carried.collect()
}

fn without_nulls(value: &Value) -> Value {
    let mut value = value.clone();
    let has_null = |value: &Value| value.as_map().is_some_and(|entries| entries.values().any(Value::is_null));
    value.change_where(&has_null, &mut |found| {
        if let Data::Map(entries) = found.data_mut() {
            entries.retain(|_, entry| !entry.is_null());
            entries.values_mut().for_each(|entry| *entry = without_nulls(entry));
        }
    });
    value
}
