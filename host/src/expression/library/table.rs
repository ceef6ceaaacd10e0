//! All the libraries together.

use super::function::Function;
use super::{optional, standard};

static LIBRARIES: [&[Function]; 2] = [standard::FUNCTIONS, optional::FUNCTIONS];

/// The types that an expression can name.
const TYPES: [&str; 13] = [
    "bool",
    "bytes",
    "double",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "int",
    "list",
    "map",
    "null_type",
    "optional_type",
    "string",
    "type",
    "uint",
];

pub(in crate::expression) fn all() -> impl Iterator<Item = &'static Function> + Clone {
    LIBRARIES.into_iter().flatten()
}

pub(in crate::expression) fn type_named(name: &str) -> Option<&'static str> {
    TYPES.into_iter().find(|known| *known == name)
}
