//! Values as JSON, with markers for what JSON cannot say.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::{Data, Map, Marks, Value};

/// The key of `{"fn::unknown": null}`.
pub const UNKNOWN_MARKER: &str = "fn::unknown";
/// The key of `{"fn::secret": VALUE}`.
pub const SECRET_MARKER: &str = "fn::secret";
/// The key of `{"fn::opaque": KIND}`.
pub const OPAQUE_MARKER: &str = "fn::opaque";

/// How many characters [`Value::brief`] keeps.
pub const BRIEF_CHARACTERS: usize = 200;
/// What [`Value::brief`] puts in the place of the rest. Redaction finds a copy of a secret that was cut short by it.
pub const CUT: &str = "...[cut]";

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
        json!(AsJson(self, secrets))
    }

    /// The text of [`Value::to_json`] on one line, and the marks of everything in it.
    pub fn to_json_text(&self, secrets: Secrets) -> (String, Marks) {
        let mut writer = Writer { text: Vec::with_capacity(128), marks: Marks::default(), secrets };
        writer.value(self);
        (String::from_utf8(writer.text).expect("JSON is UTF-8"), writer.marks)
    }

    /// This value for a message: JSON on one line, with `[secret]` and `[unknown]`, cut short if it is long.
    pub fn brief(&self) -> String {
        let text = self.to_json_text(Secrets::Redact).0;
        let text =
            text.replace(r#"{"fn::secret":"[secret]"}"#, "[secret]").replace(r#"{"fn::unknown":null}"#, "[unknown]");
        match text.char_indices().nth(BRIEF_CHARACTERS) {
            Some((end, _)) => format!("{}{CUT}", &text[..end]),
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

/// Shows JSON, with secrets redacted.
impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.to_json(Secrets::Redact))
    }
}

/// Secrets are redacted.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        AsJson(self, Secrets::Redact).serialize(serializer)
    }
}

/// A value, and how to write the secrets in it.
struct AsJson<'a>(&'a Value, Secrets);

impl Serialize for AsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(value, secrets) = *self;
        match secrets {
            Secrets::Redact if value.is_secret() => serializer.collect_map([(SECRET_MARKER, "[secret]")]),
            Secrets::Mark if value.is_secret() => {
                serializer.collect_map([(SECRET_MARKER, AsJson(&value.data().clone().into(), secrets))])
            }
            _ => match value.data() {
                Data::Null => serializer.serialize_unit(),
                Data::Boolean(truth) => truth.serialize(serializer),
                Data::Number(number) => number.serialize(serializer),
                Data::Text(text) => text.serialize(serializer),
                Data::List(items) => serializer.collect_seq(items.iter().map(|item| AsJson(item, secrets))),
                Data::Map(entries) => {
                    serializer.collect_map(entries.iter().map(|(key, it)| (key, AsJson(it, secrets))))
                }
                Data::Opaque(opaque) => serializer.collect_map([(OPAQUE_MARKER, opaque.kind)]),
                Data::Unknown => serializer.collect_map([(UNKNOWN_MARKER, ())]),
            },
        }
    }
}

/// Writes what has not been edited straight from its source, which is several times cheaper than decoding it.
struct Writer {
    text: Vec<u8>,
    marks: Marks,
    secrets: Secrets,
}

impl Writer {
    /// Only edited maps are taken apart, so no part is read more than twice.
    fn value(&mut self, value: &Value) {
        let (start, source) = (self.text.len(), value.any_source());
        if source.is_some_and(|source| source.write_plain_json(&mut self.text)) {
            return;
        }
        self.text.truncate(start);
        match value.as_map() {
            Some(entries) if source.is_none() && !value.is_secret() => {
                self.marks.add(value.marks());
                self.entries(entries);
            }
            _ => {
                self.marks.add(&value.marks_within());
                self.whole(&AsJson(value, self.secrets));
            }
        }
    }

    fn entries(&mut self, entries: &Map) {
        self.text.push(b'{');
        for (position, (key, entry)) in entries.iter().enumerate() {
            if position > 0 {
                self.text.push(b',');
            }
            self.whole(key);
            self.text.push(b':');
            self.value(entry);
        }
        self.text.push(b'}');
    }

    fn whole(&mut self, part: &impl Serialize) {
        serde_json::to_writer(&mut self.text, part).expect("every key is text");
    }
}
