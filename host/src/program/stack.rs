//! The stack to evaluate for, and its configuration.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::call::Deployment;
use crate::diagnostic::Diagnostic;
use crate::project::{Project, StackConfig};
use crate::value::{Data, Map, Marks, Path, Secrets, Value};
use crate::yaml::{self, Dialect, Document};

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

fn read(file: &std::path::Path) -> Result<Document, Diagnostic> {
    Document::parse(&file.display().to_string(), yaml::read_text(file)?, Dialect::Pulumi)
}

/// The document that holds the program, and the folder that the program runs in.
pub(super) fn program_of(project: &Project) -> Result<(Arc<Document>, PathBuf), Diagnostic> {
    let runtime = project.get(&["runtime", "name"]).or(project.get(&["runtime"])).and_then(Value::as_text);
    let refuse =
        |cause: String, hint| Diagnostic::new(cause).hint(hint).at(project.document.locate(&["runtime".into()]));
    let language = if runtime == Some("inlay") { Some(project.language()?) } else { runtime };
    if language != Some("yaml") || project.get(&["runtime", "options", "compiler"]).is_some() {
        return Err(refuse("only a Pulumi YAML program can be previewed offline".into(), "use `pulumi preview`"));
    }
    if runtime != Some("inlay") && project.get(&["transforms"]).is_some() {
        return Err(refuse("under this runtime, Pulumi would ignore `transforms:`".into(), "write `runtime: inlay`"));
    }
    let folder = project.folder.join(project.get(&["main"]).and_then(Value::as_text).unwrap_or_default());
    let main = ["Main.json", "Main.yaml"].iter().map(|name| folder.join(name)).find(|file| file.is_file());
    Ok((main.map_or(Ok(project.document.clone()), |file| read(&file).map(Arc::new))?, folder))
}

/// The deployment, and the stack's config as the engine would pass it.
pub(super) fn load(
    project: &Project,
    choice: &StackChoice,
) -> Result<(Deployment, BTreeMap<String, Value>), Diagnostic> {
    let name = project.get(&["name"]).and_then(Value::as_text);
    let name = name.ok_or_else(|| Diagnostic::new("the project has no `name`").at(project.document.locate(&[])))?;
    let folder = project.folder.join(project.get(&["stackConfigDir"]).and_then(Value::as_text).unwrap_or_default());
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

    let document = file.as_deref().map(read).transpose()?;
    let stored = document.iter().filter_map(|document| document.value().get("config")?.as_map()).flatten();
    let stored = stored.map(|(key, value)| (key.clone(), as_engine_text(value)));
    let qualify = |key: String| if key.contains(':') { key } else { format!("{name}:{key}") };
    let mut values = BTreeMap::<String, Value>::new();
    for (key, value) in stored.chain(choice.config.iter().cloned()).map(|(key, value)| (qualify(key), value)) {
        // What stands in for an encrypted value is as secret as that was.
        let marks = values.get(&key).map(Value::marks_within).unwrap_or_default();
        values.insert(key, value.marked(&marks));
    }
    Ok((Deployment { project: name.to_owned(), stack, preview: true }, values))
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
    let is_encrypted = |value: &Value| value.as_map().is_some_and(|map| map.len() == 1 && map.contains_key("secure"));
    fn without_ciphertext(value: &Value, is_encrypted: &impl Fn(&Value) -> bool) -> Value {
        let inner = |value| without_ciphertext(value, is_encrypted);
        match value.data() {
            _ if is_encrypted(value) => Value::unknown(),
            Data::List(items) => items.iter().map(inner).collect::<Vec<_>>().into(),
            Data::Map(entries) => entries.iter().map(|(key, it)| (key.clone(), inner(it))).collect::<Map>().into(),
            _ => value.clone(),
        }
    }
    if value.contains(&is_encrypted) {
        return without_ciphertext(value, &is_encrypted).marked(&Marks::SECRET);
    }
    value.spelling().map_or_else(|| value.to_json(Secrets::Expose).to_string(), String::from).into()
}

/// Pulumi refuses to run while a declared value is neither set nor has a default.
pub(super) fn check_required(project: &Project, config: &StackConfig<'_>) -> Result<(), Diagnostic> {
    for section in ["config", "configuration"] {
        let mut declared = project.get(&[section]).and_then(Value::as_map).into_iter().flat_map(Map::keys);
        if let Some(name) = declared.find(|name| config.get(name).is_none()) {
            return Err(Diagnostic::new(format!("the config value `{name}` is not set"))
                .hint(format!("pass `--config {name}=VALUE`, or give it a `default`"))
                .at(project.document.locate_key(&Path::from_iter([section, name]))));
        }
    }
    Ok(())
}
