//! What became of one resource.

use std::fmt;
use std::sync::Arc;

use super::{Level, Step};
use crate::base::terminal::printable;
use crate::model::Resource;
use crate::model::call::{Note, Section};
use crate::model::value::{Change, Remark, Value};
use crate::pack::Failure;

/// What the pipeline made of one resource.
pub struct Outcome {
    /// The resource after every step, fit to show: a Kubernetes Secret's data is marked secret.
    pub resource: Resource,
    /// The properties to write back, if any step changed them.
    pub props: Option<Value>,
    /// The options to write back, if any step changed them.
    pub options: Option<Value>,
    /// What each step did, in order.
    pub steps: Vec<StepOutcome>,
}

impl Outcome {
    /// The outcome for a resource that no step gets to see.
    pub fn untouched(resource: Resource) -> Self {
        Self { resource, props: None, options: None, steps: Vec::new() }
    }

    /// Whether the resource is to be left out.
    pub fn is_omitted(&self) -> bool {
        self.steps.iter().any(|step| step.omits)
    }

    /// Whether this is a chart whose outputs the way in is to carry through to its children.
    pub fn carries_outputs(&self) -> bool {
        self.steps.iter().any(|done| done.step.carries_outputs() && matches!(done.fate, Fate::Ran | Fate::Undecided(_)))
    }

    /// Whether a finding stops the run.
    pub fn is_blocked(&self) -> bool {
        self.steps.iter().flat_map(|step| &step.findings).any(|finding| finding.blocks)
    }
}

/// Whether a step's pack ran for a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It ran.
    Ran,
    /// It ran, but this key of `match` or `except` hangs on an unknown.
    Undecided(String),
    /// The step's level is `disabled`.
    Disabled,
    /// The resource is a provider or a component, which `match.type` does not name.
    NotNamed,
    /// The pack does not declare the resource's type.
    OtherType,
    /// This key of `match` fails.
    Unmatched(String),
    /// The step belongs to this `Transforms` resource, which does not reach the resource.
    OutOfScope(String),
    /// An exception skips the whole step.
    Excepted,
    /// An earlier step left the resource out.
    AlreadyOmitted,
}

/// What one step did with one resource.
pub struct StepOutcome {
    /// The step.
    pub step: Arc<Step>,
    /// Whether its pack ran.
    pub fate: Fate,
    /// The edits that were applied.
    pub changes: Vec<(Section, Change)>,
    /// The edits that had nothing to act on.
    pub remarks: Vec<(Section, Remark)>,
    /// The findings that no exception waives.
    pub findings: Vec<Finding>,
    /// Each use of an exception.
    pub exemptions: Vec<Exemption>,
    /// The pack's notes.
    pub notes: Vec<Note>,
    /// The pack's log.
    pub logs: Vec<String>,
    /// Whether it leaves the resource out.
    pub omits: bool,
}

impl StepOutcome {
    pub(super) fn new(step: &Arc<Step>, fate: Fate) -> Self {
        let (changes, remarks, findings, exemptions, notes, logs) = Default::default();
        Self { step: step.clone(), fate, changes, remarks, findings, exemptions, notes, logs, omits: false }
    }

    /// Whether the step applies to the resource, or may, or would but for an exception.
    pub fn matched(&self) -> bool {
        matches!(self.fate, Fate::Ran | Fate::Undecided(_) | Fate::Excepted)
    }

    /// Whether some of the step's work waits for the update.
    pub fn is_deferred(&self) -> bool {
        matches!(self.fate, Fate::Undecided(_))
            || self.remarks.iter().any(|(_, remark)| matches!(remark, Remark::Deferred(_)))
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exemption {
    /// The rule that was waived, or none if the whole step was skipped.
    pub rule: Option<String>,
    /// The exception's reason.
    pub reason: String,
}

/// A step that could not be carried out. None of its edits apply, and the run must stop.
#[derive(Debug, thiserror::Error)]
pub struct StepFailure {
    pub(super) step: String,
    pub(super) pack: String,
    pub(super) resource: String,
    /// What went wrong.
    pub cause: Cause,
    pub(super) logs: Vec<String>,
}

/// Why a step failed.
#[derive(Debug, PartialEq, Eq)]
pub enum Cause {
    /// The pack's call ended badly.
    Pack(Failure),
    /// The pack asked for something that this way in cannot do.
    Unsupported {
        /// What it asked for.
        effect: &'static str,
        /// What to do instead.
        alternative: &'static str,
    },
}

impl StepFailure {
    /// Which step failed on which resource, in one line.
    pub fn headline(&self) -> String {
        let Self { step, pack, resource, .. } = self;
        printable(&format!("step `{step}` (pack `{pack}`) failed on {resource}")).into_owned()
    }
}

/// How messages name a resource.
pub(super) fn label(resource: &Resource) -> String {
    let kind = resource.object_type().map_or(resource.type_token.as_str(), |object| object.kind);
    format!("{kind} `{}`", resource.name)
}

impl fmt::Display for StepFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cause, hint) = match &self.cause {
            Cause::Pack(failure) => (failure.to_string(), failure.hint()),
            Cause::Unsupported { effect, alternative } => {
                (format!("it {effect}, which cannot be done here"), Some((*alternative).to_owned()))
            }
        };
        write!(formatter, "{}:", self.headline())?;
        // A traceback has several lines. Each is indented, so none can pass for one of ours.
        for (number, line) in cause.lines().enumerate() {
            write!(formatter, "{}{}", if number == 0 { " " } else { "\n    " }, printable(line))?;
        }
        for line in &self.logs[self.logs.len().saturating_sub(10)..] {
            write!(formatter, "\n  = log: {}", printable(line))?;
        }
        hint.map_or(Ok(()), |hint| write!(formatter, "\n  = hint: {hint}"))
    }
}
