//! Whether two values read alike, so that the text of one can stand for the other.

use crate::model::value::{Data, Truth, Value};

/// Whether the contents are equal, whatever the marks. Shared parts are not looked into.
pub(super) fn same(ours: &Value, theirs: &Value) -> bool {
    ours.is(theirs)
        || match (ours.data(), theirs.data()) {
            (Data::List(ours), Data::List(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(our, their)| same(our, their))
            }
            (Data::Map(ours), Data::Map(theirs)) => {
                ours.len() == theirs.len()
                    && ours.iter().all(|(key, our)| theirs.get(key).is_some_and(|their| same(our, their)))
            }
            (Data::Opaque(our), Data::Opaque(their)) if our.kind != their.kind => false,
            _ => ours.equals(theirs) == Truth::Yes,
        }
}
