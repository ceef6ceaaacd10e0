//! The way in for a Pulumi YAML program, evaluated offline.
//!
//! What only a provider could know is unknown. Everything else follows Pulumi's YAML host.

mod children;
mod expression;
mod files;
mod functions;
mod go;
mod helm;
mod manifests;
mod options;
mod order;
mod register;
mod resource;
mod scope;
mod source;
mod stack;
mod types;

use std::collections::HashMap;
use std::path::{Path as FilePath, PathBuf};
use std::sync::Arc;

use self::manifests::ManifestReader;
use self::order::{Declaration, Kind};
pub use self::stack::StackChoice;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::value::{Map, Path, Value};
use crate::model::{Deployment, Resource};
use crate::project::{Project, StackConfig};
use crate::steps::{Line, Outcome, Pipeline, Reporter, Severity, StepFailure, WayIn};
use crate::yaml::Document;

/// Why a program could not be evaluated.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The program or its steps are at fault.
    #[error(transparent)]
    Input(#[from] Diagnostic),
    /// A step failed.
    #[error(transparent)]
    Step(#[from] Box<StepFailure>),
}

/// What a program would register.
pub struct Evaluation {
    /// The project and the stack.
    pub deployment: Deployment,
    /// Each resource after the steps, parents before their children.
    pub resources: Vec<Outcome>,
    /// The stack's outputs.
    pub outputs: Value,
    /// Findings and explanations.
    pub lines: Vec<Line>,
}

/// Evaluates the project in `folder`, with the effects that `way_in` allows. `reporter` is told of each resource.
pub fn evaluate(
    folder: &FilePath,
    choice: &StackChoice,
    way_in: WayIn,
    reporter: &mut Reporter,
) -> Result<Evaluation, Error> {
    let file = Project::file_in(folder).ok_or_else(|| {
        Diagnostic::new(format!("there is no Pulumi.yaml in `{}`", folder.display())).hint("name the project's folder")
    })?;
    let project = Project::read(&file)?;
    let (program, folder) = source::program_of(&project)?;
    let (deployment, values) = stack::load(&project, choice)?;
    let config = StackConfig::new(&project, &deployment, stack::ORGANIZATION, values);
    stack::check_required(&project, &config)?;
    let pipeline = Pipeline::load(&project.steps(&config)?, way_in, deployment.clone())?;
    reporter.expect(pipeline.steps());

    let mut evaluator = Evaluator {
        project: &project,
        program: program.clone(),
        folder,
        config: &config,
        kube_version: choice.kube_version.clone(),
        pipeline,
        reporter,
        budget: Budget::for_program(),
        manifest_reader: ManifestReader::new(),
        variables: HashMap::new(),
        declared: HashMap::new(),
        default_providers: HashMap::new(),
        custom_scopes: HashMap::new(),
        urns: HashMap::new(),
        resources: Vec::new(),
        lines: Vec::new(),
    };
    for Declaration { kind, name, path, value } in order::declarations(&program)? {
        match kind {
            Kind::Variable => drop(evaluator.variables.insert(name, evaluator.evaluate(&value, &path)?)),
            Kind::Resource => evaluator.declare(&name, &value, &path)?,
        }
    }
    let outputs = source::section(&program, "outputs")?
        .into_iter()
        .flatten()
        .map(|(name, output)| Ok((name.clone(), evaluator.evaluate(output, &Path::from_iter(["outputs", name]))?)));
    let outputs = outputs.collect::<Result<Map, Diagnostic>>()?.into();
    evaluator.reporter.warn(evaluator.pipeline.warnings());
    Ok(Evaluation { deployment: deployment.clone(), resources: evaluator.resources, outputs, lines: evaluator.lines })
}

/// The state of an evaluation. Its methods are spread over this module's files, by topic.
struct Evaluator<'a> {
    project: &'a Project,
    /// The file that holds `resources`: the project's own, or `Main.yaml`.
    program: Arc<Document>,
    /// What the program's paths are relative to.
    folder: PathBuf,
    config: &'a StackConfig<'a>,
    kube_version: Option<String>,
    pipeline: Pipeline,
    reporter: &'a mut Reporter,
    budget: Budget,
    manifest_reader: ManifestReader,
    variables: HashMap<String, Value>,
    /// From a key of `resources` to its place in `self.resources`.
    declared: HashMap<String, usize>,
    /// From a package to the place of the provider that has `defaultProvider`.
    default_providers: HashMap<String, usize>,
    /// Whether each custom kind that a definition was seen for is namespaced, by group and kind.
    custom_scopes: HashMap<(String, String), bool>,
    /// From a URN to its place in `self.resources`.
    urns: HashMap<String, usize>,
    resources: Vec<Outcome>,
    lines: Vec<Line>,
}

impl Evaluator<'_> {
    fn locate(&self, path: &Path) -> Location {
        self.program.locate(path)
    }

    fn warn(&mut self, text: &str) {
        self.reporter.warn([Line::new(Severity::Warning, text)]);
    }

    fn by_urn(&self, urn: &str) -> Option<&Resource> {
        self.urns.get(urn).map(|place| &self.resources[*place].resource)
    }

    fn by_key(&self, key: &str) -> Option<&Resource> {
        self.declared.get(key).map(|place| &self.resources[*place].resource)
    }
}
