//! A stack's configuration, typed as Pulumi YAML types it.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;
use serde_json::json;

use super::Project;
use super::spelling::{WrittenConfig, respell};
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;
use crate::model::value::{Data, Map, Number, Value};
use crate::steps::{Reference, Scope};

/// What `${...}` in a project's steps can refer to: config, and `pulumi.stack` and its like.
pub struct StackConfig {
    project: Project,
    deployment: Deployment,
    organization: String,
    /// The stack's values as the engine passes them, by `namespace:key`: text, which may be secret.
    values: BTreeMap<String, Value>,
    written: WrittenConfig,
    for_steps: Typed,
    for_program: Typed,
}

/// The values that have been asked for, by name. Typing one reads all of it, and each `${name.key}` asks again.
#[derive(Default)]
struct Typed(Mutex<HashMap<String, Option<Value>>>);

impl Typed {
    fn get_or(&self, name: &str, make: impl FnOnce() -> Option<Value>) -> Option<Value> {
        self.0.lock().entry(name.to_owned()).or_insert_with(make).clone()
    }
}

impl StackConfig {
    /// The configuration of the stack that `deployment` names.
    pub fn new(
        project: &Project,
        deployment: &Deployment,
        organization: &str,
        values: BTreeMap<String, Value>,
    ) -> Self {
        let written = WrittenConfig::of(project, &deployment.stack);
        Self {
            written,
            project: project.clone(),
            deployment: deployment.clone(),
            organization: organization.to_owned(),
            values,
            for_steps: Typed::default(),
            for_program: Typed::default(),
        }
    }

    /// The value that `name` stands for, if it is config or `pulumi`.
    pub fn get(&self, name: &str) -> Option<Value> {
        let Deployment { project, stack, .. } = &self.deployment;
        if name == "pulumi" {
            let built_in = json!({"project": project, "stack": stack, "organization": self.organization});
            return Some(Value::from_marked_json(&built_in));
        }
        let (short, full) = self.short_and_full(name);
        let declared = [["config", short], ["config", &full], ["configuration", short]];
        let declared = declared.iter().find_map(|keys| self.project.get(keys));
        let field = |key| declared.and_then(|declared| declared.get(key));
        let default = field("default").or(field("value")).or(declared.filter(|declared| declared.as_map().is_none()));
        let Some(written) = self.values.get(&full) else { return default.cloned() };

        let is_text = match field("type").and_then(Value::as_text) {
            Some(declared_type) => declared_type.eq_ignore_ascii_case("string"),
            None => field("default").is_some_and(|default| default.as_text().is_some()),
        };
        let value = match written.as_text() {
            Some(text) if !is_text => guess_type(text).marked(written.marks()),
            _ => written.clone(),
        };
        let is_secret = field("secret").is_some_and(Value::is_true);
        Some(if is_secret { value.into_secret() } else { value })
    }

    /// The config in the namespace of a provider's `package`, by its short names.
    pub fn of_package(&self, package: &str) -> Map {
        let declared = self.project.get(&["config"]).and_then(Value::as_map).into_iter().flat_map(Map::keys);
        let entry = |name: &String| Some((name.strip_prefix(package)?.strip_prefix(':')?.to_owned(), self.get(name)?));
        self.values.keys().chain(declared).filter_map(entry).collect()
    }

    /// A name without the project's namespace, and with it.
    fn short_and_full<'a>(&self, name: &'a str) -> (&'a str, String) {
        let project = &self.deployment.project;
        let short = name.strip_prefix(&format!("{project}:")).unwrap_or(name);
        (short, qualify(project, short))
    }

    /// As [`StackConfig::get`], for steps: wherever they use a number or a boolean as text, it is spelt as it was written.
    fn get_for_steps(&self, name: &str) -> Option<Value> {
        self.for_steps.get_or(name, || self.spelt_as_written(name))
    }

    fn spelt_as_written(&self, name: &str) -> Option<Value> {
        let (value, (short, full)) = (self.get(name)?, self.short_and_full(name));
        // A declared string may have been written as a number, and the other way round.
        let text = value.as_text().or_else(|| self.values.get(&full)?.as_text());
        let mut typed = text.map_or_else(|| value.clone(), guess_type).marked(value.marks());
        if let (true, Some(text)) = (typed.is_number_or_boolean(), text) {
            typed = typed.spelt_as(text);
        }
        if let Some(written) = self.written.get([&full, short]) {
            respell(&mut typed, written);
        }
        if value.as_text().is_none() {
            return Some(typed);
        }
        match typed.spelling() {
            Some(spelling) if typed.is_number_or_boolean() => Some(Value::from(&*spelling).marked(value.marks())),
            _ => Some(value),
        }
    }

    /// As [`StackConfig::get`], for the program itself: Pulumi's YAML host guesses the type even of a declared string.
    pub fn get_for_program(&self, name: &str) -> Option<Value> {
        self.for_program.get_or(name, || {
            let value = self.get(name)?;
            Some(value.as_text().map_or_else(|| value.clone(), |text| guess_type(text).marked(value.marks())))
        })
    }

    /// Each value that is set and holds a secret.
    pub fn secrets(&self) -> Value {
        let values = self.names().filter_map(|name| self.get_for_steps(name));
        values.filter(|value| value.contains(&Value::is_secret)).collect::<Vec<_>>().into()
    }

    /// The names of the config values that are set.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let own = format!("{}:", self.deployment.project);
        self.values.keys().map(move |key| key.strip_prefix(&own).unwrap_or(key))
    }
}

/// A config `key` with its namespace, which is the project's unless it states one.
pub fn qualify(project: &str, key: &str) -> String {
    if key.contains(':') { key.to_owned() } else { format!("{project}:{key}") }
}

/// Config is stored as text, which Pulumi YAML takes for what it looks like.
fn guess_type(text: &str) -> Value {
    let leading_zero = text.len() > 1 && text.starts_with('0') && !text.starts_with("0.");
    let number = text.parse::<i64>().ok().map(Number::from).or_else(|| Number::from_f64(text.parse().ok()?));
    match (number, text) {
        _ if leading_zero => text.into(),
        (Some(number), _) => Data::Number(number).into(),
        (_, "t" | "T" | "true" | "True" | "TRUE") => true.into(),
        (_, "f" | "F" | "false" | "False" | "FALSE") => false.into(),
        _ => serde_json::from_str(text).map_or_else(|_| text.into(), |json| Value::from_marked_json(&json)),
    }
}

impl Scope for StackConfig {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        let name = reference.root.as_str();
        if let Some(root) = self.get_for_steps(name) {
            return reference.follow(&root);
        }
        let early = |what| {
            Diagnostic::new(format!(
                "`{reference}` refers to {what}, but a stack's steps are read before the program runs"
            ))
        };
        Err(if self.project.get(&["resources", name]).is_some() {
            early("a resource").hint("settings that are outputs belong on an `inlay:index:Transforms` resource")
        } else if self.project.get(&["variables", name]).is_some() {
            early("a variable").hint("make it a `config` value")
        } else {
            let unset = Diagnostic::new(format!("the stack has no config value `{name}`"));
            match crate::base::diagnostic::nearest(name, self.names()) {
                Some(near) => unset.hint(format!("did you mean `{near}`?")),
                None => {
                    unset.hint(format!("set it with `pulumi config set {name} VALUE`, or write `$${{` for plain text"))
                }
            }
        })
    }
}
