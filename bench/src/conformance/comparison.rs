//! Holding inlay's report against the state that a real `pulumi up` has left.

use inlay::model::SIGNATURE_KEY;
use serde_json::{Value as Json, json};

/// How one program's reports and states compare.
#[derive(Default)]
pub struct Comparison {
    /// The stack's outputs, which must be the same on both sides.
    pub outputs: Values,
    /// The URN, parent and inputs of each resource that inlay shows. Providers add children and inputs.
    pub resources: Values,
}

/// The values that inlay shows, counted by their kind.
#[derive(Default)]
pub struct Values {
    pub known: usize,
    /// A report hides these, so only their secrecy is compared.
    pub secret: usize,
    pub unknown: usize,
    pub differences: Vec<String>,
}

/// Whether the state may have keys that the report lacks.
#[derive(Clone, Copy, PartialEq)]
enum MoreKeys {
    Allowed,
    Differ,
}

impl Comparison {
    /// Adds one run. `export` shows its secrets.
    pub fn add(&mut self, report: &Json, export: &Json) {
        let stored = items(&export["deployment"]["resources"]);
        let stack = stored.iter().find(|resource| resource["type"] == "pulumi:pulumi:Stack");
        self.outputs.compare_entries(&report["outputs"], stack.map_or(&Json::Null, |it| &it["outputs"]), "outputs");

        for shown in items(&report["resources"]) {
            let urn = shown["urn"].as_str().unwrap_or_default();
            let Some(stored) = stored.iter().find(|stored| stored["urn"] == urn) else {
                self.resources.differences.push(format!("the state has no {urn}"));
                continue;
            };
            let name = shown["name"].as_str().unwrap_or_default();
            self.resources.compare(&shown["parent"], &stored["parent"], &format!("{name}'s parent"), MoreKeys::Differ);
            // A component's inputs are not always stored, and a provider's are stored as text.
            if stored["custom"] == true && !urn.contains("pulumi:providers:") {
                let inputs = stored.get("inputs").cloned().unwrap_or(json!({}));
                self.resources.compare(&shown["props"], &inputs, name, MoreKeys::Allowed);
            }
        }
    }
}

impl Values {
    /// Compares two maps, of which an empty one may be left out.
    fn compare_entries(&mut self, shown: &Json, stored: &Json, place: &str) {
        let or_empty = |map: &Json| if map.is_null() { json!({}) } else { map.clone() };
        self.compare(&or_empty(shown), &or_empty(stored), place, MoreKeys::Differ);
    }

    fn compare(&mut self, shown: &Json, stored: &Json, place: &str, more_keys: MoreKeys) {
        let is_secret = stored.get(SIGNATURE_KEY).is_some() && stored.get("plaintext").is_some();
        match (shown, stored) {
            // A report does not say what is in an asset.
            _ if shown.get("fn::unknown").is_some() || shown.get("fn::opaque").is_some() => self.unknown += 1,
            _ if shown.get("fn::secret").is_some() => {
                self.secret += 1;
                if !is_secret {
                    self.differ(place, shown, stored);
                }
            }
            _ if is_secret => self.differences.push(format!("{place} is secret only in the state")),
            (Json::Object(entries), Json::Object(stored_entries)) => {
                for (key, entry) in entries {
                    self.compare(entry, &stored[key], &format!("{place}.{key}"), more_keys);
                }
                for (key, entry) in stored_entries {
                    if more_keys == MoreKeys::Differ && !entries.contains_key(key) {
                        self.differ(&format!("{place}.{key}"), &Json::Null, entry);
                    }
                }
            }
            (Json::Array(items), Json::Array(stored_items)) if items.len() == stored_items.len() => {
                for (index, (item, stored)) in items.iter().zip(stored_items).enumerate() {
                    self.compare(item, stored, &format!("{place}[{index}]"), more_keys);
                }
            }
            _ => {
                self.known += 1;
                // All of Pulumi's numbers are doubles, however they are spelt.
                if shown != stored && !(shown.is_number() && shown.as_f64() == stored.as_f64()) {
                    self.differ(place, shown, stored);
                }
            }
        }
    }

    fn differ(&mut self, place: &str, shown: &Json, stored: &Json) {
        self.differences.push(format!(
            "{place} is {:.200}, but {:.200} in the state",
            shown.to_string(),
            stored.to_string()
        ));
    }
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}
