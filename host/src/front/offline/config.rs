//! The config that a program declares to the YAML host alone.
//!
//! The engine reads `config` in the project file. The host also reads `configuration`, both keys in any letter case,
//! and both in `Main.yaml`.

use std::collections::BTreeMap;

use super::config_type::ConfigType;
use super::expression::Expressions;
use super::program::Program;
use super::record::{self, field};
use super::stack;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Path, Value};
use crate::project::qualify;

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
        let Self { name, declared, .. } = self;
        let is_passed =
            stored.contains_key(&qualify(project, name)) || expressions.program.engine_config.get(name).is_some();
        // What the engine passes under the very name takes the declaration's place, whatever its type.
        let value = match expressions.scope.config.get_for_program(name) {
            Some(passed) if is_passed => passed,
            _ => self.as_declared(project, stored, expressions)?,
        };
        Ok(if field(declared, "secret").is_some_and(Value::is_true) { value.into_secret() } else { value })
    }

    /// The value under the declaration's `name`, or else its default.
    fn as_declared(
        &self,
        project: &str,
        stored: &BTreeMap<String, Value>,
        expressions: &Expressions<'_>,
    ) -> Result<Value, Diagnostic> {
        let Self { name, declared, path } = self;
        let program = expressions.program;
        let at_name = |error: Diagnostic| error.at(program.document.locate_key(path));
        let default = record::entry(declared, "default");
        let default = default.map(|(key, default)| expressions.evaluate(default, &path.join(key))).transpose()?;
        let config_type = self.config_type(default.as_ref()).map_err(at_name)?;

        let key = field(declared, "name").and_then(Value::as_text).filter(|key| !key.is_empty()).unwrap_or(name);
        if let Some(value) = stored.get(&qualify(project, key)) {
            return config_type.read(value).ok_or_else(|| at_name(stack::wrong_value(key)));
        }
        let from_project = program.engine_config.get(key).and_then(|_| expressions.scope.config.get(key));
        from_project.or(default).ok_or_else(|| at_name(stack::not_set(key)))
    }

    /// The type that is declared or that the `default` has. If there are both, they must agree.
    fn config_type(&self, default: Option<&Value>) -> Result<ConfigType, Diagnostic> {
        let Self { name, declared, .. } = self;
        let stated = field(declared, "type").map(|written| {
            written.as_text().and_then(ConfigType::for_host).ok_or_else(|| stack::unknown_type(ConfigType::HOST_NAMES))
        });
        let stated = stated.transpose()?;
        let Some(default) = default else {
            return stated
                .ok_or_else(|| Diagnostic::new(format!("the config value `{name}` needs a `type` or a `default`")));
        };
        // It comes of a function that inlay does not know.
        if default.contains(&Value::is_unknown) {
            return Ok(stated.unwrap_or(ConfigType::Text));
        }
        let Some(found) = ConfigType::of_default(default) else {
            let untyped = Diagnostic::new(format!("Pulumi YAML cannot tell the type of the default of `{name}`"));
            return Err(untyped.hint("it takes a text, a number, a boolean, a list of one of those, or a map"));
        };
        match stated {
            Some(ConfigType::Integer) if ConfigType::Integer.holds(default) => Ok(ConfigType::Integer),
            Some(stated) if stated != found => Err(stack::wrong_default(name)),
            _ => Ok(found),
        }
    }
}
