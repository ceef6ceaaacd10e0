//! From the host's values to Rust's, reading only what the type asks for.

use std::cell::Cell;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

use crate::encode::encode;
use crate::host::{self, Handle};
use crate::kind::Kind;
use crate::path::Path;

/// The name under which [`handle`] asks a [`Decoder`] for the handle itself.
const HANDLE: &str = "$inlay::Value";

thread_local! {
    /// Serde has no way to pass a handle to a visitor, so it waits here.
    static HANDED: Cell<Option<Handle>> = const { Cell::new(None) };
}

/// Reads `handle` as a `T`, up to the first part that `T` needs and cannot have.
pub(crate) fn decode<T: DeserializeOwned>(handle: &Handle) -> Result<T, Stop> {
    T::deserialize(Decoder(handle.clone()))
}

/// All of a value at once, with markers for what cannot be read.
pub(crate) fn json(value: &host::Value) -> serde_json::Value {
    serde_json::from_str(&value.json()).unwrap_or_else(|error| host::fail(&error.into()))
}

/// Why decoding ended early.
#[derive(Debug)]
pub(crate) enum Stop {
    Unknown,
    Withheld,
    Invalid(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Unknown => "the value is unknown",
            Self::Withheld => "the value is secret",
            Self::Invalid(message) => message,
        })
    }
}

impl std::error::Error for Stop {}

impl de::Error for Stop {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::Invalid(message.to_string())
    }
}

struct Decoder(Handle);

impl Decoder {
    fn at(&self, path: &str) -> Self {
        Self(Handle::new(self.0.at(path)))
    }

    fn entries<'de>(&self) -> MapDeserializer<'de, impl Iterator<Item = (String, Self)>, Stop> {
        MapDeserializer::new(self.0.keys().into_iter().map(|key| {
            let entry = self.at(Path::default().key(&key).as_ref());
            (key, entry)
        }))
    }
}

impl IntoDeserializer<'_, Stop> for Decoder {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Decoder {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match host::kind(&self.0) {
            Kind::Absent => Err(de::Error::custom("nothing is there; read it as an `Option` if that may be")),
            Kind::Null | Kind::Boolean | Kind::Number | Kind::Text => {
                json(&self.0).deserialize_any(visitor).map_err(de::Error::custom)
            }
            Kind::Sequence => {
                let items = (0..self.0.length()).map(|index| self.at(&format!("[{index}]")));
                SeqDeserializer::new(items).deserialize_any(visitor)
            }
            Kind::Mapping => self.entries().deserialize_any(visitor),
            Kind::Opaque => Err(de::Error::custom("an asset or the like can only be read as a `Value`")),
            Kind::Unknown => Err(Stop::Unknown),
            Kind::Withheld => Err(Stop::Withheld),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match host::kind(&self.0) {
            Kind::Absent | Kind::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Stop> {
        if name == HANDLE {
            HANDED.set(Some(self.0.clone()));
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        match host::kind(&self.0) {
            Kind::Text => json(&self.0).deserialize_enum(name, variants, visitor).map_err(de::Error::custom),
            Kind::Mapping => visitor.visit_enum(MapAccessDeserializer::new(self.entries())),
            _ => self.deserialize_any(visitor),
        }
    }

    /// A field that the type does not have is never read, so it may be unknown or secret.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier
    }
}

/// Takes the value that `deserializer` stands at, without reading it.
pub(crate) fn handle<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Handle, D::Error> {
    deserializer.deserialize_newtype_struct(HANDLE, HandleVisitor)
}

struct HandleVisitor;

impl<'de> Visitor<'de> for HandleVisitor {
    type Value = Handle;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Handle, D::Error> {
        match HANDED.take() {
            Some(handle) => Ok(handle),
            // Under `flatten` or `untagged`, serde has read the value already.
            None => Ok(encode(&serde_json::Value::deserialize(inner)?)),
        }
    }
}
