//! One policy, with its expressions compiled.

use std::sync::Arc;

use super::compiler::{Compiled, Compiler};
use super::constraints::{Constraints, texts};
use super::files::Written;
use crate::base::diagnostic::Diagnostic;
use crate::expression::Expression;
use crate::model::ObjectType;
use crate::model::value::{Data, Path, Value};

pub(super) const POLICY_KINDS: [&str; 2] = ["ValidatingAdmissionPolicy", "MutatingAdmissionPolicy"];

pub(super) struct Policy {
    pub name: String,
    pub spec: Value,
    pub is_mutating: bool,
    pub constraints: Constraints,
    /// Without any in the files, it has one that takes all that it matches.
    pub bindings: Vec<Binding>,
    pub param_kind: Option<ParamKind>,
    /// The objects in the files that are of its `paramKind`.
    pub possible_params: Vec<Value>,
    /// Each with its name as expressions spell it: `variables.NAME`.
    pub variables: Vec<(String, Arc<Expression>)>,
    pub conditions: Vec<Arc<Expression>>,
    pub validations: Vec<Validation>,
    /// The values of its audit annotations. They decide nothing, unless they fail.
    pub annotations: Vec<Arc<Expression>>,
    pub mutations: Vec<Mutation>,
    /// Whether an expression can tell an update from a creation.
    pub asks_about_updates: bool,
}

pub(super) struct ParamKind {
    group: String,
    pub kind: String,
    /// False too for a custom kind whose definition is not at hand.
    pub is_namespaced: bool,
}

pub(super) struct Validation {
    pub test: Arc<Expression>,
    pub message: String,
    pub computed_message: Option<Arc<Expression>>,
}

pub(super) enum Mutation {
    JsonPatch(Arc<Expression>),
    ApplyConfiguration(Arc<Expression>),
}

pub(super) struct Binding {
    /// Null for a policy that has no binding.
    pub spec: Value,
    pub constraints: Constraints,
    /// Its `paramRef`.
    pub reference: Option<ParamRef>,
    /// Whether it only warns or audits.
    pub is_advisory: bool,
}

/// Which objects a binding gives its policy as params.
pub(super) struct ParamRef {
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub selector: Option<Value>,
}

impl Binding {
    pub(super) fn of(spec: Value) -> Self {
        let reference = spec.get("paramRef").map(|reference| {
            // To the server, an empty text is none.
            let text = |key| reference.get(key).and_then(Value::as_text).filter(|it| !it.is_empty()).map(str::to_owned);
            ParamRef { name: text("name"), namespace: text("namespace"), selector: reference.get("selector").cloned() }
        });
        // One that names no action denies, so that a slip cannot weaken its policy.
        let actions: Vec<_> = texts(&spec, "validationActions").collect();
        let is_advisory = !actions.is_empty() && !actions.contains(&"Deny");
        Self { constraints: Constraints::read(spec.get("matchResources")), reference, is_advisory, spec }
    }

    pub(super) fn implied() -> Self {
        Self::of(Data::Null.into())
    }
}

impl Policy {
    pub(super) fn read<'a>(written: &'a Written, compiled: &Compiled<'a>) -> Result<Self, Diagnostic> {
        let mut compiler = Compiler::new(written, compiled);
        let param_kind = written.value.under(&["spec", "paramKind", "kind"]).and_then(Value::as_text).map(|kind| {
            let group = ObjectType::of(written.text(&["spec", "paramKind", "apiVersion"]), kind).group;
            ParamKind { group: group.to_owned(), kind: kind.to_owned(), is_namespaced: false }
        });
        let policy = Self {
            name: written.text(&["metadata", "name"]).to_owned(),
            spec: written.value.get("spec").cloned().unwrap_or_else(|| Data::Null.into()),
            is_mutating: written.text(&["kind"]).starts_with("Mutating"),
            constraints: Constraints::read(written.value.under(&["spec", "matchConstraints"])),
            bindings: Vec::new(),
            possible_params: Vec::new(),
            param_kind,
            variables: compiler.variables()?,
            conditions: compiler.each("matchConditions", "expression")?,
            validations: validations(&mut compiler)?,
            annotations: compiler.each("auditAnnotations", "valueExpression")?,
            mutations: mutations(&mut compiler)?,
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

    pub(super) fn takes_as_params(&self, object_type: ObjectType<'_>) -> bool {
        self.param_kind.as_ref().is_some_and(|own| own.kind == object_type.kind && own.group == object_type.group)
    }

    /// Adds an object of its `paramKind`, which `is_namespaced` or not.
    pub(super) fn add_params(&mut self, object: Value, is_namespaced: bool) {
        self.possible_params.push(object);
        if let Some(kind) = &mut self.param_kind {
            kind.is_namespaced = is_namespaced;
        }
    }

    /// Whether the server admits an object on which an expression fails.
    pub(super) fn ignores_failures(&self) -> bool {
        self.spec.get("failurePolicy").and_then(Value::as_text) == Some("Ignore")
    }

    pub(super) fn is_reinvoked(&self) -> bool {
        self.spec.get("reinvocationPolicy").and_then(Value::as_text) == Some("IfNeeded")
    }
}

fn validations(compiler: &mut Compiler<'_, '_>) -> Result<Vec<Validation>, Diagnostic> {
    let mut validations = Vec::new();
    for (path, item) in compiler.items("validations") {
        let text = |key| item.get(key).and_then(Value::as_text).map(str::trim).filter(|text| !text.is_empty());
        let test = compiler.compile(&path.join("expression"))?;
        let message = text("message").map_or(format!("failed expression: {}", test.source().trim()), str::to_owned);
        let computed = text("messageExpression").map(|_| compiler.compile(&path.join("messageExpression")));
        validations.push(Validation { test, message, computed_message: computed.transpose()? });
    }
    Ok(validations)
}

fn mutations(compiler: &mut Compiler<'_, '_>) -> Result<Vec<Mutation>, Diagnostic> {
    let mut mutations = Vec::new();
    for (path, item) in compiler.items("mutations") {
        let mut compile = |key| compiler.compile(&path.join(key).join("expression"));
        mutations.push(match item.get("patchType").and_then(Value::as_text) {
            Some("JSONPatch") => Mutation::JsonPatch(compile("jsonPatch")?),
            Some("ApplyConfiguration") => Mutation::ApplyConfiguration(compile("applyConfiguration")?),
            _ => return Err(compiler.blame(&path, "`patchType` must be `JSONPatch` or `ApplyConfiguration`")),
        });
    }
    Ok(mutations)
}
