//! A value that the host holds.

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::host::{self, Handle};
use crate::kind::Kind;
use crate::output::Output;
use crate::path::Path;
use crate::{decode, encode};

/// Any value, left with the host until it is read. It may be absent, unknown, secret or an asset.
///
/// As a field of your settings it takes anything, and writing it somewhere keeps its secrecy and its
/// dependencies without reading it.
#[derive(Clone)]
pub struct Value(pub(crate) Handle);

impl Value {
    pub(crate) fn from_host(value: host::Value) -> Self {
        Self(Handle::new(value))
    }

    /// Hands `value` to the host. Any [`Output`] or [`Value`] inside it keeps its meaning.
    pub fn new(value: impl Serialize) -> Self {
        Self(encode::encode(&value))
    }

    /// What it is.
    pub fn kind(&self) -> Kind {
        host::kind(&self.0)
    }

    /// Whether it is a secret or lies inside one.
    pub fn is_secret(&self) -> bool {
        self.0.is_secret()
    }

    /// The URNs of the resources that it came from.
    pub fn dependencies(&self) -> Vec<String> {
        self.0.dependencies()
    }

    /// The value at a path that names one place.
    #[must_use]
    pub fn at(&self, path: impl AsRef<str>) -> Self {
        Self::from_host(self.0.at(path.as_ref()))
    }

    /// The entry called `key`, whatever characters that has.
    #[must_use]
    pub fn get(&self, key: &str) -> Self {
        self.at(Path::default().key(key))
    }

    /// Reads it as a `T`, which is unknown only if a part that `T` needs is.
    ///
    /// Use `Option` where it may be absent or null, and [`Output`] inside `T` to let one part be
    /// unknown by itself.
    pub fn read<T: DeserializeOwned>(&self) -> Result<Output<T>> {
        Output::read(&self.0)
    }

    /// All of it at once, with markers such as `{"fn::unknown": null}` for what cannot be read.
    pub fn json(&self) -> serde_json::Value {
        decode::json(&self.0)
    }

    /// [`Value::json`] as text, for a pack that has a cheaper way to read it.
    pub fn json_text(&self) -> String {
        self.0.json()
    }

    /// The same value with its secrets readable. The call fails unless the step allows `secrets`.
    #[must_use]
    pub fn reveal(&self) -> Self {
        Self::from_host(self.0.reveal())
    }
}

/// It reads nothing.
impl std::fmt::Debug for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Value")
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        encode::part(serializer, &self.0)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        decode::handle(deserializer).map(Self)
    }
}

impl schemars::JsonSchema for Value {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Value".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        true.into()
    }
}
