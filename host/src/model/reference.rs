//! References to other resources.

use super::SIGNATURE_KEY;
use super::value::{Data, Map, Opaque, Value};

/// What such a value is called, and the signature by which the engine knows one.
pub const RESOURCE_REFERENCE: (&str, &str) = ("resource reference", "5cf8f73096256a8f31e491e813e4eb8e");

/// A reference to the resource with this URN and id.
pub fn resource_reference(urn: &str, id: Value) -> Value {
    let (kind, signature) = RESOURCE_REFERENCE;
    let fields = [(SIGNATURE_KEY, signature.into()), ("id", id), ("urn", urn.into())];
    let content: Map = fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    Data::Opaque(Opaque { kind, content: content.into() }).into()
}

impl Value {
    /// The URN of the resource that this refers to, if it is a reference.
    pub fn urn(&self) -> Option<&str> {
        self.reference_field("urn")
    }

    /// The id of that resource, if it has one and that is known.
    pub fn id(&self) -> Option<&str> {
        self.reference_field("id").filter(|id| !id.is_empty())
    }

    fn reference_field(&self, key: &str) -> Option<&str> {
        match self.data() {
            Data::Opaque(Opaque { kind, content }) if *kind == RESOURCE_REFERENCE.0 => content.get(key)?.as_text(),
            _ => None,
        }
    }
}
