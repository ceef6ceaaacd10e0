//! The Namespaces of a run, whose labels policies select by.

use std::collections::HashMap;

use parking_lot::RwLock;

use crate::kubernetes::{Shape, as_mutated};
use crate::model::Resource;
use crate::model::value::Value;

/// The Namespaces that have come by, as the server would have them.
#[derive(Default)]
pub struct Namespaces(RwLock<HashMap<String, Value>>);

impl Namespaces {
    /// The type of a Namespace.
    pub const TYPE: &str = "kubernetes:core/v1:Namespace";

    /// Keeps `resource`, if it is a Namespace whose name is known.
    pub fn learn(&self, resource: &Resource) {
        if resource.type_token == Self::TYPE
            && let Some(name) = resource.props.under(&["metadata", "name"]).and_then(Value::as_text)
            && let Some(shape) = resource.object_type().and_then(Shape::of_kind)
        {
            self.0.write().insert(name.to_owned(), as_mutated(&resource.props, &shape, &|_| Value::unknown()));
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<Value> {
        self.0.read().get(name).cloned()
    }
}
