//! Values as JSON, with markers for what JSON cannot say.

use serde_json::{Value as Json, json};

use super::{Data, Map, Value};

/// The key of `{"fn::unknown": null}`.
pub const UNKNOWN_MARKER: &str = "fn::unknown";
/// The key of `{"fn::secret": VALUE}`.
pub const SECRET_MARKER: &str = "fn::secret";
/// The key of `{"fn::opaque": KIND}`.
pub const OPAQUE_MARKER: &str = "fn::opaque";

/// How to write secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrets {
    /// As `{"fn::secret": "[secret]"}`: the only form that may be shown or stored.
    Redact,
    /// As `{"fn::secret": VALUE}`.
    Mark,
    /// As if they were not secret.
    Expose,
}

impl Value {
    /// This value as JSON. Dependencies are left out.
    pub fn to_json(&self, secrets: Secrets) -> Json {
        if self.is_secret() && secrets == Secrets::Redact {
            return json!({ SECRET_MARKER: "[secret]" });
        }
        let json = match self.data() {
            Data::Null => Json::Null,
            Data::Boolean(truth) => Json::Bool(*truth),
            Data::Number(number) => Json::Number(number.clone()),
            Data::Text(text) => Json::String(text.clone()),
            Data::List(items) => items.iter().map(|item| item.to_json(secrets)).collect(),
            Data::Map(entries) => entries.iter().map(|(key, value)| (key.clone(), value.to_json(secrets))).collect(),
            Data::Opaque(opaque) => json!({ OPAQUE_MARKER: opaque.kind }),
            Data::Unknown => json!({ UNKNOWN_MARKER: null }),
        };
        if self.is_secret() && secrets == Secrets::Mark { json!({ SECRET_MARKER: json }) } else { json }
    }

    /// This value for a message: JSON on one line, with `[secret]` and `[unknown]`, cut short if it is long.
    pub fn brief(&self) -> String {
        let text = self.to_json(Secrets::Redact).to_string();
        let text =
            text.replace(r#"{"fn::secret":"[secret]"}"#, "[secret]").replace(r#"{"fn::unknown":null}"#, "[unknown]");
        match text.char_indices().nth(200) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    }

    /// Reads JSON in which `{"fn::unknown": null}` is an unknown and `{"fn::secret": VALUE}` a secret.
    pub fn from_marked_json(json: &Json) -> Self {
        let Ok(value) = Self::from_json_with::<std::convert::Infallible>(json, &mut |key, inside| {
            Ok(match key {
                UNKNOWN_MARKER => Some(Self::unknown()),
                SECRET_MARKER => Some(Self::from_marked_json(inside).into_secret()),
                _ => None,
            })
        });
        value
    }

    /// Reads JSON, and asks `marker` whether each map of one entry stands for something else.
    pub fn from_json_with<E>(
        json: &Json,
        marker: &mut impl FnMut(&str, &Json) -> Result<Option<Self>, E>,
    ) -> Result<Self, E> {
        let data = match json {
            Json::Null => Data::Null,
            Json::Bool(truth) => Data::Boolean(*truth),
            Json::Number(number) => Data::Number(number.clone()),
            Json::String(text) => Data::Text(text.clone()),
            Json::Array(items) => {
                Data::List(items.iter().map(|item| Self::from_json_with(item, marker)).collect::<Result<_, E>>()?)
            }
            Json::Object(object) => {
                let mut entries = Map::with_capacity(object.len());
                for (key, inside) in object {
                    if object.len() == 1
                        && let Some(value) = marker(key, inside)?
                    {
                        return Ok(value);
                    }
                    entries.insert(key.clone(), Self::from_json_with(inside, marker)?);
                }
                Data::Map(entries)
            }
        };
        Ok(data.into())
    }
}

/// Secrets are redacted.
impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json(Secrets::Redact).serialize(serializer)
    }
}
