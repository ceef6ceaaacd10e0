//! The secrets in a stack's config, for a plugin that has no project file to type them by.

use std::collections::BTreeMap;

use crate::model::value::Value;

/// The values of `config` that the engine calls secret.
///
/// It passes a list or a map as one JSON text, without saying which part is the secret. So all the parts count.
pub fn secrets(config: &BTreeMap<String, String>, secret_keys: &[String]) -> Value {
    let mut secrets = Vec::new();
    for text in secret_keys.iter().filter_map(|key| config.get(key)) {
        secrets.push(Value::from(text.as_str()));
        if let Ok(json) = serde_json::from_str(text) {
            secrets.push(Value::from_marked_json(&json));
        }
    }
    Value::from(secrets).into_secret()
}
