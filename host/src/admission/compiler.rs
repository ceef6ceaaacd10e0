//! Compiling the expressions of a policy, each with the variables before it.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::files::Written;
use crate::base::diagnostic::Diagnostic;
use crate::expression::{Expression, Name};
use crate::model::value::{Path, Value};

/// What an expression of a policy can name, beside its variables.
const NAMES: [&str; 7] = ["object", "oldObject", "request", "params", "namespaceObject", "authorizer", "variables"];
/// Each may use the one before, and so takes room on the stack.
const MAX_VARIABLES: usize = 128;

/// The names of a policy's variables, as expressions spell them.
type Variables = Arc<Vec<String>>;

/// The expressions that are compiled already, by their text, each with the variables that it could use.
///
/// Policies cannot share a variable, so a library repeats it in each. Parsing is most of what loading costs.
#[derive(Default)]
pub(super) struct Compiled<'a>(Mutex<HashMap<&'a str, (Variables, Arc<Expression>)>>);

pub(super) struct Compiler<'a, 'c> {
    written: &'a Written,
    compiled: &'c Compiled<'a>,
    /// The variables so far.
    variables: Variables,
    /// Whether an expression so far can tell an update from a creation.
    pub asks_about_updates: bool,
}

impl<'a, 'c> Compiler<'a, 'c> {
    pub(super) fn new(written: &'a Written, compiled: &'c Compiled<'a>) -> Self {
        Self { written, compiled, variables: Variables::default(), asks_about_updates: false }
    }

    /// The policy's variables, each with its name as expressions spell it. What is compiled after this can use them.
    pub(super) fn variables(&mut self) -> Result<Vec<(String, Arc<Expression>)>, Diagnostic> {
        let mut variables = Vec::new();
        for (path, variable) in self.items("variables") {
            if variables.len() == MAX_VARIABLES {
                return Err(self.blame(&path, format!("this policy has more than {MAX_VARIABLES} variables")));
            }
            let name = format!("variables.{}", variable.get("name").and_then(Value::as_text).unwrap_or_default());
            variables.push((name.clone(), self.compile(&path.join("expression"))?));
            Arc::make_mut(&mut self.variables).push(name);
        }
        Ok(variables)
    }

    /// The items of a list in the policy's `spec`, each with its path.
    pub(super) fn items(&self, list: &'a str) -> impl Iterator<Item = (Path, &'a Value)> + use<'a> {
        let items = self.written.value.under(&["spec", list]).into_iter().flat_map(Value::members);
        items.enumerate().map(move |(index, item)| (Path::from_iter(["spec", list]).join(index), item))
    }

    /// The expression at `key` of each of them.
    pub(super) fn each(&mut self, list: &'a str, key: &str) -> Result<Vec<Arc<Expression>>, Diagnostic> {
        self.items(list).map(|(path, _)| self.compile(&path.join(key))).collect()
    }

    pub(super) fn compile(&mut self, path: &Path) -> Result<Arc<Expression>, Diagnostic> {
        let Some(source) = self.written.value.at(path).and_then(Value::as_text) else {
            return Err(self.blame(path, format!("`{path}` is missing")));
        };
        self.asks_about_updates |= source.contains("oldObject") || source.contains("operation");
        if let Some((variables, expression)) = self.compiled.0.lock().get(source)
            && *variables == self.variables
        {
            return Ok(expression.clone());
        }
        let fields: Vec<_> = self.variables.iter().map(|name| name.trim_start_matches("variables.")).collect();
        let names = NAMES.into_iter().chain(self.variables.iter().map(String::as_str));
        let names: Vec<_> = names.map(|name| Name { name, fields: (name == "variables").then_some(&fields) }).collect();
        let expression = Expression::compile_for_admission(source, &names)
            .map(Arc::new)
            .map_err(|error| error.diagnostic.at(self.written.locate(path, Some(&error.span))))?;
        self.compiled.0.lock().insert(source, (self.variables.clone(), expression.clone()));
        Ok(expression)
    }

    pub(super) fn blame(&self, path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(cause).hint("the API server would refuse it too").at(self.written.locate(path, None))
    }
}
