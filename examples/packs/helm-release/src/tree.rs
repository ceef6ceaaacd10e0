//! A chart's values while they are being put together.

use indexmap::IndexMap;
use inlay_sdk::Output;
use serde::{Serialize, Serializer};
use serde_json::Value as Json;

/// The deepest nesting that the host takes from a pack at once.
pub const MAX_DEPTH: usize = 127;

/// One place in the values.
#[derive(Clone, PartialEq)]
pub enum Node {
    /// Null, a boolean, text, or a number from YAML.
    Scalar(Json),
    /// A number that `--set` would hand to the templates as an integer.
    Integer(i64),
    /// A leaf that is to be secret.
    Sensitive(Box<Node>),
    /// Not known until the update, and neither is anything below it.
    Unknown,
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

impl Node {
    pub const NULL: Self = Self::Scalar(Json::Null);

    pub fn text(text: impl Into<String>) -> Self {
        Self::Scalar(Json::String(text.into()))
    }

    pub fn empty_map() -> Self {
        Self::Map(IndexMap::new())
    }

    pub fn is_empty_map(&self) -> bool {
        matches!(self, Self::Map(entries) if entries.is_empty())
    }

    /// The same, with each leaf marked to be secret.
    pub fn sensitive(self) -> Self {
        match self {
            Self::List(items) => Self::List(items.into_iter().map(Self::sensitive).collect()),
            leaf => Self::Sensitive(Box::new(leaf)),
        }
    }

    /// Lays `later` over this as Helm does with files of values: maps merge, and all else replaces.
    pub fn merge(&mut self, later: Self) {
        match (self, later) {
            (Self::Map(entries), Self::Map(later)) => {
                later.into_iter().for_each(|(key, node)| entries.entry(key).or_insert(Self::NULL).merge(node));
            }
            (Self::Unknown, Self::Map(_)) => {}
            (earlier, later) => *earlier = later,
        }
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Scalar(scalar) => scalar.serialize(serializer),
            Self::Integer(integer) => integer.serialize(serializer),
            Self::Sensitive(leaf) => leaf.serialize(serializer),
            Self::Unknown => Output::<()>::unknown().serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Map(entries) => serializer.collect_map(entries),
        }
    }
}
