//! Files of shared steps, whose `${...}` are filled from the `with` of the step that uses them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::origin::Origin;
use super::{Reference, Scope, StepSource};
use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;
use crate::model::value::Value;

/// The SHA-256 of the file's bytes.
pub(super) fn digest(file: &Path) -> Result<String, Diagnostic> {
    let mut hasher = Sha256::new();
    let copied = std::fs::File::open(file).and_then(|mut opened| std::io::copy(&mut opened, &mut hasher));
    copied.map_err(|error| Diagnostic::unreadable(file, &error))?;
    Ok(hex::encode(hasher.finalize()))
}

/// Reads `file` for the step at `origin`, whose `with` is `parameters`. One that the file never uses is a mistake.
pub(super) fn read(
    file: &Path,
    parameters: &Value,
    deployment: &Deployment,
    budget: &Budget,
    origin: &Origin,
) -> Result<StepSource, Diagnostic> {
    let scope = Parameters { given: parameters, deployment, used: RefCell::default() };
    let source = StepSource::read_with(file, &scope, budget).map_err(|error| origin.join("uses").blame(error))?;
    let used = scope.used.into_inner();
    // The keys of a secret map are secret too, so no message could name one.
    if !parameters.is_secret()
        && let Some(given) = parameters.as_map()
        && let Some(name) = given.keys().find(|name| !used.contains(*name))
    {
        let unused = Diagnostic::new(format!("`{}` has no parameter `{name}`", file.display()));
        let unused = unused.suggest(name, used.iter().map(String::as_str));
        return Err(origin.join("with").join(name.as_str()).blame_key(unused));
    }
    Ok(source)
}

struct Parameters<'a> {
    given: &'a Value,
    deployment: &'a Deployment,
    used: RefCell<BTreeSet<String>>,
}

impl Scope for Parameters<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        let name = &reference.root;
        self.used.borrow_mut().insert(name.clone());
        let Deployment { project, stack, .. } = self.deployment;
        match self.given.get(name) {
            Some(parameter) => reference.follow(&parameter.clone().marked(self.given.marks())),
            None if self.given.is_unknown() => Ok(self.given.clone()),
            None if name == "pulumi" && !project.is_empty() => {
                reference.follow(&Value::from_marked_json(&json!({"project": project, "stack": stack})))
            }
            None => Err(Diagnostic::new(format!("the parameter `{name}` is not given"))
                .hint(format!("add `{name}` to the `with` of the step that uses this file"))),
        }
    }
}
