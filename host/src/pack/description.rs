//! Reading a pack's answer to `describe`, which is as untrusted as the rest of it.

use std::collections::HashSet;

use super::settings;
use crate::model::call::{Description, need};

/// The longest answer to `describe`, in bytes.
const MAX_DESCRIPTION_BYTES: usize = 1 << 20;
/// The most transforms in a pack. A step may run them all, each with limits of its own.
const MAX_TRANSFORMS: usize = 256;

/// An error is the end of a sentence that starts with "its description".
pub(super) fn parse(json: &str) -> Result<Description, String> {
    if json.len() > MAX_DESCRIPTION_BYTES {
        return Err(format!("is larger than {} MiB", MAX_DESCRIPTION_BYTES >> 20));
    }
    let description: Description = serde_json::from_str(json).map_err(|error| format!("is malformed: {error}"))?;
    if description.transforms.len() > MAX_TRANSFORMS {
        return Err(format!("lists more than {MAX_TRANSFORMS} transforms"));
    }
    settings::check_cost(&description).map_err(|cause| format!("has a schema for settings that {cause}"))?;
    let mut names = HashSet::new();
    for transform in &description.transforms {
        if let Some(need) = transform.needs.iter().find(|it| !need::ALL.contains(&it.as_str())) {
            return Err(format!("says that it needs `{need}`, which this version lacks: upgrade inlay"));
        }
        if !names.insert(&transform.name) {
            return Err(format!("lists the transform `{}` twice", transform.name));
        }
    }
    if description.transforms.is_empty() {
        return Err("lists no transform".to_owned());
    }
    Ok(description)
}
