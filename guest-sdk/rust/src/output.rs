//! A value that may be unknown or secret.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use crate::{Result, Value, decode, encode, host};

/// A `T` that may be unknown in a preview, or secret.
///
/// Whatever is computed from an unknown is unknown. A secret can be written somewhere or joined with
/// [`Output::concat`] as it is; anything else reads it, which needs `allow: [secrets]` on the step and
/// makes all later edits secret. The host tracks dependencies by itself.
#[derive(Clone)]
pub struct Output<T>(State<T>);

#[derive(Clone)]
enum State<T> {
    Known(T),
    Unknown,
    /// A secret that has not been read, and how to read it.
    Secret(Value, fn(&Value) -> Result<Output<T>>),
}

impl<T> Output<T> {
    /// A value that is not known until the update.
    pub fn unknown() -> Self {
        Self(State::Unknown)
    }

    pub(crate) fn secret(value: Value, read: fn(&Value) -> Result<Self>) -> Self {
        Self(State::Secret(value, read))
    }

    /// The value, or `None` if it is unknown.
    ///
    /// Prefer [`Output::map`]: if `None` leads to a known result here, the preview may lie.
    pub fn known(self) -> Option<T> {
        match self.0 {
            State::Known(value) => Some(value),
            State::Unknown => None,
            State::Secret(value, read) => read(&value.reveal()).unwrap_or_else(|error| host::fail(&error)).known(),
        }
    }

    /// Computes from the value, if it is known.
    pub fn map<U>(self, compute: impl FnOnce(T) -> U) -> Output<U> {
        self.and_then(|value| compute(value).into())
    }

    /// Computes another output from the value, if it is known.
    pub fn and_then<U>(self, compute: impl FnOnce(T) -> Output<U>) -> Output<U> {
        self.known().map_or_else(Output::unknown, compute)
    }

    /// Both values, if both are known.
    pub fn zip<U>(self, other: Output<U>) -> Output<(T, U)> {
        // Both are read either way, so that an unknown result has the dependencies of both.
        self.known().zip(other.known()).map_or_else(Output::unknown, Output::from)
    }

    /// All the values, if all are known.
    pub fn all(outputs: impl IntoIterator<Item = Self>) -> Output<Vec<T>> {
        let values: Vec<Option<T>> = outputs.into_iter().map(Self::known).collect();
        values.into_iter().collect::<Option<Vec<T>>>().map_or_else(Output::unknown, Output::from)
    }
}

impl Output<String> {
    /// Joins text. A secret part makes the result secret, and is not read.
    pub fn concat(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<Value> = parts.into_iter().map(Value::new).collect();
        let joined = host::Value::concat(&parts.iter().map(|part| &*part.0).collect::<Vec<_>>());
        decode::decode(&Value::from_host(joined)).unwrap_or_else(|error| host::fail(&error))
    }
}

impl<T> From<T> for Output<T> {
    fn from(value: T) -> Self {
        Self(State::Known(value))
    }
}

impl From<&str> for Output<String> {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl<T: Default> Default for Output<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T: Serialize> Serialize for Output<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            State::Known(value) => value.serialize(serializer),
            State::Unknown => encode::marker(serializer, "fn::unknown", ()),
            State::Secret(value, _) => value.serialize(serializer),
        }
    }
}

/// To the user, a setting of this type is just a `T`.
impl<T: JsonSchema> JsonSchema for Output<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        T::schema_id()
    }

    fn inline_schema() -> bool {
        T::inline_schema()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}
