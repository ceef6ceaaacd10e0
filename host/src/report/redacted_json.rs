//! Hiding copies of secrets in the keys and texts of the JSON report, which stays JSON.

use std::borrow::Cow;
use std::collections::HashMap;

use super::KnownSecrets;
use crate::model::value::{Data, Map, OPAQUE_MARKER, SECRET_MARKER, UNKNOWN_MARKER, Value};

/// Redacts one piece of JSON. Keys that differ only in a secret are numbered, or a reader would keep just one.
pub(super) struct JsonRedactor<'a> {
    secrets: &'a KnownSecrets,
    /// What stands for each key that holds a secret.
    keys: HashMap<String, String>,
    /// How many keys have come out as each text.
    counts: HashMap<String, usize>,
}

impl<'a> JsonRedactor<'a> {
    pub(super) fn new(secrets: &'a KnownSecrets) -> Self {
        Self { secrets, keys: HashMap::new(), counts: HashMap::new() }
    }

    /// What stands for `key`, if it holds a secret.
    fn key(&mut self, key: &str) -> Option<String> {
        if [SECRET_MARKER, UNKNOWN_MARKER, OPAQUE_MARKER].contains(&key) {
            return None;
        }
        let Cow::Owned(redacted) = self.secrets.redact(key) else { return None };
        let shown = self.keys.entry(key.to_owned()).or_insert_with(|| {
            let count = self.counts.entry(redacted.clone()).or_default();
            *count += 1;
            if *count == 1 { redacted } else { format!("{redacted} ({count})") }
        });
        Some(shown.clone())
    }

    /// `value` with each key and each text redacted.
    pub(super) fn value(&mut self, value: &Value) -> Value {
        let data = match value.data() {
            Data::Text(text) => Data::Text(self.secrets.redact(text).into_owned()),
            Data::List(items) => Data::List(items.iter().map(|item| self.value(item)).collect()),
            Data::Map(entries) => {
                let mut redacted = Map::new();
                for (key, entry) in entries {
                    redacted.insert(self.key(key).unwrap_or_else(|| key.clone()), self.value(entry));
                }
                Data::Map(redacted)
            }
            _ => return value.clone(),
        };
        Value::new(data, value.marks().clone())
    }

    /// One line of indented JSON, redacted. Its key stays if that `is_field` of the report itself.
    pub(super) fn line(&mut self, line: &str, is_field: bool) -> String {
        let (mut redacted, mut rest) = (String::new(), line);
        while let Some(start) = rest.find('"') {
            let mut texts = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
            let Some(Ok(text)) = texts.next() else { break };
            let (through_text, after) = rest.split_at(start + texts.byte_offset());
            let shown = match after.starts_with(':') {
                true if is_field => None,
                true => self.key(&text),
                false => Some(self.secrets.redact(&text).into_owned()).filter(|shown| *shown != text),
            };
            match shown {
                Some(shown) => redacted += &format!("{}{}", &rest[..start], serde_json::Value::from(shown)),
                None => redacted += through_text,
            }
            rest = after;
        }
        redacted + rest
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::value::Secrets;

    fn known() -> KnownSecrets {
        let mut known = KnownSecrets::default();
        known.learn(&Value::from_marked_json(&json!({"fn::secret": ["hun\"ter2", "hunter3", "unknown"]})));
        known
    }

    #[test]
    fn a_line_stays_json_and_keeps_the_reports_own_fields() {
        let known = known();
        let mut redactor = JsonRedactor::new(&known);
        let line = r#"  "hun\"ter2": "a hun\"ter2\n","#;
        assert_eq!(redactor.line(line, true), r#"  "hun\"ter2": "a [secret]\n","#);
        assert_eq!(redactor.line(line, false), r#"  "[secret]": "a [secret]\n","#);
        assert_eq!(redactor.line(r#"    "hun\"ter2""#, false), r#"    "[secret]""#);
        assert_eq!(redactor.line(r#"  "fn::unknown": null"#, false), r#"  "fn::unknown": null"#);
    }

    #[test]
    fn keys_that_differ_only_in_a_secret_stay_apart() {
        let value = Value::from_marked_json(&json!({"hun\"ter2": 1, "hunter3": [{"hunter3": "hunter3"}]}));
        let redacted = JsonRedactor::new(&known()).value(&value).to_json(Secrets::Expose);
        assert_eq!(redacted, json!({"[secret]": 1, "[secret] (2)": [{"[secret] (2)": "[secret]"}]}));
    }
}
