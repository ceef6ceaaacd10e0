//! A project that is ready to be previewed.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::StackChoice;
use super::charts::Charts;
use super::evaluator::{Evaluation, Evaluator};
use super::program::Program;
use super::{policy, stack};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::Deployment;
use crate::model::value::{Data, Value};
use crate::project::{PolicyFile, Project, StackConfig};
use crate::report::{Event, Reporter, Summary};
use crate::run::{Profile, Run};
use crate::steps::{StepSource, Steps};

/// A project whose program, config and steps have been read.
pub struct Preview {
    program: Program,
    config: StackConfig,
    /// The stack's config, as the engine passes it.
    stored: BTreeMap<String, Value>,
    steps: Steps,
    ignored_transforms: Vec<Location>,
    charts: Arc<Charts>,
}

impl Preview {
    /// Reads the project in `folder`.
    pub fn load(folder: &Path, choice: &StackChoice) -> Result<Self, Diagnostic> {
        let Some(file) = Project::file_in(folder) else {
            let missing = Diagnostic::new(format!("there is no Pulumi.yaml in `{}`", folder.display()));
            return Err(missing.hint("name the project's folder"));
        };
        let project = Project::read(&file)?;
        let program = Program::of(&project)?;
        let (deployment, stored) = stack::load(&project, choice)?;
        let config = StackConfig::new(&project, &deployment, stack::ORGANIZATION, stored.clone());
        stack::check_types(&project, &deployment, &stored)?;
        stack::check_required(&project, &config)?;
        let ignored_transforms = project.ignored_transforms(&deployment.stack);
        let source = if project.runs_steps() {
            project.steps(&config)?
        } else {
            StepSource::of_value(&Data::Null.into(), folder)?
        };
        let steps = Steps::load(&source, &Profile::OFFLINE.capabilities, deployment)?;
        let charts =
            Charts::new(&program.folder, choice.kube_version.clone()).with_config(&steps.deployment.project, &stored);
        Ok(Self { program, config, stored, steps, ignored_transforms, charts: Arc::new(charts) })
    }

    /// Its own steps, for a caller that runs them in another way.
    pub fn steps_mut(&mut self) -> &mut Steps {
        &mut self.steps
    }

    /// Evaluates the program. There is no evaluation if the run has failed, and the summary then says why.
    pub fn run(&self, mut reporter: Reporter) -> (Option<Evaluation>, Summary) {
        reporter.learn_secrets(&self.config.secrets());
        let run = Run::new(self.steps.clone(), Profile::OFFLINE, Some(Box::new(self.charts.clone())), reporter);
        for location in self.ignored_transforms.iter().cloned() {
            run.warn(Event::IgnoredTransforms { location });
        }
        let evaluation = Evaluator::new(&self.program, &self.config, &run, &self.charts).evaluate(&self.stored);
        match &evaluation {
            Ok(evaluation) => run.set_outputs(evaluation.outputs.clone()),
            Err(failure) => _ = run.fail(failure.clone()),
        }
        (evaluation.ok(), run.finish())
    }

    /// Loads the policy pack in `folder` for this stack.
    pub fn load_policy(&self, folder: &Path) -> Result<Steps, Diagnostic> {
        let file = if folder.is_file() { folder.to_owned() } else { folder.join(PolicyFile::NAME) };
        Steps::load(&PolicyFile::read(&file)?.steps, &Profile::POLICY_CHECK.capabilities, self.steps.deployment.clone())
    }

    /// Has `policy` judge the `evaluation` that has come with the summary `earlier`.
    pub fn run_policy(
        &self,
        policy: Steps,
        evaluation: &mut Evaluation,
        earlier: &Summary,
        mut reporter: Reporter,
    ) -> Summary {
        reporter.learn_secrets(&self.config.secrets());
        policy::judge(policy, &mut evaluation.shown, earlier, Box::new(self.charts.clone()), reporter)
    }
}

/// The steps of the project whose Pulumi.yaml is `file`, for one stack. Its program may be in any language.
pub fn steps_of_project(file: &Path, choice: &StackChoice) -> Result<(StepSource, Deployment), Diagnostic> {
    let project = Project::read(file)?;
    project.check_runs_steps()?;
    let (deployment, stored) = stack::load(&project, choice)?;
    let config = StackConfig::new(&project, &deployment, stack::ORGANIZATION, stored);
    Ok((project.steps(&config)?, deployment))
}
