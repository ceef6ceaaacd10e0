//! A value that may be unknown or secret.

use std::borrow::Cow;
use std::fmt;

use anyhow::{Error, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::decode::{self, Stop};
use crate::encode;
use crate::host::{self, Handle};
use crate::unknown::Unknown;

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
    Secret(Handle, fn(&Handle) -> Result<Output<T>>),
}

impl<T> Output<T> {
    /// A value that is not known until the update.
    pub fn unknown() -> Self {
        Self(State::Unknown)
    }

    /// The value, or `None` if it is unknown.
    ///
    /// Prefer [`Output::map`]: if `None` leads to a known result here, the preview may lie.
    pub fn known(self) -> Option<T> {
        match self.0 {
            State::Known(value) => Some(value),
            State::Unknown => None,
            State::Secret(handle, read) => {
                let revealed = Handle::new(handle.reveal());
                read(&revealed).unwrap_or_else(|error| host::fail(&error)).known()
            }
        }
    }

    /// The value, for a plain [`rule`](crate::rule()): `?` leaves that undecided if it is unknown.
    pub fn get(self) -> Result<T, Unknown> {
        self.known().ok_or_else(Unknown::met)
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

impl<T: DeserializeOwned> Output<T> {
    /// Reads `handle` as a `T`. If `T` needs a secret part, the reading is put off until the value is asked for.
    pub(crate) fn read(handle: &Handle) -> Result<Self> {
        match decode::decode(handle) {
            Ok(known) => Ok(Self(State::Known(known))),
            Err(Stop::Unknown) => Ok(Self::unknown()),
            Err(Stop::Withheld) => Ok(Self(State::Secret(handle.clone(), Self::read))),
            Err(Stop::Invalid(message)) => Err(Error::msg(message)),
        }
    }
}

impl Output<String> {
    /// Joins text. A secret part makes the result secret, and is not read.
    pub fn concat(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<Handle> = parts.into_iter().map(|part| encode::encode(&part)).collect();
        let joined = host::Value::concat(&parts.iter().map(|part| &**part).collect::<Vec<_>>());
        Self::read(&Handle::new(joined)).unwrap_or_else(|error| host::fail(&error))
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

/// It reads no secret.
impl<T: fmt::Debug> fmt::Debug for Output<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            State::Known(value) => formatter.debug_tuple("Output").field(value).finish(),
            State::Unknown => formatter.write_str("Output([unknown])"),
            State::Secret(..) => formatter.write_str("Output([secret])"),
        }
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
            State::Unknown => encode::unknown(serializer),
            State::Secret(handle, _) => encode::part(serializer, handle),
        }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Output<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(&decode::handle(deserializer)?).map_err(de::Error::custom)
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
