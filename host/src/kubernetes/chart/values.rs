//! The values that are handed to Helm.

use std::path::Path;

use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Map, Opaque, Value};
use crate::yaml::{self, Dialect, Document};

/// Those of a Chart with these `inputs`: `valueYamlFiles`, and then `values`, in which an asset stands for its text.
pub fn chart_values(inputs: &Value, folder: &Path) -> Result<Value, Diagnostic> {
    let from_files = merged_files(inputs, folder)?;
    match inputs.get("values") {
        Some(values) => Ok(merge(&from_files, &without_assets(values, folder)?)),
        None => Ok(from_files),
    }
}

/// The `valueYamlFiles` among `inputs`, each laid over those before it. Their paths are relative to `folder`.
pub fn merged_files(inputs: &Value, folder: &Path) -> Result<Value, Diagnostic> {
    let mut merged = Value::from(Map::new());
    for asset in inputs.get("valueYamlFiles").into_iter().flat_map(Value::members) {
        let document = Document::parse("`valueYamlFiles`", text_of(asset, folder)?, Dialect::Kubernetes)?;
        merged = merge(&merged, document.value());
    }
    Ok(merged)
}

/// Helm's merge: maps combine key by key, and anything else in a map replaces what was there.
pub fn merge(base: &Value, over: &Value) -> Value {
    let (Some(bases), Some(overs)) = (base.as_map(), over.as_map()) else { return base.clone() };
    let mut merged = bases.clone();
    for (key, over) in overs {
        let entry = match bases.get(key) {
            Some(base) if base.as_map().is_some() && over.as_map().is_some() => merge(base, over),
            _ => over.clone(),
        };
        merged.insert(key.clone(), entry);
    }
    merged.into()
}

fn without_assets(value: &Value, folder: &Path) -> Result<Value, Diagnostic> {
    Ok(match value.data() {
        Data::Opaque(_) => text_of(value, folder)?.into(),
        Data::List(items) => {
            items.iter().map(|item| without_assets(item, folder)).collect::<Result<Vec<_>, _>>()?.into()
        }
        Data::Map(entries) => {
            let entries = entries.iter().map(|(key, entry)| Ok((key.clone(), without_assets(entry, folder)?)));
            entries.collect::<Result<Map, Diagnostic>>()?.into()
        }
        _ => value.clone(),
    })
}

/// The engine sends an asset's unused fields as empty text, or not at all.
fn text_of(asset: &Value, folder: &Path) -> Result<String, Diagnostic> {
    if let Data::Opaque(Opaque { kind: "asset", content }) = asset.data() {
        let field = |key| content.get(key).and_then(Value::as_text).filter(|text| !text.is_empty());
        if let Some(file) = field("path") {
            return yaml::read_text_as(if asset.is_secret() { "[secret]" } else { file }, &folder.join(file));
        }
        if field("uri").is_none() {
            return Ok(field("text").unwrap_or_default().to_owned());
        }
    }
    Err(Diagnostic::new("to render a chart itself, inlay can take only a `fn::stringAsset` or a `fn::fileAsset`"))
}
