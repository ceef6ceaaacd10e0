//! From the host's values to Rust's, reading only what the type asks for.

use std::cell::Cell;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

use crate::{Kind, Output, Result, Value};

/// The name under which [`Value`] asks a [`Decoder`] for the handle itself.
const HANDLE: &str = "$inlay::Value";

thread_local! {
    /// Serde has no way to pass a handle to a visitor, so it waits here.
    static HANDED: Cell<Option<Value>> = const { Cell::new(None) };
}

pub(crate) fn decode<T: DeserializeOwned>(value: &Value) -> Result<Output<T>> {
    match T::deserialize(Decoder(value.clone())) {
        Ok(known) => Ok(known.into()),
        Err(Stop::Unknown) => Ok(Output::unknown()),
        Err(Stop::Withheld) => Ok(Output::secret(value.clone(), decode)),
        Err(Stop::Invalid(message)) => Err(crate::Error::msg(message)),
    }
}

/// Why decoding ended early.
#[derive(Debug)]
enum Stop {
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

struct Decoder(Value);

impl Decoder {
    fn entries<'de>(&self) -> MapDeserializer<'de, impl Iterator<Item = (String, Self)>, Stop> {
        MapDeserializer::new(self.0.0.keys().into_iter().map(|key| {
            let entry = Self(self.0.get(&key));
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
        match self.0.kind() {
            Kind::Absent => Err(de::Error::custom("nothing is there; read it as an `Option` if that may be")),
            Kind::Null | Kind::Boolean | Kind::Number | Kind::Text => {
                self.0.json().deserialize_any(visitor).map_err(de::Error::custom)
            }
            Kind::Sequence => {
                let items = (0..self.0.0.length()).map(|index| Self(self.0.at(format!("[{index}]"))));
                SeqDeserializer::new(items).deserialize_any(visitor)
            }
            Kind::Mapping => self.entries().deserialize_any(visitor),
            Kind::Opaque => Err(de::Error::custom("an asset or the like can only be read as a `Value`")),
            Kind::Unknown => Err(Stop::Unknown),
            Kind::Withheld => Err(Stop::Withheld),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match self.0.kind() {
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
        match self.0.kind() {
            Kind::Text => self.0.json().deserialize_enum(name, variants, visitor).map_err(de::Error::custom),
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

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Handle;

        impl<'de> Visitor<'de> for Handle {
            type Value = Value;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("any value")
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Value, D::Error> {
                // Under `flatten` or `untagged`, serde has read the value already.
                HANDED.take().map_or_else(|| serde_json::Value::deserialize(inner).map(Value::new), Ok)
            }
        }

        deserializer.deserialize_newtype_struct(HANDLE, Handle)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Output<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer)?.read().map_err(de::Error::custom)
    }
}
