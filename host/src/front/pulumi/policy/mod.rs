//! `runtime: inlay` in a `PulumiPolicy.yaml`: each step is a policy, for programs in any language.

mod analyzer;
mod kept;
mod service;

use std::path::Path;
use std::sync::Arc;

pub use self::service::{Policy, start};
use crate::base::diagnostic::Diagnostic;
use crate::model::value::Value;
use crate::steps::{Level, NoScope, StepSource, WayIn};
use crate::yaml::Document;

/// The file that makes a folder a policy pack.
pub const FILE: &str = "PulumiPolicy.yaml";

/// What a policy can carry out.
pub const WAY_IN: WayIn = WayIn {
    default_level: Level::Mandatory,
    options: Err("a policy can only read options: use `level: mandatory`, or run the step under `runtime: inlay`"),
    omit: Err("a policy cannot drop a resource: use `level: mandatory` to block it"),
    secrecy: Ok(()),
};

/// A `PulumiPolicy.yaml`.
pub struct PolicyFile {
    name: String,
    version: String,
    /// Its steps. They cannot refer to a stack's config, so a stack cannot loosen them.
    pub steps: StepSource,
}

impl PolicyFile {
    /// Reads the file.
    pub fn read(file: &Path) -> Result<Self, Diagnostic> {
        let document = Arc::new(Document::read(file)?);
        let folder = file.parent().unwrap_or(file);
        let steps = StepSource::in_document(&document, folder, &NoScope)?;
        if document.value().get("transforms").is_none_or(|steps| steps.members().next().is_none()) {
            let empty = Diagnostic::new("the policy pack has no steps, so it would pass everything");
            return Err(empty.hint("list them under `transforms:`").at(document.locate(&[])));
        }
        let text = |key| document.value().get(key).and_then(Value::spelling).map(String::from);
        let folder_name = || Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned());
        let name = text("name").or_else(folder_name).unwrap_or_default();
        Ok(Self { name, version: text("version").unwrap_or_else(|| "0.0.0".to_owned()), steps })
    }
}
