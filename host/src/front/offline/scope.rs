//! What `${...}` in a program refers to.

use std::collections::HashMap;

use super::go;
use super::program::Program;
use super::registry::Registry;
use crate::base::diagnostic::{Diagnostic, nearest};
use crate::model::value::{Data, Map, Marks, Segment, Value};
use crate::model::{Resource, resource_reference};
use crate::project::StackConfig;
use crate::steps::{Reference, Scope};

/// The names that a program has at one point.
pub(super) struct ProgramScope<'a> {
    pub program: &'a Program,
    pub config: &'a StackConfig,
    pub variables: &'a HashMap<String, Value>,
    pub registry: &'a Registry,
}

/// A resource itself, its URN, or one of its outputs, which only its provider knows.
fn output_of(resource: &Resource, path: &[Segment]) -> Value {
    let mut marks = Marks { secret: false, dependencies: [resource.urn.as_str().into()].into() };
    let Some(Segment::Key(output)) = path.first() else {
        return resource_reference(&resource.urn, Value::unknown()).marked(&marks);
    };
    if output == "urn" {
        return Value::from(resource.urn.as_str()).marked(&marks);
    }
    // The engine makes an output secret if the input in its place was.
    let mut listed = resource.options.get("additionalSecretOutputs").into_iter().flat_map(Value::members);
    marks.secret = resource.props.marks_along(path).secret
        || resource.props.at(path).is_some_and(|input| input.contains(&Value::is_secret))
        || listed.any(|name| name.as_text() == Some(output));
    Value::new(Data::Unknown, marks)
}

impl Scope for ProgramScope<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        let name = reference.root.as_str();
        if let Some(resource) = self.registry.by_key(name) {
            return Ok(output_of(resource, &reference.path));
        }
        let Some(mut root) = self.variables.get(name).cloned().or_else(|| self.config.get_for_program(name)) else {
            let declared =
                ["resources", "variables", "config"].iter().filter_map(|key| self.program.document.value().get(key));
            let names = declared.filter_map(Value::as_map).flat_map(Map::keys).map(String::as_str);
            let unknown = Diagnostic::new(format!("there is no resource, variable or config value called `{name}`"));
            return Err(match nearest(name, names.chain(self.config.names())) {
                Some(near) => unknown.hint(format!("did you mean `{near}`?")),
                None => {
                    unknown.hint(format!("if it is config, pass `--config {name}=VALUE`; for plain text, write `$${{`"))
                }
            });
        };
        if let ("pulumi", Data::Map(built_in)) = (name, root.data_mut()) {
            for (key, folder) in [("cwd", &self.program.folder), ("rootDirectory", &self.program.project_folder)] {
                let folder = folder.join(".").canonicalize().unwrap_or_default();
                built_in.insert(key.to_owned(), folder.to_string_lossy().into_owned().into());
            }
        }
        // A variable may hold a resource, whose outputs lie below it.
        let held = root
            .along(&reference.path)
            .enumerate()
            .find_map(|(depth, value)| Some((depth, self.registry.by_urn(value.urn()?)?)));
        let found = match held {
            Some((depth, resource)) => output_of(resource, &reference.path[depth..]),
            None => reference.follow(&root)?,
        };
        // Pulumi waits for all of a value before it looks inside.
        Ok(if reference.path.is_empty() { found } else { found.marked(&root.marks_within()) })
    }

    fn spell(&self, value: &Value) -> Option<String> {
        go::print(value)
    }
}
