//! One policy, with its expressions compiled.

use super::constraints::Constraints;
use super::files::Written;
use crate::base::diagnostic::Diagnostic;
use crate::expression::{Expression, Name};
use crate::model::value::{Data, Path, Value};

/// What an expression of a policy can name, beside its variables.
const NAMES: [&str; 7] = ["object", "oldObject", "request", "params", "namespaceObject", "authorizer", "variables"];
/// Each may use the one before, and so takes room on the stack.
const MAX_VARIABLES: usize = 128;

pub(super) struct Policy {
    pub name: String,
    pub spec: Value,
    pub is_mutating: bool,
    pub constraints: Constraints,
    /// Without any in the files, it has one that takes all that it matches.
    pub bindings: Vec<Binding>,
    /// The objects in the files that are of its `paramKind`.
    pub possible_params: Vec<Value>,
    /// Each with its name as expressions spell it: `variables.NAME`.
    pub variables: Vec<(String, Expression)>,
    pub conditions: Vec<Expression>,
    pub validations: Vec<Validation>,
    /// The values of its audit annotations. They decide nothing, unless they fail.
    pub annotations: Vec<Expression>,
    pub mutations: Vec<Mutation>,
    /// Whether an expression can tell an update from a creation.
    pub asks_about_updates: bool,
}

pub(super) struct Validation {
    pub test: Expression,
    pub message: String,
    pub computed_message: Option<Expression>,
}

pub(super) enum Mutation {
    JsonPatch(Expression),
    ApplyConfiguration(Expression),
}

pub(super) struct Binding {
    /// Null for a policy that has no binding.
    pub spec: Value,
    pub constraints: Constraints,
}

impl Binding {
    pub(super) fn of(spec: Value) -> Self {
        Self { constraints: Constraints::read(spec.get("matchResources")), spec }
    }

    pub(super) fn implied() -> Self {
        Self::of(Data::Null.into())
    }

    /// Whether it only warns or audits.
    pub(super) fn is_advisory(&self) -> bool {
        self.spec
            .get("validationActions")
            .is_some_and(|actions| actions.members().all(|it| it.as_text() != Some("Deny")))
    }
}

impl Policy {
    pub(super) fn read(written: &Written) -> Result<Self, Diagnostic> {
        let mut compiler = Compiler { written, variables: Vec::new(), asks_about_updates: false };
        let mut variables = Vec::new();
        for (path, variable) in compiler.items("variables") {
            if variables.len() == MAX_VARIABLES {
                return Err(compiler.blame(&path, format!("this policy has more than {MAX_VARIABLES} variables")));
            }
            let name = format!("variables.{}", variable.get("name").and_then(Value::as_text).unwrap_or_default());
            variables.push((name.clone(), compiler.compile(&path.join("expression"))?));
            compiler.variables.push(name);
        }
        let policy = Self {
            name: written.text(&["metadata", "name"]).to_owned(),
            spec: written.value.get("spec").cloned().unwrap_or_else(|| Data::Null.into()),
            is_mutating: written.text(&["kind"]).starts_with("Mutating"),
            constraints: Constraints::read(written.value.under(&["spec", "matchConstraints"])),
            bindings: Vec::new(),
            possible_params: Vec::new(),
            variables,
            conditions: compiler.each("matchConditions", "expression")?,
            validations: compiler.validations()?,
            annotations: compiler.each("auditAnnotations", "valueExpression")?,
            mutations: compiler.mutations()?,
            asks_about_updates: compiler.asks_about_updates,
        };
        let spec = Path::from_iter(["spec"]);
        if policy.constraints.rules.is_empty() {
            return Err(compiler.blame(&spec, "this policy has no `matchConstraints.resourceRules`"));
        }
        if policy.validations.is_empty() && policy.annotations.is_empty() && policy.mutations.is_empty() {
            return Err(compiler.blame(&spec, "this policy has no `validations` or `mutations`"));
        }
        Ok(policy)
    }

    /// Whether the server admits an object on which an expression fails.
    pub(super) fn ignores_failures(&self) -> bool {
        self.spec.get("failurePolicy").and_then(Value::as_text) == Some("Ignore")
    }

    pub(super) fn is_reinvoked(&self) -> bool {
        self.spec.get("reinvocationPolicy").and_then(Value::as_text) == Some("IfNeeded")
    }
}

struct Compiler<'a> {
    written: &'a Written,
    /// The variables so far.
    variables: Vec<String>,
    asks_about_updates: bool,
}

impl<'a> Compiler<'a> {
    /// The items of a list in the policy's `spec`, each with its path.
    fn items(&self, list: &'a str) -> impl Iterator<Item = (Path, &'a Value)> + use<'a> {
        let items = self.written.value.under(&["spec", list]).into_iter().flat_map(Value::members);
        items.enumerate().map(move |(index, item)| (Path::from_iter(["spec", list]).join(index), item))
    }

    fn each(&mut self, list: &'a str, key: &str) -> Result<Vec<Expression>, Diagnostic> {
        self.items(list).map(|(path, _)| self.compile(&path.join(key))).collect()
    }

    fn validations(&mut self) -> Result<Vec<Validation>, Diagnostic> {
        let mut validations = Vec::new();
        for (path, item) in self.items("validations") {
            let text = |key| item.get(key).and_then(Value::as_text).map(str::trim).filter(|text| !text.is_empty());
            let test = self.compile(&path.join("expression"))?;
            let message = text("message").map_or(format!("failed expression: {}", test.source().trim()), str::to_owned);
            let computed = text("messageExpression").map(|_| self.compile(&path.join("messageExpression")));
            validations.push(Validation { test, message, computed_message: computed.transpose()? });
        }
        Ok(validations)
    }

    fn mutations(&mut self) -> Result<Vec<Mutation>, Diagnostic> {
        let mut mutations = Vec::new();
        for (path, item) in self.items("mutations") {
            let mut compile = |key| self.compile(&path.join(key).join("expression"));
            mutations.push(match item.get("patchType").and_then(Value::as_text) {
                Some("JSONPatch") => Mutation::JsonPatch(compile("jsonPatch")?),
                Some("ApplyConfiguration") => Mutation::ApplyConfiguration(compile("applyConfiguration")?),
                _ => return Err(self.blame(&path, "`patchType` must be `JSONPatch` or `ApplyConfiguration`")),
            });
        }
        Ok(mutations)
    }

    fn compile(&mut self, path: &Path) -> Result<Expression, Diagnostic> {
        let Some(source) = self.written.value.at(path).and_then(Value::as_text) else {
            return Err(self.blame(path, format!("`{path}` is missing")));
        };
        self.asks_about_updates |= source.contains("oldObject") || source.contains("operation");
        let fields: Vec<_> = self.variables.iter().map(|name| name.trim_start_matches("variables.")).collect();
        let names = NAMES.into_iter().chain(self.variables.iter().map(String::as_str));
        let names: Vec<_> = names.map(|name| Name { name, fields: (name == "variables").then_some(&fields) }).collect();
        Expression::compile_for_admission(source, &names)
            .map_err(|error| error.diagnostic.at(self.written.locate(path, Some(&error.span))))
    }

    fn blame(&self, path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(cause).hint("the API server would refuse it too").at(self.written.locate(path, None))
    }
}
