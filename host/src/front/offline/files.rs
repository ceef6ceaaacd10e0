//! The files and assets that a program names.

use super::Evaluator;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Opaque, Value};
use crate::yaml;

impl Evaluator<'_> {
    /// The text of a file in the program's folder. No error shows a name that is secret.
    pub(super) fn read_file(&self, file: &str, is_secret: bool) -> Result<String, Diagnostic> {
        yaml::read_text_as(if is_secret { "[secret]" } else { file }, &self.folder.join(file))
    }

    /// The text of a string asset or a file asset.
    pub(super) fn read_asset(&self, asset: &Value) -> Result<String, Diagnostic> {
        let content = match asset.data() {
            Data::Opaque(Opaque { kind: "asset", content }) => Some(content),
            _ => None,
        };
        let field = |key| content.and_then(|content| content.get(key)?.as_text());
        match (field("text"), field("path")) {
            (Some(text), _) => Ok(text.to_owned()),
            (_, Some(file)) => self.read_file(file, asset.is_secret()),
            _ => Err(Diagnostic::new("offline, a chart can take only a `fn::stringAsset` or a `fn::fileAsset`")),
        }
    }
}
