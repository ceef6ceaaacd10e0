//! The tags that a property holds, as far as they can be seen.

use inlay_sdk::{Kind, Path, TagShape, Value};
use serde_json::Value as Json;

use crate::cloud::Cloud;

/// The tags in one map or list.
#[derive(Default)]
pub struct Known {
    pub tags: Vec<Tag>,
    /// Whether an unknown may be more.
    pub has_unknown: bool,
    /// Whether a secret that has not been read holds more, or a value.
    pub has_secret: bool,
}

pub struct Tag {
    pub key: String,
    /// Nothing if it is unknown, or a secret that has not been read.
    pub value: Option<String>,
    pub is_unknown: bool,
    pub path: Path,
}

impl Known {
    /// Those in `holder`, which lies at `path`.
    pub fn of(holder: &Value, shape: TagShape, path: &Path) -> Self {
        let mut known = Self { has_unknown: holder.kind() == Kind::Unknown, ..Self::default() };
        let json = holder.json();
        known.has_secret = json.to_string().contains("fn::secret");
        match (&json, shape) {
            _ if is_marker(&json) => {}
            (Json::Object(entries), TagShape::Map) => {
                for (key, value) in entries.iter().filter(|(_, value)| !value.is_null()) {
                    known.add(key, value, path.key(key));
                }
            }
            (Json::Array(items), _) => {
                for (index, item) in items.iter().enumerate() {
                    match item["key"].as_str() {
                        Some(key) => known.add(key, &item["value"], path.index(index)),
                        None => known.has_unknown |= is_unknown(item) || is_unknown(&item["key"]),
                    }
                }
            }
            _ => {}
        }
        known
    }

    fn add(&mut self, key: &str, value: &Json, path: Path) {
        let text = (!is_marker(value)).then(|| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        self.tags.push(Tag { key: key.to_owned(), value: text, is_unknown: is_unknown(value), path });
    }

    pub fn get(&self, key: &str, cloud: Cloud) -> Option<&Tag> {
        self.tags.iter().find(|tag| cloud.is_same_key(&tag.key, key))
    }
}

fn is_unknown(json: &Json) -> bool {
    json.get("fn::unknown").is_some()
}

fn is_marker(json: &Json) -> bool {
    is_unknown(json) || json.get("fn::secret").is_some()
}
