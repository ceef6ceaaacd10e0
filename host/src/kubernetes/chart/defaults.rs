//! A chart's own default values.

use std::path::Path;

use crate::model::value::Value;
use crate::yaml::{self, Dialect, Document};

/// The `values.yaml` of the chart that `inputs` name, if that is a folder below or beside `folder`.
pub fn defaults(inputs: &Value, folder: &Path) -> Option<Value> {
    let text = yaml::read_text(&folder.join(inputs.get("chart")?.as_text()?).join("values.yaml")).ok()?;
    Some(Document::parse("values.yaml", text, Dialect::Kubernetes).ok()?.value().clone())
}
