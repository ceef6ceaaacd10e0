//! A project that is ready to be previewed.

use std::path::Path;
use std::sync::Arc;

use super::StackChoice;
use super::charts::Charts;
use super::evaluator::Evaluator;
use super::program::Program;
use super::stack;
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;
use crate::model::value::Value;
use crate::project::{Project, StackConfig};
use crate::report::{Reporter, Summary};
use crate::run::{Profile, Run};
use crate::steps::{Outcome, Steps};

/// A project whose program, config and steps have been read.
pub struct Preview {
    program: Program,
    config: StackConfig,
    steps: Steps,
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
        let (deployment, values) = stack::load(&project, choice)?;
        let config = StackConfig::new(&project, &deployment, stack::ORGANIZATION, values);
        stack::check_required(&project, &config)?;
        let steps = Steps::load(&project.steps(&config)?, &Profile::OFFLINE.capabilities, deployment)?;
        Ok(Self { program, config, steps, kube_version: choice.kube_version.clone() })
    }

    /// Evaluates the program. There is no evaluation if the run has failed, and the summary then says why.
    pub fn run(self, mut reporter: Reporter) -> (Option<Evaluation>, Summary) {
        let Self { program, config, steps, kube_version } = self;
        let charts = Arc::new(Charts::new(&program.folder, kube_version));
        reporter.learn_secrets(&config.secrets());
        let run = Run::new(steps, Profile::OFFLINE, Some(Box::new(charts.clone())), reporter);
        let evaluation = match Evaluator::new(&program, &config, &run, &charts).evaluate() {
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
