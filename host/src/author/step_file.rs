//! A file that holds steps, and loading it as its way in would.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::chart::{CHART, RELEASE};
use crate::model::value::{Map, Value};
use crate::model::{Ancestor, Deployment};
use crate::project::{PolicyFile, Project, StackConfig};
use crate::run::Profile;
use crate::steps::{Reference, Scope, StepSource, Steps};
use crate::yaml::Document;

/// The files that a folder's steps are looked for in, in order.
const USUAL_NAMES: [&str; 4] = ["inlay.yaml", PolicyFile::NAME, "Pulumi.yaml", "Pulumi.yml"];

/// A file with `transforms:`.
pub struct StepFile {
    pub(super) path: PathBuf,
    pub(super) document: Arc<Document>,
    pub(super) role: Role,
}

/// What a file is to inlay, which its name tells.
pub(super) enum Role {
    /// It holds only steps. Its `${...}` are parameters.
    Shared,
    /// It is a project. Its `${...}` are config.
    Project(Project),
    /// It is a policy pack, whose steps are mandatory unless they say otherwise.
    Policy(PolicyFile),
}

impl StepFile {
    /// Whether `path` has the ending of a file of steps.
    pub fn is_named_by(path: &Path) -> bool {
        path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml")
    }

    /// The file that holds the steps of `folder`, if it has one under a usual name.
    pub fn in_folder(folder: &Path) -> Option<PathBuf> {
        USUAL_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())
    }

    pub(super) fn read(path: &Path) -> Result<Self, Diagnostic> {
        let path = path.strip_prefix(".").unwrap_or(path);
        let role = if path.ends_with(PolicyFile::NAME) {
            Role::Policy(PolicyFile::read(path)?)
        } else if Project::is_named_by(path) {
            let project = Project::read(path)?;
            project.check_runs_steps()?;
            Role::Project(project)
        } else {
            Role::Shared
        };
        Ok(Self { path: path.to_owned(), document: Arc::new(Document::read(path)?), role })
    }

    /// What the paths in it are relative to.
    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The name of the project, if the file is one.
    pub(super) fn project_name(&self) -> Option<&str> {
        let Role::Project(project) = &self.role else { return None };
        project.get(&["name"])?.as_text()
    }

    /// How its steps run on a resource that has these ancestors.
    pub(super) fn profile(&self, ancestors: &[Ancestor]) -> Profile {
        let mut profile = Profile::DRY_RUN;
        // What Helm renders can be left out, which nothing else in a stack can.
        let is_in_helm = ancestors.first().is_some_and(|parent| [CHART, RELEASE].contains(&&*parent.type_token));
        match self.role {
            Role::Policy(_) => profile = Profile::POLICY_CHECK,
            Role::Project(_) if !is_in_helm => profile.capabilities = Profile::STACK.capabilities,
            Role::Project(_) | Role::Shared => {}
        }
        profile
    }

    /// Loads the steps. `given` holds the parameters or the config, and if it is unknown then so is each of them.
    ///
    /// A shared file is loaded through a step that uses it, which has the `other_keys` too.
    pub(super) fn load(&self, given: &Value, other_keys: &Map, deployment: Deployment) -> Result<Steps, Diagnostic> {
        let source = match &self.role {
            Role::Shared => self.using_step(given, other_keys)?,
            Role::Project(project) if given.is_unknown() => project.steps(&UnknownConfig)?,
            Role::Project(project) => project.steps(&config(project, given, &deployment))?,
            Role::Policy(policy) => policy.steps.clone(),
        };
        Steps::load(&source, &self.profile(&[]).capabilities, deployment).map_err(Diagnostic::without_place)
    }

    /// Loads the steps with every parameter unknown. That can stand for any value, but there are none if a key needs one.
    pub(super) fn load_for_any(&self) -> Result<Option<Steps>, Diagnostic> {
        if self.document.value().get("transforms").is_some_and(|steps| steps.contains(&has_reference_in_key)) {
            return Ok(None);
        }
        let deployment =
            Deployment { project: "project".into(), stack: "test".into(), preview: true, ..Deployment::default() };
        self.load(&Value::unknown(), &Map::new(), deployment).map(Some)
    }

    fn using_step(&self, parameters: &Value, other_keys: &Map) -> Result<StepSource, Diagnostic> {
        let mut step = other_keys.clone();
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        step.insert("uses".to_owned(), Value::from(&*name));
        step.insert("with".to_owned(), parameters.clone());
        StepSource::of_value(&vec![Value::from(step)].into(), self.folder())
    }
}

fn has_reference_in_key(value: &Value) -> bool {
    value.as_map().is_some_and(|entries| entries.keys().any(|key| key.replace("$$", "").contains("${")))
}

/// The config of a stack that sets the values in `given`. A key without a namespace is the project's.
fn config(project: &Project, given: &Value, deployment: &Deployment) -> StackConfig {
    let values = given.as_map().into_iter().flatten().map(|(key, value)| {
        let key = if key.contains(':') { key.clone() } else { format!("{}:{key}", deployment.project) };
        (key, value.clone())
    });
    StackConfig::new(project, deployment, &deployment.organization, values.collect())
}

/// The config of no stack in particular.
struct UnknownConfig;

impl Scope for UnknownConfig {
    fn resolve(&self, _: &Reference) -> Result<Value, Diagnostic> {
        Ok(Value::unknown())
    }
}
