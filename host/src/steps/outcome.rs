//! What became of one resource.

use std::sync::Arc;

use super::{Exception, Level, Mismatch, Obstacle, Step};
use crate::model::Resource;
use crate::model::call::{Note, PathUse, Section};
use crate::model::value::{Change, Remark, Value};

/// What a list of steps made of one resource.
pub struct Outcome {
    /// The resource after every step, fit to show: a Kubernetes Secret's data is marked secret.
    pub resource: Resource,
    /// The properties to write back, if they have changed.
    pub props: Option<Value>,
    /// The options to write back, if they have changed.
    pub options: Option<Value>,
    /// What each step did, in order.
    pub steps: Vec<StepOutcome>,
}

impl Outcome {
    /// The outcome for a resource that no step has seen.
    pub fn untouched(resource: &Resource) -> Self {
        Self { resource: resource.with_secret_data_marked(), props: None, options: None, steps: Vec::new() }
    }

    /// Whether the resource is to be left out.
    pub fn is_omitted(&self) -> bool {
        self.steps.iter().any(|step| step.omits)
    }

    /// Whether a finding stops the run.
    pub fn is_blocked(&self) -> bool {
        self.steps.iter().flat_map(|step| &step.findings).any(|finding| finding.blocks)
    }

    /// Hides each change to a place that has since become secret, whose old value may be that secret.
    pub fn hide_secret_changes(&mut self) {
        for (_, change) in self.steps.iter_mut().flat_map(|step| &mut step.changes) {
            change.hide_if_secret_in(&self.resource.props);
        }
    }
}

/// Whether a step applied to a resource.
#[derive(Clone, Debug, PartialEq)]
pub enum StepStatus {
    /// It did.
    Ran,
    /// It ran, but this key of the step hangs on an unknown.
    Undecided(String),
    /// The step's level is `disabled`.
    Disabled,
    /// The resource is a provider or a component, which `match.type` does not name.
    NotNamed,
    /// The pack does not declare the resource's type.
    OtherType,
    /// A key of `match` fails.
    Unmatched(Mismatch),
    /// `match` asks for this fact of a stack, and there is none.
    NoStack(&'static str),
    /// The step belongs to this `Transforms` resource, which does not reach the resource.
    OutOfScope(String),
    /// The step's `each` names no place in it.
    NoPlaces,
    /// The step's `when` is false, at each place if it has several.
    ConditionFalse,
    /// An exception skips the whole step.
    Excepted,
    /// The step matches it, and judges it once every resource has come by.
    Later,
    /// An earlier step left the resource out.
    AlreadyOmitted,
}

/// What one step did with one resource.
pub struct StepOutcome {
    /// The step.
    pub step: Arc<Step>,
    /// Whether it applied.
    pub status: StepStatus,
    /// The places at which its `when` is false.
    pub passed_over: Vec<String>,
    /// The edits that were applied.
    pub changes: Vec<(Section, Change)>,
    /// The edits that had nothing to act on.
    pub remarks: Vec<(Section, Remark)>,
    /// The paths that could have named nothing.
    pub paths: Vec<PathUse>,
    /// The admission policies that apply to the resource, or may.
    pub policies: Vec<String>,
    /// The findings that no exception waives.
    pub findings: Vec<Finding>,
    /// What kept it from judging all that it should.
    pub obstacles: Vec<Obstacle>,
    /// Each use of an exception.
    pub exemptions: Vec<Exemption>,
    /// The exceptions that an unknown keeps from being used or ruled out.
    pub open_exceptions: Vec<Arc<Exception>>,
    /// The pack's notes.
    pub notes: Vec<Note>,
    /// The pack's log.
    pub logs: Vec<String>,
    /// Whether it leaves the resource out.
    pub omits: bool,
}

impl StepOutcome {
    /// An outcome in which nothing has been done.
    pub fn new(step: &Arc<Step>, status: StepStatus) -> Self {
        Self {
            step: step.clone(),
            status,
            passed_over: Vec::new(),
            changes: Vec::new(),
            remarks: Vec::new(),
            paths: Vec::new(),
            policies: Vec::new(),
            findings: Vec::new(),
            obstacles: Vec::new(),
            exemptions: Vec::new(),
            open_exceptions: Vec::new(),
            notes: Vec::new(),
            logs: Vec::new(),
            omits: false,
        }
    }

    /// Whether the step applies to the resource, or may.
    pub fn ran(&self) -> bool {
        matches!(self.status, StepStatus::Ran | StepStatus::Undecided(_))
    }

    /// Whether the step applies to the resource, or may, or would but for an exception, its `each` or its `when`.
    pub fn matched(&self) -> bool {
        use StepStatus::{ConditionFalse, Excepted, NoPlaces, NoStack};
        self.ran() || matches!(self.status, Excepted | NoPlaces | ConditionFalse | NoStack(_))
    }

    /// Whether some of the step's work waits for the update.
    pub fn is_deferred(&self) -> bool {
        matches!(self.status, StepStatus::Undecided(_)) || self.deferred_paths().next().is_some()
    }

    /// The places whose edits wait for the update, as reports spell them.
    pub fn deferred_paths(&self) -> impl Iterator<Item = String> {
        self.remarks.iter().filter_map(|(section, remark)| match remark {
            Remark::Deferred(path) => Some(section.spell(path)),
            Remark::Absent(_) => None,
        })
    }
}

/// A rule that a resource breaks, or that cannot be judged yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule's id.
    pub rule: String,
    /// The place that it concerns.
    pub path: String,
    /// What is wrong.
    pub message: String,
    /// The step's level.
    pub level: Level,
    /// False if an unknown stands in the way.
    pub decided: bool,
    /// Whether it stops the run.
    pub blocks: bool,
}

/// One use of an exception.
#[derive(Clone, Debug)]
pub struct Exemption {
    /// The exception.
    pub exception: Arc<Exception>,
    /// The rule that was waived, or none if the whole step was skipped.
    pub rule: Option<String>,
}
