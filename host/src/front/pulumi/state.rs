//! The resources in a `pulumi stack export`.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::lineage::Lineage;
use super::wire::properties::unwrap;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::value::{Data, Map, Value};
use crate::model::{Ancestor, Class, Resource, SIGNATURE_KEY, STACK_TYPE, UNKNOWN_SENTINELS};

/// The options that state keeps, each with its name there.
const OPTIONS: [(&str, &str); 9] = [
    ("additionalSecretOutputs", "additionalSecretOutputs"),
    ("aliases", "aliases"),
    ("deletedWith", "deletedWith"),
    ("dependsOn", "dependencies"),
    ("ignoreChanges", "ignoreChanges"),
    ("protect", "protect"),
    ("provider", "provider"),
    ("replaceOnChanges", "replaceOnChanges"),
    ("retainOnDelete", "retainOnDelete"),
];

#[derive(Deserialize)]
struct Export {
    #[serde(rename = "version")]
    _version: u32,
    deployment: Checkpoint,
}

#[derive(Deserialize)]
struct Checkpoint {
    #[serde(default)]
    resources: Vec<Json>,
}

/// The managed resources in `text` with their inputs, if it is a stack export. An encrypted value is unknown.
pub fn resources_in(name: &str, text: &str) -> Result<Option<Vec<(Resource, Location)>>, Diagnostic> {
    let text = text.trim_start_matches('\u{feff}');
    let head = &text[..text.floor_char_boundary(4096)];
    if !head.trim_start().starts_with('{')
        || !head.contains("\"deployment\"")
        || head.contains("\"apiVersion\"") && !head.contains("\"urn\"")
    {
        return Ok(None);
    }
    // Serde's own message could quote a value.
    let export: Export = serde_json::from_str(text).map_err(|error| {
        let is_deep = error.to_string().starts_with("recursion limit exceeded");
        Diagnostic::new(if is_deep { "this is nested more than 127 deep" } else { "this is not a whole stack export" })
            .hint("write one with `pulumi stack export`")
            .at(Location::new(name, error.line().max(1), error.column().max(1)))
    })?;
    let field = |stored: &Json, key: &str| stored[key].as_str().unwrap_or_default().to_owned();
    let stored = &export.deployment.resources;
    let mut lineage = Lineage::default();
    stored.iter().for_each(|it| _ = lineage.add(&field(it, "urn"), &field(it, "parent")));
    let lines = text.lines().enumerate().filter_map(|(index, line)| {
        let urn = line.trim().strip_prefix("\"urn\": ")?.trim_end_matches(',');
        Some((serde_json::from_str::<String>(urn).ok()?, index + 1))
    });
    // References repeat a URN further down, so the first line wins.
    let lines: HashMap<String, usize> = lines.collect::<Vec<_>>().into_iter().rev().collect();

    let managed = stored.iter().filter(|it| it["type"] != STACK_TYPE && it["delete"] != true && it["external"] != true);
    let resources = managed.map(|stored| {
        let (urn, parent) = (field(stored, "urn"), field(stored, "parent"));
        let own_name = Ancestor::of_urn(&urn).map(|own| own.name).unwrap_or_default();
        let mut resource =
            Resource::new(field(stored, "type"), own_name, decode(stored.get("inputs").unwrap_or(&json!({}))));
        resource.ancestors = lineage.ancestors(&parent);
        let options = OPTIONS.iter().filter_map(|(option, key)| Some(((*option).to_owned(), decode(stored.get(key)?))));
        resource.options = options.collect::<Map>().into();
        if stored["custom"] != true {
            resource.class = Class::Component;
        }
        let location = Location::new(name, lines.get(&urn).copied().unwrap_or(1), 1);
        (Resource { urn, parent: Some(parent), ..resource }, location)
    });
    Ok(Some(resources.collect()))
}

fn decode(json: &Json) -> Value {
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
