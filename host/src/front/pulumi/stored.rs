//! One resource, as Pulumi's state has it.

use serde_json::{Value as Json, json};

use super::wire::options;
use super::wire::properties::unwrap;
use crate::model::options::{Form, OPTIONS};
use crate::model::value::{Data, Map, Value};
use crate::model::{Ancestor, Class, Resource, SIGNATURE_KEY, UNKNOWN_SENTINELS};

pub(super) fn text_at<'a>(stored: &'a Json, key: &str) -> &'a str {
    stored[key].as_str().unwrap_or_default()
}

pub(super) fn resource(stored: &Json) -> Result<Resource, String> {
    let urn = text_at(stored, "urn").to_owned();
    let name = Ancestor::of_urn(&urn).map(|own| own.name).unwrap_or_default();
    let mut resource = Resource::new(text_at(stored, "type"), name, decode(stored.get("inputs").unwrap_or(&json!({}))));
    if stored["custom"] == true {
        resource = resource.typed_as_created()?;
    } else {
        resource.class = Class::Component;
    }
    Ok(Resource {
        urn,
        parent: Some(text_at(stored, "parent").to_owned()),
        options: stored_options(stored),
        ..resource
    })
}

fn stored_options(stored: &Json) -> Value {
    let mut found = Map::new();
    for option in &OPTIONS {
        let Some(json) = option.state_key.and_then(|key| stored.get(key)) else { continue };
        let value = if option.form == Some(Form::Timeouts) {
            let seconds = options::OPERATIONS.map(|operation| json[operation].as_f64().unwrap_or_default());
            Value::from_marked_json(&options::timeouts_of_seconds(seconds))
        } else {
            decode(json)
        };
        found.insert(option.name.to_owned(), value);
    }
    found.sort_keys();
    found.into()
}

/// An encrypted value is unknown.
pub(super) fn decode(json: &Json) -> Value {
    match json {
        Json::Array(items) => items.iter().map(decode).collect::<Vec<_>>().into(),
        Json::Object(entries) if entries.contains_key(SIGNATURE_KEY) && entries.contains_key("plaintext") => {
            let inside = entries["plaintext"].as_str().and_then(|text| serde_json::from_str(text).ok());
            inside.as_ref().map_or_else(Value::unknown, decode).into_secret()
        }
        Json::Object(entries) => {
            let (data, marks) = unwrap(entries.iter().map(|(key, entry)| (key.clone(), decode(entry))).collect());
            Value::new(data, marks)
        }
        Json::String(text) if UNKNOWN_SENTINELS.contains(&text.as_str()) => Data::Unknown.into(),
        _ => Value::from_marked_json(json),
    }
}
