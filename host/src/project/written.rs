//! What a YAML program shows of a text that Pulumi only knows to be unknown.

use std::collections::BTreeMap;
use std::path::Path;

use super::language::program_file;
use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::model::Resource;
use crate::model::value::Value;
use crate::steps::{Reference, Scope, Template};
use crate::yaml::Document;

/// Stands for an output while a text is filled in. No YAML file can hold it.
const OUTPUT: &str = "\0";

/// The program in a folder, and the config of its stack.
pub struct WrittenProgram<'a> {
    /// The folder.
    pub folder: &'a Path,
    /// The project's name.
    pub project: &'a str,
    /// The stack's config, by the full keys.
    pub config: &'a BTreeMap<String, String>,
}

impl WrittenProgram<'_> {
    /// The known pieces of the property `key` of `resource`, if it is written as a text with `${...}` in it.
    ///
    /// Config and variables that are plain are filled in. Any other reference ends a piece.
    pub fn pieces_of(&self, resource: &Resource, key: &str) -> Option<Vec<String>> {
        let document = Document::read(&program_file(self.folder)?).ok()?;
        let is_it = |(key, declared): &(&String, &Value)| {
            let type_token = declared.get("type").and_then(Value::as_text);
            declared.get("name").and_then(Value::as_text).unwrap_or(key) == resource.name
                && type_token.is_some_and(|written| written.eq_ignore_ascii_case(&resource.type_token))
        };
        let [(_, declared)] = document.value().get("resources")?.as_map()?.iter().filter(is_it).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let template = Template::parse(declared.under(&["properties", key])?.as_text()?).ok()?;
        let text =
            template.evaluate(&Plain { program: self, sections: document.value() }, &Budget::for_program()).ok()?;
        Some(text.as_text()?.split(OUTPUT).map(str::to_owned).collect())
    }
}

/// What is known without evaluating the program.
struct Plain<'a> {
    program: &'a WrittenProgram<'a>,
    sections: &'a Value,
}

impl Scope for Plain<'_> {
    fn resolve(&self, Reference { root, path }: &Reference) -> Result<Value, Diagnostic> {
        let known = match self.sections.under(&["variables", root]) {
            Some(variable) => variable.at(path).and_then(Value::spelling).filter(|text| !text.contains('$')),
            None if !path.is_empty() || self.sections.under(&["resources", root]).is_some() => None,
            None => {
                self.program.config.get(&format!("{}:{root}", self.program.project)).map(Into::into).or_else(|| {
                    let declared = self.sections.under(&["config", root])?;
                    declared.get("value").or(declared.get("default")).unwrap_or(declared).spelling()
                })
            }
        };
        Ok(known.as_deref().unwrap_or(OUTPUT).into())
    }
}
