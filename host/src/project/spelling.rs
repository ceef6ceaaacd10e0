//! How config values are spelt in their files. The engine passes on an unquoted `7.20` as `7.2`.

use super::Project;
use crate::model::value::{Data, Truth, Value};
use crate::yaml::Document;

/// The `config` of a stack's file and then that of its project, with numbers and booleans spelt as they are there.
pub(super) struct WrittenConfig {
    stack: Option<Value>,
    project: Vec<Value>,
}

impl WrittenConfig {
    /// A stack's file that is missing or cannot be read spells nothing. Whoever loads its values says what is wrong.
    pub(super) fn of(project: &Project, stack: &str) -> Self {
        let files = project.stack_files(stack);
        let stack = files.iter().find_map(|file| Document::read(file).ok()).and_then(|file| file.as_written("config"));
        let sections = ["config", "configuration"].iter().filter_map(|key| project.document.as_written(key));
        Self { stack, project: sections.collect() }
    }

    /// What is written for the config value that has these `names`.
    pub(super) fn get(&self, names: [&str; 2]) -> Option<&Value> {
        if let Some(written) = names.iter().find_map(|name| self.stack.as_ref()?.get(name)) {
            return Some(written);
        }
        let declared = self.project.iter().find_map(|section| names.iter().find_map(|name| section.get(name)))?;
        Some(declared.get("default").or(declared.get("value")).unwrap_or(declared))
    }
}

/// Gives each number and boolean in `value` the spelling of the equal one at its place in `written`.
pub(super) fn respell(value: &mut Value, written: &Value) {
    if value.is_number_or_boolean() {
        if let (Truth::Yes, Some(spelling)) = (value.equals(written), written.spelling()) {
            *value = value.spelt_as(&spelling);
        }
        return;
    }
    match value.data_mut() {
        Data::List(items) => {
            for (item, written) in items.iter_mut().zip(written.members()) {
                respell(item, written);
            }
        }
        Data::Map(entries) => {
            for (key, entry) in entries {
                if let Some(written) = written.get(key) {
                    respell(entry, written);
                }
            }
        }
        _ => {}
    }
}
