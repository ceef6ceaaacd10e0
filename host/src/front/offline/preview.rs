//! A project that is ready to be previewed.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::StackChoice;
use super::charts::Charts;
use super::evaluator::Evaluator;
use super::program::Program;
use super::stack;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::model::Deployment;
use crate::model::value::{Data, Value};
use crate::project::{Project, StackConfig};
use crate::report::{Event, Reporter, Summary};
use crate::run::{Profile, Run};
use crate::steps::{Outcome, StepSource, Steps};

/// A project whose program, config and steps have been read.
pub struct Preview {
    program: Program,
    config: StackConfig,
    /// The stack's config, as the engine passes it.
    stored: BTreeMap<String, Value>,
    steps: Steps,
    ignored_transforms: Vec<Location>,
    kube_version: Option<String>,
}

/// What a program would register.
pub struct Evaluation {
    /// The project and the stack.
    pub deployment: Deployment,
    /// Each resource after the steps, parents before their children.
    pub resources: Vec<Outcome>,
    /// The stack's outputs.
    pub outputs: Value,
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
        Ok(Self { program, config, stored, steps, ignored_transforms, kube_version: choice.kube_version.clone() })
    }

    /// Its own steps, for a caller that runs them in another way.
    pub fn steps_mut(&mut self) -> &mut Steps {
        &mut self.steps
    }

    /// Evaluates the program. There is no evaluation if the run has failed, and the summary then says why.
    pub fn run(self, mut reporter: Reporter) -> (Option<Evaluation>, Summary) {
        let Self { program, config, stored, steps, ignored_transforms, kube_version } = self;
        let charts =
            Arc::new(Charts::new(&program.folder, kube_version).with_config(&steps.deployment.project, &stored));
        reporter.learn_secrets(&config.secrets());
        let run = Run::new(steps, Profile::OFFLINE, Some(Box::new(charts.clone())), reporter);
        for location in ignored_transforms {
            run.warn(Event::IgnoredTransforms { location });
        }
        let evaluation = match Evaluator::new(&program, &config, &run, &charts).evaluate(&stored) {
            Ok((resources, outputs)) => {
                run.set_outputs(outputs.clone());
                Some(Evaluation { deployment: run.deployment().clone(), resources, outputs })
            }
            Err(failure) => {
                run.fail(failure);
                None
            }
        };
        (evaluation, run.finish())
    }
}
