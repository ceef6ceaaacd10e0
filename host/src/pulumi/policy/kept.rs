//! Whether a remediation really reached the resource.
//!
//! When the engine replaces a resource it goes back to the program's own inputs, after the policies
//! have approved the remediated ones. The only trace is in the outputs, at the end of the run.

use crate::value::{Change, Data, Truth, Value};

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
            items.iter().all(|item| founds.iter().any(|found| shows(Some(found), item)))
        }
        _ => found.equals(expected) != Truth::No,
    }
}
