//! `helm-release` reads a text of values as the host reads a chart's own.

use serde_json::json;

use crate::helm_release;
use crate::model::value::{Data, Secrets, Value};
use crate::yaml::pieces::pieces;
use crate::yaml::{Dialect, Document};

pub fn check(text: &str) {
    let by_pack = helm_release::yaml::read(text);
    // Helm reads the first document only, and as YAML even if it is JSON.
    if pieces(text).len() > 1 || text.contains("\\u") || text.contains('\t') && text.contains('{') {
        return;
    }
    let Ok(document) = Document::parse("values.yaml", text.to_owned(), Dialect::Kubernetes) else { return };
    let by_host = document.value();
    // The pack refuses these, and says so.
    let is_unsupported =
        text.contains("binary") || text.to_lowercase().contains(".inf") || text.to_lowercase().contains(".nan");
    match by_pack {
        Ok(values) if by_host.as_map().is_some() => assert_eq!(json!(values), by_host.to_json(Secrets::Expose)),
        Ok(values) => assert!(by_host.is_null() && values.is_empty_map()),
        Err(error) => assert!(by_host.as_map().is_none() || is_unsupported, "{error}"),
    }
}
