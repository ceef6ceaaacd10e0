//! The values that the provider hands to Helm for a Release.

use std::path::Path;

use super::switches::is_on;
use crate::kubernetes::chart::{merge, merged_files};
use crate::model::Resource;
use crate::model::value::{Data, Map, Value};

/// `valueYamlFiles` in order, and then `values`.
///
/// Unless it has `allowNullValues`, the provider drops nulls and empty lists, so that the chart's defaults hold.
/// Its versions differ in that.
pub(super) struct Values {
    /// As the provider is expected to pass them.
    pub expected: Value,
    /// As another version may, if that is not the same.
    pub alternative: Option<Value>,
}

impl Values {
    /// For `release`, whose paths are relative to `folder`. The error holds no secret.
    pub(super) fn of(release: &Resource, folder: &Path) -> Result<Self, String> {
        // What is made from such a file could not be told from what is no secret.
        if release.props.get("valueYamlFiles").is_some_and(|assets| assets.marks_within().secret) {
            return Err("one of its `valueYamlFiles` is a secret".to_owned());
        }
        let from_files = merged_files(&release.props, folder).map_err(|error| error.cause().to_owned())?;
        let stated = release.props.get("values").cloned().unwrap_or_else(|| Map::new().into());
        if stated.contains(&|value| matches!(value.data(), Data::Opaque(_))) {
            return Err("its `values` hold an asset".to_owned());
        }
        let whole = merge(&from_files, &stated);
        let merged = merge(&without(&from_files, Value::is_null), &without(&stated, Value::is_null));
        let pruned = without(&merged, |value| value.as_list().is_some_and(<[Value]>::is_empty));
        let (expected, other) = if is_on(release, "allowNullValues") { (whole, pruned) } else { (pruned, whole) };
        let alternative = (other != expected).then_some(other);
        Ok(Self { expected, alternative })
    }
}

fn without(value: &Value, is_dropped: fn(&Value) -> bool) -> Value {
    match value.data() {
        Data::Map(entries) => {
            let kept = entries.iter().filter(|(_, entry)| !is_dropped(entry));
            kept.map(|(key, entry)| (key.clone(), without(entry, is_dropped))).collect::<Map>().into()
        }
        Data::List(items) => {
            items.iter().filter(|item| !item.is_null()).map(|item| without(item, is_dropped)).collect::<Vec<_>>().into()
        }
        _ => value.clone(),
    }
}
