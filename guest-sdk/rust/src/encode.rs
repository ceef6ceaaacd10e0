//! From Rust values to the host's.

use std::cell::RefCell;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::host::{self, Handle};

thread_local! {
    /// The handles met so far in the value that is being written.
    static PARTS: RefCell<Vec<Handle>> = const { RefCell::new(Vec::new()) };
}

/// Hands `value` to the host, without reading any secret in it.
pub(crate) fn encode(value: &impl Serialize) -> Handle {
    let outer = PARTS.take();
    let json = serde_json::to_string(value).unwrap_or_else(|error| host::fail(&error.into()));
    let parts = PARTS.replace(outer);
    Handle::new(host::Value::from_json(&json, &parts.iter().map(|part| &**part).collect::<Vec<_>>()))
}

/// Writes the marker for an unknown.
pub(crate) fn unknown<S: Serializer>(serializer: S) -> Result<S::Ok, S::Error> {
    marker(serializer, "fn::unknown", ())
}

/// Writes a marker in whose place the host puts the value of `handle`.
pub(crate) fn part<S: Serializer>(serializer: S, handle: &Handle) -> Result<S::Ok, S::Error> {
    let index = PARTS.with_borrow_mut(|parts| {
        parts.push(handle.clone());
        parts.len() - 1
    });
    marker(serializer, "fn::part", index)
}

fn marker<S: Serializer>(serializer: S, key: &str, inside: impl Serialize) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(1))?;
    map.serialize_entry(key, &inside)?;
    map.end()
}
