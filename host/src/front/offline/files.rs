//! The files and assets that a program names.

use std::path::Path;

use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Opaque, Value};
use crate::yaml;

/// The text of `file` in the program's `folder`. No error shows a name that is secret.
pub(super) fn read_file(folder: &Path, file: &str, is_secret: bool) -> Result<String, Diagnostic> {
    yaml::read_text_as(if is_secret { "[secret]" } else { file }, &folder.join(file))
}

/// The text of a string asset or a file asset.
pub(super) fn read_asset(folder: &Path, asset: &Value) -> Result<String, Diagnostic> {
    if let Data::Opaque(Opaque { kind: "asset", content }) = asset.data() {
        if let Some(text) = content.get("text").and_then(Value::as_text) {
            return Ok(text.to_owned());
        }
        if let Some(file) = content.get("path").and_then(Value::as_text) {
            return read_file(folder, file, asset.is_secret());
        }
    }
    Err(Diagnostic::new("offline, a chart can take only a `fn::stringAsset` or a `fn::fileAsset`"))
}
