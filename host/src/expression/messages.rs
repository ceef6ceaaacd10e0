//! The literals `Object{...}` and `JSONPatch{...}` of a mutating admission policy.
//!
//! Each is a map that has its type under a key which no text in a policy holds.

use crate::model::value::{Data, Map, Value};

pub(super) const TYPE_KEY: &str = "\0type";

/// Whether a policy can make a literal of the type called `name`.
pub(super) fn is_message_type(name: &str) -> bool {
    name == "JSONPatch" || name.split('.').next() == Some("Object")
}

/// `patch` as plain maps. Within an `Object`, the name of each type must spell the way to it.
pub fn without_message_types(patch: &Value) -> Result<Value, String> {
    strip(patch, None)
}

fn strip(value: &Value, expected: Option<&str>) -> Result<Value, String> {
    let data = match value.data() {
        Data::List(items) => Data::List(items.iter().map(|item| strip(item, expected)).collect::<Result<_, _>>()?),
        Data::Map(entries) => {
            let own = value.get(TYPE_KEY).and_then(Value::as_text).filter(|name| *name != "JSONPatch");
            if let (Some(own), Some(expected)) = (own, expected)
                && own != expected
            {
                return Err(format!("it has an `{own}` in the place of an `{expected}`"));
            }
            let mut stripped = Map::new();
            for (key, entry) in entries.iter().filter(|(key, _)| *key != TYPE_KEY) {
                let below = own.or(expected).map(|name| format!("{name}.{key}"));
                stripped.insert(key.clone(), strip(entry, below.as_deref())?);
            }
            Data::Map(stripped)
        }
        _ => return Ok(value.clone()),
    };
    Ok(Value::new(data, value.marks().clone()))
}
