//! All the libraries together.

use super::function::Function;
use super::{cidr, ip, optional, standard};

static LIBRARIES: &[&[Function]] = &[standard::FUNCTIONS, optional::FUNCTIONS, ip::FUNCTIONS, cidr::FUNCTIONS];

/// The types that an expression can name.
const TYPES: &[&str] = &[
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
    ip::TYPE,
    cidr::TYPE,
];

pub(in crate::expression) fn all() -> impl Iterator<Item = &'static Function> + Clone {
    LIBRARIES.iter().copied().flatten()
}

pub(in crate::expression) fn type_named(name: &str) -> Option<&'static str> {
    TYPES.iter().copied().find(|known| *known == name)
}
