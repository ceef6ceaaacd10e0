//! The way in for a `pulumi stack export`.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::wire::options;
use super::wire::properties::unwrap;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::options::{Form, OPTIONS};
use crate::model::value::{Data, Map, Value};
use crate::model::{Ancestor, Class, Resource, SIGNATURE_KEY, UNKNOWN_SENTINELS};
use crate::report::Failure;
use crate::run::Run;

/// A stack's state. An encrypted value in it is unknown.
pub struct Export<'a> {
    name: &'a str,
    text: &'a str,
    resources: Vec<Json>,
}

#[derive(Deserialize)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    deployment: Checkpoint,
}

#[derive(Deserialize)]
struct Checkpoint {
    #[serde(default)]
    resources: Vec<Json>,
}

impl<'a> Export<'a> {
    /// The export in `text`, which messages call `name`, if it is one.
    pub fn recognise(name: &'a str, text: &'a str) -> Result<Option<Self>, Diagnostic> {
        let text = text.trim_start_matches('\u{feff}');
        let head = &text[..text.floor_char_boundary(4096)];
        if !head.trim_start().starts_with('{')
            || !head.contains("\"deployment\"")
            || head.contains("\"apiVersion\"") && !head.contains("\"urn\"")
        {
            return Ok(None);
        }
        // Serde's own message could quote a value.
        let file: File = serde_json::from_str(text).map_err(|error| {
            let is_deep = error.to_string().starts_with("recursion limit exceeded");
            Diagnostic::new(if is_deep {
                "this is nested more than 127 deep"
            } else {
                "this is not a whole stack export"
            })
            .hint("write one with `pulumi stack export`")
            .at(Location::new(name, error.line().max(1), error.column().max(1)))
        })?;
        Ok(Some(Self { name, text, resources: file.deployment.resources }))
    }

    /// Hands the inputs of each resource that the stack manages to `run`, on all cores.
    pub fn check(&self, run: &Run) -> Result<(), Failure> {
        for stored in &self.resources {
            run.introduce(text_at(stored, "urn"), text_at(stored, "parent"));
        }
        let lines = self.lines_of_urns();
        let managed = self.resources.par_iter().filter(|it| it["delete"] != true && it["external"] != true);
        managed.try_for_each(|stored| {
            let line = lines.get(text_at(stored, "urn")).copied().unwrap_or(1);
            run.admit_stored(resource(stored), &Location::new(self.name, line, 1)).map(drop)
        })
    }

    /// References repeat a URN further down, so the first line wins.
    fn lines_of_urns(&self) -> HashMap<String, usize> {
        let mut lines = HashMap::new();
        for (index, line) in self.text.lines().enumerate() {
            if let Some(quoted) = line.trim().strip_prefix("\"urn\": ")
                && let Ok(urn) = serde_json::from_str(quoted.trim_end_matches(','))
            {
                lines.entry(urn).or_insert(index + 1);
            }
        }
        lines
    }
}

fn text_at<'a>(stored: &'a Json, key: &str) -> &'a str {
    stored[key].as_str().unwrap_or_default()
}

fn resource(stored: &Json) -> Resource {
    let urn = text_at(stored, "urn").to_owned();
    let name = Ancestor::of_urn(&urn).map(|own| own.name).unwrap_or_default();
    let mut resource = Resource::new(text_at(stored, "type"), name, decode(stored.get("inputs").unwrap_or(&json!({}))));
    if stored["custom"] != true {
        resource.class = Class::Component;
    }
    Resource { urn, parent: Some(text_at(stored, "parent").to_owned()), options: stored_options(stored), ..resource }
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
