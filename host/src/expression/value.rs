//! The values of CEL. They have more types than a resource's, and no marks.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use chrono::{DateTime, FixedOffset, TimeDelta};

use crate::model::value::{Truth, Value};

/// What one value costs, apart from its text.
pub(super) const VALUE_BYTES: usize = 64;

/// A map that keeps its keys in the order they were written.
pub type Map = indexmap::IndexMap<Key, CelValue>;

/// A value during an evaluation. Cloning is cheap.
#[derive(Clone)]
#[allow(missing_docs, reason = "the first are CEL's own types")]
// With a tag of one word, a value is moved as whole words. The processor is slow to read back smaller pieces.
#[repr(u64)]
pub enum CelValue {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Text(Text),
    Bytes(Arc<[u8]>),
    Duration(TimeDelta),
    Timestamp(DateTime<FixedOffset>),
    Type(&'static str),
    List(Arc<[CelValue]>),
    Map(Arc<Map>),
    Optional(Option<Arc<CelValue>>),
    /// A type that a library adds.
    Special(Arc<dyn Special>),
    /// Not known until the update. As the value of a map's entry, it may turn out to be absent.
    Unknown,
    /// A part of an input that nothing has looked at yet.
    Unread(Value, Access),
}

/// How an expression may use an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// Whether it may read or copy the secrets in it.
    pub secrets: bool,
    /// Whether an entry that is null counts as absent, as it does to Pulumi and to the API server.
    pub nulls_are_absent: bool,
}

/// A value of a type that a library adds, such as a quantity.
pub trait Special: Any + Send + Sync {
    /// What `type()` gives.
    fn type_name(&self) -> &'static str;
    /// Whether it equals `other`, which may have any type.
    fn equals(&self, other: &CelValue) -> bool;
}

/// An input that has no value, and why.
pub(super) struct Failure(pub String);

impl Special for Failure {
    fn type_name(&self) -> &'static str {
        "error"
    }

    fn equals(&self, _: &CelValue) -> bool {
        false
    }
}

/// Text that an expression made, or that it shares with an input.
#[derive(Clone)]
pub enum Text {
    Made(Arc<str>),
    Shared(Value),
}

/// The key of a map's entry.
#[derive(Clone, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "these are CEL's own types")]
pub enum Key {
    Bool(bool),
    Int(i64),
    Uint(u64),
    Text(Text),
}

impl CelValue {
    /// The name of its type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::Text(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::Type(_) => "type",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Special(special) => special.type_name(),
            Self::Unknown | Self::Unread(..) => "dyn",
        }
    }

    /// What a message calls it, as the key of a map.
    pub(super) fn spelt_as_key(&self) -> String {
        match self {
            Self::Text(text) => format!("`{}`", &text[..text.floor_char_boundary(1 << 10)]),
            Self::Bool(truth) => truth.to_string(),
            Self::Int(number) => number.to_string(),
            Self::Uint(number) => number.to_string(),
            other => format!("of type {}", other.type_name()),
        }
    }

    /// An input that fails the expression which uses it, with this `cause`.
    pub fn failure(cause: String) -> Self {
        Self::Special(Arc::new(Failure(cause)))
    }

    /// An optional that holds `value`, if there is one.
    pub fn optional(value: Option<Self>) -> Self {
        Self::Optional(value.map(Arc::new))
    }

    /// The value, if it has the library's type `S`.
    pub fn as_special<S: Special>(&self) -> Option<&S> {
        let Self::Special(special) = self else { return None };
        (&**special as &dyn Any).downcast_ref()
    }
}

impl Key {
    /// How many bytes are gone through to look it up.
    pub(super) fn length(&self) -> usize {
        if let Self::Text(text) = self { text.len() } else { 0 }
    }

    /// `value` as a key, if its type can be one.
    pub fn of(value: &CelValue) -> Option<Self> {
        Some(match value {
            CelValue::Bool(truth) => Self::Bool(*truth),
            CelValue::Int(number) => Self::Int(*number),
            CelValue::Uint(number) => Self::Uint(*number),
            CelValue::Text(text) => Self::Text(text.clone()),
            _ => return None,
        })
    }
}

/// The entry of `map` whose key equals `key`. Numbers are equal across their types.
pub(super) fn entry<'a>(map: &'a Map, key: &CelValue) -> Option<&'a CelValue> {
    let Some(number) = whole_number(key) else { return map.get(&Key::of(key)?) };
    let as_int = i64::try_from(number).ok().and_then(|number| map.get(&Key::Int(number)));
    as_int.or_else(|| map.get(&Key::Uint(u64::try_from(number).ok()?)))
}

/// `value`, if it is a whole number of any type.
pub(super) fn whole_number(value: &CelValue) -> Option<i128> {
    match value {
        CelValue::Int(number) => Some((*number).into()),
        CelValue::Uint(number) => Some((*number).into()),
        CelValue::Double(number) if number.fract() == 0.0 => Some(*number as i128),
        _ => None,
    }
}

impl From<Key> for CelValue {
    fn from(key: Key) -> Self {
        match key {
            Key::Bool(truth) => Self::Bool(truth),
            Key::Int(number) => Self::Int(number),
            Key::Uint(number) => Self::Uint(number),
            Key::Text(text) => Self::Text(text),
        }
    }
}

impl From<&str> for CelValue {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<bool> for CelValue {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<Truth> for CelValue {
    fn from(truth: Truth) -> Self {
        if truth == Truth::Undecided { Self::Unknown } else { Self::Bool(truth == Truth::Yes) }
    }
}

impl From<Vec<CelValue>> for CelValue {
    fn from(items: Vec<CelValue>) -> Self {
        Self::List(items.into())
    }
}

impl From<Map> for CelValue {
    fn from(entries: Map) -> Self {
        Self::Map(Arc::new(entries))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::Made(text.into())
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Made(text) => text,
            Self::Shared(value) => value.as_text().unwrap_or_default(),
        }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}
