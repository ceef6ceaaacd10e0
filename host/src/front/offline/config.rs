//! The config that a program declares to the YAML host alone.
//!
//! The engine reads `config` in the project file. The host also reads `configuration`, both keys in any letter case,
//! and both in `Main.yaml`.

use std::collections::BTreeMap;

use super::expression::Expressions;
use super::program::Program;
use super::record::{self, field};
use super::stack;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Path, Value};

/// One declared value.
pub(super) struct Setting<'a> {
    /// What the program calls it.
    pub name: &'a str,
    declared: &'a Value,
    path: Path,
}

/// Those of `program`. Where both sections declare a name, `config` holds.
pub(super) fn settings(program: &Program) -> Result<Vec<Setting<'_>>, Diagnostic> {
    let mut settings = Vec::new();
    let config = field(program.document.value(), "config");
    for section in ["config", "configuration"] {
        for (name, declared, path) in program.section(section)? {
            let is_for_engine = program.is_project_file && path[0] == "config".into();
            let is_repeated = section != "config" && config.is_some_and(|config| config.get(name).is_some());
            if !is_for_engine && !is_repeated {
                settings.push(Setting { name, declared, path });
            }
        }
    }
    Ok(settings)
}

impl Setting<'_> {
    /// Its value. `stored` is the stack's config, as the engine passes it.
    pub(super) fn evaluate(
        &self,
        project: &str,
        stored: &BTreeMap<String, Value>,
        expressions: &Expressions<'_>,
    ) -> Result<Value, Diagnostic> {
        let Self { name, declared, path } = self;
        let config = expressions.scope.config;
        let key = field(declared, "name").and_then(Value::as_text).filter(|key| !key.is_empty()).unwrap_or(name);
        let default = record::entry(declared, "default").or(record::entry(declared, "value"));
        let is_text = match field(declared, "type").and_then(Value::as_text) {
            Some(declared_type) => declared_type.eq_ignore_ascii_case("string"),
            None => default.is_some_and(|(_, default)| default.as_text().is_some()),
        };
        let is_passed = |key: &str| {
            stored.contains_key(&stack::qualify(project, key)) || expressions.program.engine_config.get(key).is_some()
        };
        // What the engine passes under the very name takes the declaration's place, whatever its type.
        let passed = match stored.get(&stack::qualify(project, key)) {
            _ if is_passed(name) => config.get_for_program(name),
            Some(text) if is_text => Some(text.clone()),
            _ if is_passed(key) => config.get(key),
            _ => None,
        };
        let value = match (passed, default) {
            (Some(passed), _) => passed,
            (None, Some((key, default))) => expressions.evaluate(default, &path.join(key))?,
            (None, None) if declared.as_map().is_none() => expressions.evaluate(declared, path)?,
            (None, None) => return Err(stack::not_set(key).at(expressions.program.document.locate_key(path))),
        };
        Ok(if field(declared, "secret").is_some_and(Value::is_true) { value.into_secret() } else { value })
    }
}
