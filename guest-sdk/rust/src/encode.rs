//! From Rust values to the host's.

use std::cell::RefCell;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Value, host};

thread_local! {
    /// The handles met so far in the value that is being written.
    static PARTS: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn encode(value: &impl Serialize) -> Value {
    let outer = PARTS.take();
    let json = serde_json::to_string(value).unwrap_or_else(|error| host::fail(&error.into()));
    let parts = PARTS.replace(outer);
    Value::from_host(host::Value::from_json(&json, &parts.iter().map(|part| &*part.0).collect::<Vec<_>>()))
}

pub(crate) fn marker<S: Serializer>(serializer: S, key: &str, inside: impl Serialize) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(1))?;
    map.serialize_entry(key, &inside)?;
    map.end()
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let index = PARTS.with_borrow_mut(|parts| {
            parts.push(self.clone());
            parts.len() - 1
        });
        marker(serializer, "fn::part", index)
    }
}
