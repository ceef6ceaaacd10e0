//! Going through a program's declarations, as Pulumi's YAML host and the engine would.

use std::collections::{BTreeMap, HashMap};

use super::charts::Charts;
use super::declared::Declared;
use super::expression::Expressions;
use super::order::{self, Declaration, Kind};
use super::program::Program;
use super::record::{self, field};
use super::registry::Registry;
use super::scope::{GatheredMarks, ProgramScope};
use super::types::STACK_REFERENCE;
use super::unevaluated::Unevaluated;
use super::{config, options, policy, props, types, version};
use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::chart;
use crate::model::value::{MAX_DEPTH, Map, Path, Value};
use crate::model::{Class, Deployment, Resource, STACK_TYPE};
use crate::project::{StackConfig, qualify};
use crate::report::{Event, Failure, NotRendered};
use crate::run::Run;
use crate::steps::{Outcome, TRANSFORMS_TYPE};

const RESOURCE_KEYS: [&str; 6] = ["type", "name", "defaultProvider", "properties", "options", "get"];

/// What a program would register.
pub struct Evaluation {
    /// The project and the stack.
    pub deployment: Deployment,
    /// Each resource after the steps, parents before their children.
    pub resources: Vec<Outcome>,
    /// The stack's outputs.
    pub outputs: Value,
    /// Where each resource comes from.
    pub declared: Declared,
    /// What the engine would show a policy.
    pub(super) shown: Vec<Resource>,
}

/// The state of an evaluation.
pub(super) struct Evaluator<'a> {
    program: &'a Program,
    config: &'a StackConfig,
    run: &'a Run,
    charts: &'a Charts,
    budget: Budget,
    settings: HashMap<String, Value>,
    variables: HashMap<String, Value>,
    registry: Registry,
    gathered: GatheredMarks,
    unevaluated: Unevaluated,
    declared: Declared,
    shown: Vec<Resource>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(program: &'a Program, config: &'a StackConfig, run: &'a Run, charts: &'a Charts) -> Self {
        Self {
            program,
            config,
            run,
            charts,
            budget: Budget::for_program(),
            settings: HashMap::new(),
            variables: HashMap::new(),
            registry: Registry::default(),
            gathered: GatheredMarks::default(),
            unevaluated: Unevaluated::default(),
            declared: Declared::in_document(&program.document),
            shown: Vec::new(),
        }
    }

    /// Goes through the whole program. `stored` is the stack's config.
    pub(super) fn evaluate(mut self, stored: &BTreeMap<String, Value>) -> Result<Evaluation, Failure> {
        let project = &self.run.deployment().project;
        for setting in config::settings(self.program)? {
            let value = setting.evaluate(project, stored, &self.expressions())?;
            self.settings.insert(qualify(project, setting.name), value.clone());
            self.settings.insert(setting.name.to_owned(), value);
        }
        for Declaration { kind, name, path, value } in order::declarations(self.program)? {
            match kind {
                Kind::Variable => {
                    let value = self.expressions().evaluate(&value, &path)?;
                    self.variables.insert(name, value);
                }
                Kind::Resource => self.declare(&name, &value, &path)?,
            }
        }
        version::check(&self.expressions())?;
        let mut outputs = Map::new();
        for (name, output, path) in self.program.section("outputs")? {
            outputs.insert(name.to_owned(), self.expressions().evaluate(output, &path)?);
        }
        let stack = self.stack();
        let gaps = self.unevaluated.into_gaps(&self.program.document, &self.registry, &stack);
        let outcomes = self.registry.into_outcomes();
        for (gap, subject) in gaps {
            self.run.leave_unjudged(gap, subject, &outcomes);
        }
        let (deployment, declared, shown) = (self.run.deployment().clone(), self.declared, self.shown);
        Ok(Evaluation { deployment, resources: outcomes, outputs: outputs.into(), declared, shown })
    }

    /// The resource that stands for the whole stack.
    fn stack(&self) -> Resource {
        let deployment = self.run.deployment();
        let name = format!("{}-{}", deployment.project, deployment.stack);
        Resource { urn: deployment.urn("", STACK_TYPE, &name), ..Resource::new(STACK_TYPE, name, Map::new().into()) }
    }

    fn expressions(&self) -> Expressions<'_> {
        let Self { program, config, settings, variables, registry, gathered, budget, unevaluated, .. } = self;
        let scope = ProgramScope { program, config, settings, variables, registry, gathered };
        Expressions { program, scope, budget, unevaluated }
    }

    /// Evaluates and registers the resource called `key`, and then its children.
    fn declare(&mut self, key: &str, declared: &Value, path: &Path) -> Result<(), Failure> {
        self.program.check_keys(declared, path, &RESOURCE_KEYS)?;
        let type_token = self.type_of(key, declared, path)?;
        let path_of = |name| path.join(record::key(declared, name));
        let expressions = self.expressions();
        let mut name = Value::from(key);
        if let Some(written) = field(declared, "name").filter(|written| written.as_text() != Some("")) {
            self.program.check_literal(written, &path_of("name"))?;
            name = expressions.evaluate(written, &path_of("name"))?;
        }
        let inputs = props::evaluate(&type_token, field(declared, "properties"), &path_of("properties"), &expressions)?;
        let mut resource = Resource::new(type_token, name.as_text().unwrap_or(key), inputs);
        if let Some(get) = field(declared, "get") {
            expressions.evaluate(get, &path_of("get"))?;
        }
        options::set(&mut resource, field(declared, "options"), &path_of("options"), &expressions)?;
        if resource.class != Class::Component {
            props::drop_dependencies(&mut resource.props);
        }

        // The engine runs no transform on a resource that is only read.
        let has_id = field(declared, "get").and_then(|get| field(get, "id")).is_some();
        let is_read = has_id || resource.type_token == STACK_REFERENCE;
        let (outcome, hooks) = self.register(resource, is_read, path)?;
        let registered = outcome.resource.clone();
        let inputs = outcome.props.clone().unwrap_or_else(|| registered.props.clone());
        self.declared.add(&registered.urn, path, true);
        self.registry.declare(key, &registered.urn, order::default_provider_for(declared));
        if registered.type_token == TRANSFORMS_TYPE {
            let added = self.run.add_transforms(&registered, &self.program.folder);
            added.map_err(|error| error.at(self.program.document.locate_key(path)))?;
        } else if registered.renders_children() {
            self.register_children(&Resource { props: inputs, ..registered }, hooks, path)?;
        }
        Ok(())
    }

    fn type_of(&self, key: &str, declared: &Value, path: &Path) -> Result<String, Diagnostic> {
        let document = &self.program.document;
        let Some(written) = field(declared, "type").and_then(Value::as_text) else {
            return Err(Diagnostic::new(format!("the resource `{key}` has no `type`")).at(document.locate_key(path)));
        };
        let path = path.join(record::key(declared, "type"));
        self.program.check_literal(&written.into(), &path)?;
        let (type_token, is_sure) = types::full_type(written).map_err(|error| error.at(document.locate(&path)))?;
        if !is_sure {
            self.run.warn(Event::TypeAsWritten { type_token: written.to_owned() });
        }
        Ok(type_token)
    }

    /// Does what the engine does: gives `resource` its URN and what its parent hands down, and runs the steps on it.
    ///
    /// A Chart comes back with the hooks that are to be among its children.
    fn register(
        &mut self,
        mut resource: Resource,
        is_read: bool,
        path: &Path,
    ) -> Result<(&Outcome, Vec<Resource>), Failure> {
        let refuse = |diagnostic: Diagnostic| Failure::from(diagnostic.at(self.program.document.locate_key(path)));
        if let Some(parent) = self.registry.parent_of(&resource) {
            if parent.ancestors.len() >= MAX_DEPTH {
                let deep = Diagnostic::new(format!("resources are nested more than {MAX_DEPTH} deep"));
                return Err(refuse(deep.hint("give this one a `parent` further up")));
            }
            options::inherit(&mut resource.options, &parent.options);
        }
        let deployment = self.run.deployment();
        let parent = resource.parent.get_or_insert_with(|| self.stack().urn);
        resource.urn = deployment.urn(parent, &resource.type_token, &resource.name);
        if self.registry.by_urn(&resource.urn).is_some() {
            return Err(refuse(Diagnostic::new(format!("two resources have the URN `{}`", resource.urn))));
        }
        if resource.renders_children() || resource.type_token == chart::RELEASE {
            self.charts.set_provider_namespace(&resource, self.provider_namespace(&resource));
        }
        resource.provider = Some(self.provider_inputs(&resource));
        let decision = if is_read { self.run.pass(resource) } else { self.run.admit(resource)? };
        for outcome in decision.objects.iter().chain([&decision.outcome]) {
            self.declared.add(&outcome.resource.urn, path, false);
        }
        if !is_read && !decision.outcome.is_omitted() {
            self.shown.push(policy::as_shown(&decision));
        }
        Ok((self.registry.add(decision.outcome, decision.objects), decision.post_rendering.hooks))
    }

    /// Those of a default provider are the config of its package.
    fn provider_inputs(&self, resource: &Resource) -> Value {
        if let Some(provider) = self.registry.provider_of(resource) {
            return provider.props.clone();
        }
        let package = resource.type_token.split(':').next().unwrap_or_default();
        self.config.of_package(package).into()
    }

    fn provider_namespace(&self, chart: &Resource) -> Option<Value> {
        match self.registry.provider_of(chart) {
            Some(provider) if provider.props.is_unknown() => Some(provider.props.clone()),
            Some(provider) => provider.props.get("namespace").cloned(),
            None => self.config.get("kubernetes:namespace"),
        }
    }

    /// Does what the Kubernetes provider does with `chart`, which has the inputs that the steps leave to it.
    fn register_children(&mut self, chart: &Resource, hooks: Vec<Resource>, path: &Path) -> Result<(), Failure> {
        if !chart::is_traceable(&chart.type_token) {
            self.run.set_rendered(chart, Err(NotRendered::NeedsProvider(chart.type_token.clone())));
            return Ok(());
        }
        // The provider renders nothing then, which the run expects.
        if chart.props.contains(&Value::is_unknown) {
            return Ok(());
        }
        let Some(namespace) = self.charts.namespace_of(chart) else {
            self.run.set_rendered(chart, Err(NotRendered::UnknownNamespace));
            return Ok(());
        };
        let children = self.charts.render(chart, &namespace, hooks);
        let children = children.map_err(|error| error.at(self.program.document.locate_key(path)))?;
        self.run.set_rendered(chart, Ok(()));
        // The provider has the other children wait for their Namespace.
        children.iter().for_each(|child| self.run.foresee(&child.resource));
        for child in children {
            if !self.run.is_sure(chart, &child.resource) {
                continue;
            }
            if let (Some(is_namespaced), Some(object)) = (child.guessed_scope, child.resource.object_type()) {
                self.run.warn(Event::GuessedScope { kind: object.kind.to_owned(), is_namespaced });
            }
            self.register(Resource { parent: Some(chart.urn.clone()), ..child.resource }, false, path)?;
        }
        Ok(())
    }
}
