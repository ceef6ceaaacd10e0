//! What steps should have seen and did not, and whether that blocks.

use std::sync::Arc;

use super::profile::Sight;
use super::transforms::Stage;
use crate::base::diagnostic::Location;
use crate::model::value::Value;
use crate::model::{Ancestor, Resource};
use crate::report::{Affected, Consequence, Event, Gap, Reporter, Subject, Unjudged};
use crate::steps::{Level, Obstacle, Outcome, Step};

/// How a run treats what is unjudged or undecided.
#[derive(Clone, Copy)]
pub(super) struct Strictness {
    pub is_strict: bool,
    /// Whether this is the engine's preview, which passes what its update will decide.
    pub update_decides: bool,
}

impl Strictness {
    /// What `gap` means for a step at `level`.
    pub(super) fn consequence(self, gap: &Gap, level: Option<Level>) -> Consequence {
        let findings_block = matches!(level, Some(Level::Mandatory | Level::Remediate));
        if level == Some(Level::Mandatory) && gap.lets_objects_through() || findings_block && gap.is_unmet_need() {
            Consequence::Mandatory
        } else if self.is_strict && !(self.update_decides && gap.closes_in_update()) {
            Consequence::Strict
        } else {
            Consequence::Reported
        }
    }

    /// Has undecided findings block if they must, and returns the gaps in what each step saw of the resource itself.
    pub(super) fn review(self, outcome: &mut Outcome, sight: Sight, location: Option<&Location>) -> Vec<Event> {
        let mut events = Vec::new();
        for done in &mut outcome.steps {
            let mut is_undecided = false;
            for finding in done.findings.iter_mut().filter(|finding| !finding.decided) {
                is_undecided = true;
                finding.blocks |= self.is_strict && !self.update_decides;
            }
            if is_undecided && sight.is_stored() && outcome.resource.props.contains(&Value::is_unknown) {
                done.obstacles.push(Obstacle::EncryptedSecret);
            }
            for obstacle in &done.obstacles {
                events.push(self.of_step(
                    Gap::Obstacle(obstacle.clone()),
                    &done.step,
                    Subject::of(&outcome.resource, location),
                ));
            }
        }
        events
    }

    /// A gap in what one step did.
    pub(super) fn of_step(self, gap: Gap, step: &Step, subject: Subject) -> Event {
        let affected = Affected { step: step.name.clone(), consequence: self.consequence(&gap, Some(step.level)) };
        Event::Unjudged(Unjudged { gap, subject, steps: vec![affected] })
    }
}

/// A Release or a chart, and the steps that could apply to its objects. No object need be rendered to tell.
pub(super) struct Parent<'a> {
    pub resource: &'a Resource,
    pub location: Option<&'a Location>,
    pub steps: Vec<Arc<Step>>,
}

impl<'a> Parent<'a> {
    /// `own` are the run's own steps, and `stages` those of `Transforms` resources as they bear on a child.
    pub(super) fn new(
        resource: &'a Resource,
        location: Option<&'a Location>,
        own: &[Arc<Step>],
        stages: &[Stage],
        reporter: &mut Reporter,
    ) -> Self {
        let mut parent = Self { resource, location, steps: Vec::new() };
        let ancestors = resource.ancestors_of_child();
        parent.add_steps(own, &ancestors, reporter);
        for stage in stages {
            if let Some(visible) = stage.visible_ancestors {
                parent.add_steps(&stage.steps, &ancestors[..visible.min(ancestors.len())], reporter);
            }
        }
        parent
    }

    fn add_steps(&mut self, steps: &[Arc<Step>], ancestors: &[Ancestor], reporter: &mut Reporter) {
        for step in steps {
            let may_match = step.may_match_under(ancestors);
            let exception = step.exception_under(ancestors).filter(|_| may_match);
            if let Some(exception) = exception {
                reporter.use_exception(exception);
            }
            if may_match && exception.is_none() || step.may_relate_under(ancestors) {
                self.steps.push(step.clone());
            }
        }
    }

    /// `gap`, as it bears on each of the steps. An exception that matches the parent itself accepts it.
    pub(super) fn unjudged(&self, gap: Gap, strictness: Strictness, reporter: &mut Reporter) -> Unjudged {
        let mut steps = Vec::new();
        for step in &self.steps {
            let consequence = match step.exception_for(self.resource) {
                Some(exception) => {
                    reporter.use_exception(exception);
                    Consequence::Excepted(exception.reason.clone())
                }
                None => strictness.consequence(&gap, Some(step.level)),
            };
            steps.push(Affected { step: step.name.clone(), consequence });
        }
        Unjudged { gap, subject: Subject::of(self.resource, self.location), steps }
    }
}
