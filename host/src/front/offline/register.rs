//! What the engine does with a resource: it gives it a URN and a parent, and runs the steps on it.

use super::{Error, Evaluator};
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::chart::RELEASE;
use crate::model::value::{MAX_DEPTH, Path};
use crate::model::{Resource, STACK_TYPE};
use crate::steps::{Outcome, not_previewed, out_of_reach};

impl Evaluator<'_> {
    /// Places `resource` under the one at `parent`, runs the steps on it, and returns its own place.
    pub(super) fn register(
        &mut self,
        mut resource: Resource,
        parent: Option<usize>,
        is_read: bool,
        path: &Path,
    ) -> Result<usize, Error> {
        let deployment = self.pipeline.deployment();
        let stack = deployment.urn("", STACK_TYPE, &format!("{}-{}", deployment.project, deployment.stack));
        let parent = parent.map(|place| &self.resources[place].resource);
        let parent_urn = parent.map_or(stack, |parent| parent.urn.clone());
        resource.urn = deployment.urn(&parent_urn, &resource.type_token, &resource.name);
        resource.parent = Some(parent_urn);
        if let Some(parent) = parent {
            resource.ancestors = parent.ancestors_of_child();
            super::options::inherit(&mut resource.options, &parent.options);
        }
        if resource.ancestors.len() > MAX_DEPTH {
            let deep = Diagnostic::new(format!("resources are nested more than {MAX_DEPTH} deep"));
            return Err(deep.hint("give this one a `parent` further up").at(self.program.locate_key(path)).into());
        }
        let place = self.resources.len();
        if self.urns.insert(resource.urn.clone(), place).is_some() {
            let twice = Diagnostic::new(format!("two resources have the URN `{}`", resource.urn));
            return Err(twice.at(self.program.locate_key(path)).into());
        }
        let omitting = parent.filter(|parent| self.pipeline.omits_below(parent)).map(|_| self.pipeline.omitting());
        let pipeline = omitting.as_ref().unwrap_or(&self.pipeline);
        let outcome = if is_read { Outcome::untouched(resource) } else { pipeline.run(&resource)? };
        if !is_read && outcome.resource.type_token == RELEASE && !pipeline.steps_below(&outcome.resource).is_empty() {
            self.reporter.warn(not_previewed(&outcome.resource));
        }
        self.lines.extend(self.reporter.record(&outcome, None));
        self.reporter.warn(out_of_reach(&outcome.resource).filter(|_| !outcome.carries_outputs()));
        self.resources.push(outcome);
        Ok(place)
    }
}
