//! The file that makes a folder a policy pack.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Secrets, Value};
use crate::steps::{Level, NoScope, StepSource};
use crate::yaml::Document;

/// A `PulumiPolicy.yaml`.
pub struct PolicyFile {
    /// The pack's name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Its steps. They cannot refer to a stack's config, so a stack cannot loosen them.
    pub steps: StepSource,
}

impl PolicyFile {
    /// What the file is called.
    pub const NAME: &str = "PulumiPolicy.yaml";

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
        let name = text("name").or_else(|| folder_name(folder)).unwrap_or_default();
        Ok(Self { name, version: text("version").unwrap_or_else(|| "0.0.0".to_owned()), steps })
    }

    /// Reads a file for `--policy-pack-config`, as the engine does: for each name a level, or a map that may hold one.
    pub fn read_configuration(file: &Path) -> Result<BTreeMap<String, (Option<Level>, Value)>, Diagnostic> {
        let document = Document::read(file)?;
        let not_a_map = || Diagnostic::new("a policy's configuration maps the names of steps to levels or settings");
        let mut configs = BTreeMap::new();
        for (name, config) in document.value().as_map().ok_or_else(|| not_a_map().at(document.locate(&[])))? {
            let mut settings = config.as_map().cloned().unwrap_or_default();
            let level = if config.as_map().is_some() {
                settings.shift_remove("enforcementLevel")
            } else {
                Some(config.clone())
            };
            let level = level.map(|level| serde_json::from_value(level.to_json(Secrets::Redact))).transpose();
            let level = level.map_err(|_| {
                let hint = "the levels are `remediate`, `mandatory`, `advisory` and `disabled`";
                Diagnostic::new("this is not a level").hint(hint).at(document.locate(&[name.as_str().into()]))
            })?;
            configs.insert(name.clone(), (level, settings.into()));
        }
        Ok(configs)
    }
}

fn folder_name(folder: &Path) -> Option<String> {
    Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned())
}
