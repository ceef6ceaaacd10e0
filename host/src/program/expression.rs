//! Evaluating the values in a program.

use super::{Evaluator, go};
use crate::call::{Resource, resource_reference};
use crate::diagnostic::Diagnostic;
use crate::pipeline::{Reference, Scope, Template};
use crate::value::{Data, MAX_DEPTH, Map, Marks, Path, Segment, Value};

/// The most that one expression may come to, at 64 bytes for each value plus its text.
/// Variables that each name the last one twice would otherwise double without end.
const MAX_BYTES: usize = 256 << 20;

impl Evaluator<'_> {
    /// The value of `expression`, which is written at `path`.
    pub(super) fn evaluate(&self, expression: &Value, path: &Path) -> Result<Value, Diagnostic> {
        let value = self.evaluate_within(expression, path)?;
        let mut budget = MAX_BYTES;
        if !fits(&value, MAX_DEPTH, &mut budget) {
            let cause = format!("this comes to more than {} MiB, or nests more than {MAX_DEPTH} deep", MAX_BYTES >> 20);
            return Err(Diagnostic::new(cause).at(self.program.locate_key(path)));
        }
        Ok(value)
    }

    pub(super) fn evaluate_within(&self, expression: &Value, path: &Path) -> Result<Value, Diagnostic> {
        let text = |text: &str| Template::parse(text).and_then(|template| template.evaluate(self));
        match expression.data() {
            Data::Text(template) => text(template).map_err(|error| error.at(self.locate(path))),
            Data::List(items) => {
                let items = items.iter().enumerate().map(|(index, item)| self.evaluate_within(item, &path.join(index)));
                Ok(items.collect::<Result<Vec<_>, _>>()?.into())
            }
            Data::Map(entries) => {
                let (mut map, mut marks, mut known) = (Map::new(), Marks::default(), true);
                for (key, entry) in entries {
                    let path = path.join(key.as_str());
                    let at_key = |error: Diagnostic| error.at(self.program.locate_key(&path));
                    if entries.len() == 1 && key.to_ascii_lowercase().starts_with("fn::") {
                        return self.call(key, &self.evaluate(entry, &path)?).map_err(at_key);
                    }
                    let (key, entry) = (text(key).map_err(at_key)?, self.evaluate_within(entry, &path)?);
                    marks.add(key.marks());
                    known &= !key.is_unknown();
                    match key.as_text() {
                        None if known => {
                            return Err(at_key(Diagnostic::new(format!("a key cannot be {}", key.describe()))));
                        }
                        key => map.insert(key.unwrap_or_default().to_owned(), entry),
                    };
                }
                let map = Value::from(map).marked(&marks);
                Ok(if known { map } else { Value::new(Data::Unknown, map.marks_within()) })
            }
            _ => Ok(expression.clone()),
        }
    }
}

fn fits(value: &Value, depth: usize, budget: &mut usize) -> bool {
    let Some(left) = budget.checked_sub(64 + value.as_text().map_or(0, str::len)) else { return false };
    *budget = left;
    value.members().all(|member| depth > 0 && fits(member, depth - 1, budget))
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

impl Scope for Evaluator<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        let name = reference.root.as_str();
        if let Some(resource) = self.by_key(name) {
            return Ok(output_of(resource, &reference.path));
        }
        let Some(mut root) = self.variables.get(name).cloned().or_else(|| self.config.get_for_program(name)) else {
            let declared = ["resources", "variables", "config"].iter().filter_map(|key| self.program.value().get(key));
            let names = declared.filter_map(Value::as_map).flat_map(Map::keys).map(String::as_str);
            let unknown = Diagnostic::new(format!("there is no resource, variable or config value called `{name}`"));
            return Err(match crate::diagnostic::nearest(name, names.chain(self.config.names())) {
                Some(near) => unknown.hint(format!("did you mean `{near}`?")),
                None => {
                    unknown.hint(format!("if it is config, pass `--config {name}=VALUE`; for plain text, write `$${{`"))
                }
            });
        };
        if let ("pulumi", Data::Map(built_in)) = (name, root.data_mut()) {
            for (key, folder) in [("cwd", &self.folder), ("rootDirectory", &self.project.folder)] {
                let folder = folder.join(".").canonicalize().unwrap_or_default();
                built_in.insert(key.to_owned(), folder.to_string_lossy().into_owned().into());
            }
        }
        // A variable may hold a resource, whose outputs lie below it.
        let held = root
            .along(&reference.path)
            .enumerate()
            .find_map(|(depth, value)| Some((depth, self.by_urn(value.urn()?)?)));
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
