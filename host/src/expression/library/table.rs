//! All the libraries together.

use super::function::Function;
use super::{
    cidr, conversions, duration, image, ip, json_patch, lists, named_formats, optional, quantity, regex, sets,
    standard, strings, template, url, version,
};

static LIBRARIES: &[&[Function]] = &[
    conversions::FUNCTIONS,
    standard::FUNCTIONS,
    optional::FUNCTIONS,
    ip::FUNCTIONS,
    cidr::FUNCTIONS,
    quantity::FUNCTIONS,
    url::FUNCTIONS,
    version::FUNCTIONS,
    named_formats::FUNCTIONS,
    json_patch::FUNCTIONS,
    image::FUNCTIONS,
    duration::FUNCTIONS,
    lists::FUNCTIONS,
    regex::FUNCTIONS,
    sets::FUNCTIONS,
    strings::FUNCTIONS,
    template::FUNCTIONS,
];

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
    quantity::TYPE,
    url::TYPE,
    version::TYPE,
    named_formats::TYPE,
];

pub(in crate::expression) fn all() -> impl Iterator<Item = &'static Function> + Clone {
    LIBRARIES.iter().copied().flatten()
}

pub(in crate::expression) fn type_named(name: &str) -> Option<&'static str> {
    TYPES.iter().copied().find(|known| *known == name)
}
