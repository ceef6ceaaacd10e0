//! The stack to evaluate for, and its configuration.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::config_type::ConfigType;
use super::go;
use super::program::section;
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;
use crate::model::value::{Data, Map, Path, Secrets, Value};
use crate::project::{Project, StackConfig, qualify};
use crate::yaml::Document;

/// What Pulumi calls the organization on a backend that has none.
pub(super) const ORGANIZATION: &str = "organization";
const DEFAULT_STACK: &str = "dev";

/// What the command line says about the stack.
#[derive(Default)]
pub struct StackChoice {
    /// Its name. The default is that of the only `Pulumi.STACK.yaml`, or else `dev`.
    pub name: Option<String>,
    /// Config that overrides the file's, as keys and texts.
    pub config: Vec<(String, Value)>,
    /// The Kubernetes version to render charts for.
    pub kube_version: Option<String>,
}

/// The deployment, and the stack's config as the engine would pass it.
pub(super) fn load(
    project: &Project,
    choice: &StackChoice,
) -> Result<(Deployment, BTreeMap<String, Value>), Diagnostic> {
    let name = project.get(&["name"]).and_then(Value::as_text);
    let name = name.ok_or_else(|| Diagnostic::new("the project has no `name`").at(project.document.locate(&[])))?;
    let folder = project.stack_folder();
    let mut files = stack_files(&folder);
    let stack = match (&choice.name, files.keys().map(String::as_str).collect::<Vec<_>>().as_slice()) {
        (Some(stack), _) => stack.clone(),
        (None, []) => DEFAULT_STACK.to_owned(),
        (None, [only]) => (*only).to_owned(),
        (None, several) => {
            let hint = format!("pick one with `--stack`: `{}`", several.join("`, `"));
            return Err(Diagnostic::new("the project has several stacks").hint(hint));
        }
    };
    let file = files.remove(&stack);
    if file.is_none() && !files.is_empty() {
        let missing = Diagnostic::new(format!("there is no `Pulumi.{stack}.yaml`"));
        return Err(missing.suggest(&stack, files.keys().map(String::as_str)));
    }

    let document = file.as_deref().map(Document::read).transpose()?;
    let stored = document.as_ref().map_or(Ok(None), |document| section(document, "config"))?;
    let stored = stored.into_iter().flatten().map(|(key, value)| (key.clone(), as_engine_text(value)));
    let mut values = BTreeMap::<String, Value>::new();
    for (key, value) in stored.chain(choice.config.iter().cloned()).map(|(key, value)| (qualify(name, &key), value)) {
        // What stands in for an encrypted value is as secret as that was.
        let marks = values.get(&key).map(Value::marks_within).unwrap_or_default();
        values.insert(key, value.marked(&marks));
    }
    // Only the backend knows who owns the stack.
    Ok((Deployment { project: name.to_owned(), stack, preview: true, ..Deployment::default() }, values))
}

fn stack_files(folder: &std::path::Path) -> BTreeMap<String, PathBuf> {
    let entries = std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    let stacks = entries.filter_map(|entry| {
        let file = entry.file_name().into_string().ok()?;
        let (stack, extension) = file.strip_prefix("Pulumi.")?.rsplit_once('.')?;
        matches!(extension, "yaml" | "yml" | "json").then(|| (stack.to_owned(), folder.join(&file)))
    });
    stacks.collect()
}

/// The engine passes every value as text. One that holds anything encrypted is secret as a whole.
fn as_engine_text(value: &Value) -> Value {
    if value.contains(&is_encrypted) {
        let mut hidden = value.clone();
        hidden.change_where(&is_encrypted, &mut |encrypted| *encrypted = Value::unknown());
        return hidden.into_secret();
    }
    let text = match value.data() {
        Data::Null => Some(String::new()),
        Data::Number(number) if number.is_f64() => go::marshal(value),
        _ => value.spelling().map(String::from),
    };
    text.unwrap_or_else(|| value.to_json(Secrets::Expose).to_string()).into()
}

fn is_encrypted(value: &Value) -> bool {
    value.as_map().is_some_and(|entries| entries.len() == 1 && entries.contains_key("secure"))
}

/// Pulumi refuses to run while a declared value is neither set nor has a default.
pub(super) fn check_required(project: &Project, config: &StackConfig) -> Result<(), Diagnostic> {
    let mut declared = project.get(&["config"]).and_then(Value::as_map).into_iter().flat_map(Map::keys);
    match declared.find(|name| config.get(name).is_none()) {
        Some(name) => Err(not_set(name).at(project.document.locate_key(&Path::from_iter(["config", name])))),
        None => Ok(()),
    }
}

/// The engine refuses a type that it does not know, and a default or a `stored` value that is not of the declared type.
pub(super) fn check_types(
    project: &Project,
    deployment: &Deployment,
    stored: &BTreeMap<String, Value>,
) -> Result<(), Diagnostic> {
    for (name, declared) in project.get(&["config"]).and_then(Value::as_map).into_iter().flatten() {
        if declared.get("type").is_none() {
            continue;
        }
        let place = |key| project.document.locate(&Path::from_iter(["config", name, key]));
        let Some(declared_type) = ConfigType::for_engine(declared) else {
            return Err(unknown_type(ConfigType::ENGINE_NAMES).at(place("type")));
        };
        if declared.get("default").is_some_and(|default| !default.is_null() && !declared_type.suits_engine(default)) {
            return Err(wrong_default(name).at(place("default")));
        }
        let Some(value) = stored.get(&qualify(&deployment.project, name)) else { continue };
        // A map or a list is stored as JSON.
        let json = value.as_text().filter(|text| text.starts_with(['{', '[']));
        let parsed = json.and_then(|json| serde_json::from_str(json).ok()).map(|json| Value::from_marked_json(&json));
        if !declared_type.suits_engine(value) && !parsed.is_some_and(|parsed| declared_type.suits_engine(&parsed)) {
            return Err(wrong_value(name).at(place("type")));
        }
    }
    Ok(())
}

pub(super) fn unknown_type(names: &str) -> Diagnostic {
    Diagnostic::new("config cannot have this type here").hint(format!("write {names}"))
}

pub(super) fn wrong_default(name: &str) -> Diagnostic {
    Diagnostic::new(format!("the default of `{name}` is not of its declared type"))
}

pub(super) fn wrong_value(name: &str) -> Diagnostic {
    Diagnostic::new(format!("the stack's value for `{name}` is not of its declared type"))
}

pub(super) fn not_set(name: &str) -> Diagnostic {
    Diagnostic::new(format!("the config value `{name}` is not set"))
        .hint(format!("pass `--config {name}=VALUE`, or give it a `default`"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::Dialect;

    /// The texts are what `pulumi config get` prints.
    #[test]
    fn stored_config_becomes_the_text_that_the_engine_passes() {
        let written = "[1.10, 1.0, 1e3, 007, 012345678901, 12345678901234567890123, True, ~]";
        let stored = Document::parse("Pulumi.dev.yaml", written.to_owned(), Dialect::Pulumi).unwrap();
        let texts: Vec<_> = stored.value().members().map(as_engine_text).collect();
        let expected = ["1.1", "1", "1000", "7", "12345678901", "1.2345678901234568e+22", "true", ""];
        assert_eq!(texts.iter().flat_map(Value::as_text).collect::<Vec<_>>(), expected);
    }
}
