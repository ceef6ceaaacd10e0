//! Whether a remediation really reached the resource.
//!
//! When the engine replaces a resource it goes back to the program's own inputs, after the policies
//! have approved the remediated ones. The only trace is in the outputs, at the end of the run.

use crate::model::value::{Change, Data, Opaque, Truth, Value};

/// Lets go of the request that `change` was read from, which would otherwise be held to the end of the run.
pub(super) fn detach(change: &mut Change) {
    for value in change.before.iter_mut().chain(&mut change.after) {
        *value = copy(value);
    }
}

fn copy(value: &Value) -> Value {
    let data = match value.data() {
        Data::List(items) => Data::List(items.iter().map(copy).collect()),
        Data::Map(entries) => Data::Map(entries.iter().map(|(key, entry)| (key.clone(), copy(entry))).collect()),
        Data::Opaque(opaque) => Data::Opaque(Opaque { kind: opaque.kind, content: copy(&opaque.content) }),
        scalar => scalar.clone(),
    };
    Value::new(data, value.marks().clone())
}

/// Whether `outputs` show that `change` was dropped.
pub(super) fn was_dropped(change: &Change, outputs: &Value) -> bool {
    if outputs.along(&change.path).any(Value::is_unknown) {
        return false;
    }
    let found = outputs.at(&change.path).filter(|found| !found.is_null());
    let is_before = || change.before.as_ref().is_some_and(|before| shows(found, before));
    match &change.after {
        None => found.is_some() && is_before(),
        // A scalar that is neither the old one nor the new may be the new one in the provider's spelling.
        Some(after) if change.before.as_ref().is_some_and(|it| it.spelling().is_some()) && found.is_some() => {
            !shows(found, after) && is_before()
        }
        Some(after) => !shows(found, after),
    }
}

/// Whether `found` may be `expected` with a provider's defaults added, or its empty values left out.
fn shows(found: Option<&Value>, expected: &Value) -> bool {
    let Some(found) = found else {
        let is_empty = expected.members().all(|member| shows(None, member));
        return is_empty && expected.spelling().is_none_or(|text| matches!(&*text, "" | "0" | "false"));
    };
    match (found.data(), expected.data()) {
        (Data::Map(founds), Data::Map(entries)) => entries.iter().all(|(key, entry)| shows(founds.get(key), entry)),
        (Data::List(founds), Data::List(items)) => {
            // Items seldom move, so each search starts where the last one ended.
            let mut next = 0;
            items.iter().all(|item| {
                let place = (next..founds.len()).chain(0..next).find(|place| shows(founds.get(*place), item));
                place.inspect(|place| next = place + 1).is_some()
            })
        }
        _ => found.equals(expected) != Truth::No,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn items_show_in_any_order_and_among_others() {
        let shown_in =
            |found| shows(Some(&Value::from_marked_json(&found)), &Value::from_marked_json(&json!([1, 2, 3])));
        assert!(shown_in(json!([1, 2, 3])) && shown_in(json!([3, 0, 2, 1])));
        assert!(!shown_in(json!([3, 1])) && !shown_in(json!([])));
    }
}
