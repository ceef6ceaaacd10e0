//! The text in a JSON document. It borrows from the document, which is far cheaper than `serde_json::Value`.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

pub enum Texts<'a> {
    Text(Cow<'a, str>),
    List(Vec<Self>),
    /// Each key is a [`Texts::Text`].
    Map(Vec<(Self, Self)>),
    Other,
}

impl Texts<'_> {
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The text of the entry called `key`, if this is a map that has one.
    pub fn get(&self, key: &str) -> Option<&str> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(name, _)| name.as_str() == Some(key))?.1.as_str()
    }
}

impl<'a> Deserialize<'a> for Texts<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Gatherer)
    }
}

struct Gatherer;

impl<'a> Visitor<'a> for Gatherer {
    type Value = Texts<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Texts<'a>, E> {
        Ok(Texts::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Texts<'a>, E> {
        Ok(Texts::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Texts<'a>, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Texts::List)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Texts<'a>, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Texts::Map)
    }

    fn visit_unit<E>(self) -> Result<Texts<'a>, E> {
        Ok(Texts::Other)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Texts<'a>, E> {
        Ok(Texts::Other)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Texts<'a>, E> {
        Ok(Texts::Other)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Texts<'a>, E> {
        Ok(Texts::Other)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Texts<'a>, E> {
        Ok(Texts::Other)
    }
}
