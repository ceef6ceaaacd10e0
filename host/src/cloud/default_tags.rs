//! The tags that a provider adds by itself.

use crate::model::value::{Map, Path, Value};

/// The default tags among the `inputs` of a provider for AWS or Google Cloud: a map, which may be unknown or secret.
pub fn default_tags(inputs: &Value) -> Value {
    let within = |holder: &Value, key: &str| {
        let path = Path::from_iter([key]);
        let found = holder.at(&path).or(holder.is_unknown().then_some(holder))?;
        Some(decoded(found).marked(&holder.marks_along(&path)))
    };
    let of_aws = within(inputs, "defaultTags").and_then(|tags| within(&tags, "tags"));
    of_aws
        .or_else(|| within(inputs, "defaultLabels"))
        .filter(|tags| !tags.is_null())
        .unwrap_or_else(|| Map::new().into())
}

/// A stack's config holds a map as JSON text, and so do the inputs that most SDKs give a provider.
fn decoded(value: &Value) -> Value {
    let json = value.as_text().and_then(|text| serde_json::from_str(text).ok());
    json.map_or_else(|| value.clone(), |json| Value::from_marked_json(&json))
}
