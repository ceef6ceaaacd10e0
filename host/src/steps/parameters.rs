//! What fills the `${...}` of a file of steps: the `with` of the step that uses it, and its own `parameters`.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::origin::Origin;
use super::recognise::CEL_KEY;
use super::{Reference, Scope, schema};
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;
use crate::model::value::{Map, Value};
use crate::yaml::Document;

/// The top-level key that declares them.
pub(super) const KEY: &str = "parameters";

/// The JSON Schema of that key.
pub(super) fn declaration_schema() -> Json {
    json!({
        "description": "What the step that uses this file gives it in `with`, for its `${...}`.",
        "type": "object",
        "additionalProperties": {
            "type": ["object", "null"],
            "properties": {
                "default": {"description": "The value if none is given. Without this, one must be."},
                "description": {"type": "string"},
            },
            "additionalProperties": false,
        },
    })
}

pub(super) struct Parameters<'a> {
    given: &'a Value,
    /// Nothing if the file declares none. It then has those that it uses.
    declared: Option<Map>,
    deployment: &'a Deployment,
    used: RefCell<BTreeSet<String>>,
}

impl<'a> Parameters<'a> {
    /// Those of `file`, for a step whose `with` is `given`.
    pub(super) fn of(file: &Arc<Document>, given: &'a Value, deployment: &'a Deployment) -> Result<Self, Diagnostic> {
        let (declared, origin) = (file.as_written(KEY), Origin::top_of(file).join(KEY));
        if let Some(declared) = file.value().get(KEY) {
            schema::check(&declaration_schema(), declared, "`parameters`", &origin)?;
            if declared.contains(&|value| value.get(CEL_KEY).is_some()) {
                let computed =
                    Diagnostic::new("a default cannot be computed").hint("pass it to `vars`, and compute in the step");
                return Err(origin.blame_key(computed));
            }
        }
        Ok(Self { given, declared: declared.and_then(|it| it.as_map().cloned()), deployment, used: RefCell::default() })
    }

    /// Once the file, which is called `name`, is filled in: refuses what the step at `origin` gives it in vain.
    pub(super) fn check_given(self, name: &str, origin: &Origin) -> Result<(), Diagnostic> {
        let known = self.declared.map_or(self.used.into_inner(), |declared| declared.into_keys().collect());
        // The keys of a secret map are secret too, so no message could name one.
        let given = self.given.as_map().filter(|_| !self.given.is_secret());
        let Some(key) = given.and_then(|given| given.keys().find(|key| !known.contains(*key))) else { return Ok(()) };
        let unused = Diagnostic::new(format!("`{name}` has no parameter `{key}`"));
        Err(origin.join("with").join(key.as_str()).blame_key(unused.suggest(key, known.iter().map(String::as_str))))
    }
}

impl Scope for Parameters<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        let name = &reference.root;
        self.used.borrow_mut().insert(name.clone());
        if let Some(declared) = self.declared.as_ref().filter(|it| !it.contains_key(name) && name != "pulumi") {
            let undeclared = Diagnostic::new(format!("`{name}` is not among the file's `parameters`"));
            return Err(undeclared.suggest(name, declared.keys().map(String::as_str)));
        }
        let declaration = self.declared.as_ref().and_then(|declared| declared.get(name));
        let Deployment { project, stack, .. } = self.deployment;
        match (self.given.get(name), declaration.and_then(|it| it.get("default"))) {
            (Some(parameter), _) => reference.follow(&parameter.clone().marked(self.given.marks())),
            _ if self.given.is_unknown() => Ok(self.given.clone()),
            (None, Some(default)) => reference.follow(default),
            _ if name == "pulumi" && !project.is_empty() => {
                reference.follow(&Value::from_marked_json(&json!({"project": project, "stack": stack})))
            }
            _ => {
                let about = declaration.and_then(|it| it.get("description")?.as_text());
                let about = about.map(|text| format!(" ({text})")).unwrap_or_default();
                Err(Diagnostic::new(format!("the parameter `{name}`{about} is not given"))
                    .hint(format!("add `{name}` to the `with` of the step that uses this file")))
            }
        }
    }
}
