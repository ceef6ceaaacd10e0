//! What `${...}` in a program refers to.

use std::cell::RefCell;
use std::collections::HashMap;

use super::go;
use super::outputs::output_of;
use super::program::Program;
use super::record::field;
use super::registry::Registry;
use crate::base::diagnostic::{Diagnostic, nearest};
use crate::model::value::{Data, Map, Marks, Value};
use crate::project::StackConfig;
use crate::steps::{Reference, Scope};

/// The names that a program has at one point.
pub(super) struct ProgramScope<'a> {
    pub program: &'a Program,
    pub config: &'a StackConfig,
    /// The config that only the program declares, by each of its names.
    pub settings: &'a HashMap<String, Value>,
    pub variables: &'a HashMap<String, Value>,
    pub registry: &'a Registry,
    pub gathered: &'a GatheredMarks,
}

/// The marks within each value that a reference has looked into. The value is kept so that its address stays its own.
#[derive(Default)]
pub(super) struct GatheredMarks(RefCell<HashMap<*const (), (Value, Marks)>>);

impl GatheredMarks {
    fn within(&self, value: &Value) -> Marks {
        let mut gathered = self.0.borrow_mut();
        let (_, marks) = gathered.entry(value.address()).or_insert_with(|| (value.clone(), value.marks_within()));
        marks.clone()
    }
}

impl Scope for ProgramScope<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        let name = reference.root.as_str();
        if let Some(resource) = self.registry.by_key(name) {
            return Ok(output_of(resource, &reference.path, self.registry));
        }
        // Config that is set hides a variable of its name.
        let config = self.settings.get(name).cloned().or_else(|| self.config.get_for_program(name));
        let Some(mut root) = config.or_else(|| self.variables.get(name).cloned()) else {
            let declared =
                ["resources", "variables", "config"].iter().filter_map(|key| field(self.program.document.value(), key));
            let names = declared.filter_map(Value::as_map).flat_map(Map::keys).map(String::as_str);
            let unknown = Diagnostic::new(format!("there is no resource, variable or config value called `{name}`"));
            return Err(match nearest(name, names.chain(self.config.names())) {
                Some(near) => unknown.hint(format!("did you mean `{near}`?")),
                None => {
                    unknown.hint(format!("if it is config, pass `--config {name}=VALUE`; for plain text, write `$${{`"))
                }
            });
        };
        if name == "pulumi"
            && let Data::Map(built_in) = root.data_mut()
        {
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
            Some((depth, resource)) => output_of(resource, &reference.path[depth..], self.registry),
            None => reference.follow(&root)?,
        };
        // Pulumi waits for all of a value before it looks inside.
        Ok(if reference.path.is_empty() { found } else { found.marked(&self.gathered.within(&root)) })
    }

    fn spell(&self, value: &Value) -> Option<String> {
        go::print(value)
    }
}
