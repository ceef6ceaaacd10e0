//! All that a run can have to say.

use std::sync::Arc;

use super::tally::Tally;
use super::{Edit, Failure, KnownSecrets, Subject, Unjudged};
use crate::base::diagnostic::Location;
use crate::kubernetes::Doubt;
use crate::steps::{Exception, Finding, Step};

/// Something that the user is to be told.
#[derive(Clone)]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Event {
    /// A resource breaks a rule of a step, or that cannot be told yet.
    Finding { step: Arc<Step>, subject: Subject, finding: Finding },
    /// Steps did not see something that they should have.
    Unjudged(Unjudged),
    /// What each step did with a resource that `INLAY_EXPLAIN` names, a line for each thing.
    Explanation { subject: Subject, lines: Vec<String> },
    /// A policy's edit at `path` is not in the resource's outputs.
    DroppedRemediation { step: Arc<Step>, subject: Subject, path: String },

    /// A chart's secret input is not carried to its children.
    PlainSecret { chart: String },
    /// Something that `chart-outputs` could not carry through a chart.
    Shortfall { chart: String, shortfall: String },
    /// Helm had no reason to render a Release, so what these steps do to its objects is not counted.
    ReleaseNotCounted { release: String, steps: Vec<Arc<Step>> },
    /// What the update will do to a Release's objects: each step's name, an object's label, and an edit.
    ReleaseEdits { release: String, edits: Vec<(String, String, Edit)> },
    /// The objects that steps have judged for a Release will have other names or texts when Helm installs them.
    ReleaseVaries { release: String, reasons: Vec<Doubt> },
    /// A step leaves out an object which, if it is deployed, takes `losses` with it.
    CostlyOmission { step: Arc<Step>, subject: Subject, losses: &'static str },
    /// A step writes a field that this built-in kind does not have.
    NoSuchField { step: String, kind: String, cause: String },
    /// A binding among a step's admission policies names one that is not there.
    StrayBinding { step: String, binding: String, policy: String },
    /// A resource names a `Transforms` resource in `dependsOn`, but is not its sibling.
    OtherParent { resource: String, transforms: String },
    /// No resource is in reach of a `Transforms` resource.
    UnusedTransforms { transforms: String },
    /// Only the cluster knows the scope of a kind.
    GuessedScope { kind: String, is_namespaced: bool },
    /// Only the provider knows whether a type is short for another.
    TypeAsWritten { type_token: String },
    /// A `transforms:` is written where nothing reads it.
    IgnoredTransforms { location: Location },

    /// What a step did in all. It blocks if it matched nothing, or a path named nothing, where that is not allowed.
    StepTotal { step: Arc<Step>, tally: Box<Tally>, blocks: bool },
    /// A strict run has no step.
    NoSteps,
    /// An exception made no difference.
    UnusedException(Arc<Exception>),
    /// An exception is near its last day, or past it.
    EndingException(Arc<Exception>),
    /// `INLAY_EXPLAIN` named no resource.
    NothingExplained { glob: String },
    /// The run should fail, but this way in learns that too late.
    TooLateToFail,
    /// The run ended early.
    Failed(Failure),
    /// The last word of every run. `is_strict` if strictness made any of these block.
    Total { unjudged: usize, undecided: usize, is_strict: bool, ended_early: bool },
}

impl Event {
    /// What programs know this kind of event by.
    pub fn id(&self) -> &'static str {
        match self {
            Self::Finding { .. } => "finding",
            Self::Unjudged(unjudged) => unjudged.gap.id(),
            Self::Explanation { .. } => "explanation",
            Self::DroppedRemediation { .. } => "remediation-dropped",
            Self::PlainSecret { .. } => "secret-not-carried",
            Self::Shortfall { .. } => "output-not-carried",
            Self::ReleaseNotCounted { .. } => "release-not-counted",
            Self::ReleaseEdits { .. } => "release-edits",
            Self::ReleaseVaries { .. } => "release-varies",
            Self::CostlyOmission { .. } => "omit-deletes",
            Self::NoSuchField { .. } => "no-such-field",
            Self::StrayBinding { .. } => "policy-missing",
            Self::OtherParent { .. } => "transforms-not-sibling",
            Self::UnusedTransforms { .. } => "transforms-unused",
            Self::GuessedScope { .. } => "scope-guessed",
            Self::TypeAsWritten { .. } => "type-not-expanded",
            Self::IgnoredTransforms { .. } => "transforms-ignored",
            Self::StepTotal { .. } => "step-total",
            Self::NoSteps => "no-steps",
            Self::UnusedException(_) => "exception-unused",
            Self::EndingException(_) => "exception-ending",
            Self::NothingExplained { .. } => "nothing-explained",
            Self::TooLateToFail => "too-late-to-fail",
            Self::Failed(_) => "failed",
            Self::Total { .. } => "total",
        }
    }

    /// Whether it keeps the run from passing.
    pub fn blocks(&self) -> bool {
        match self {
            Self::Finding { finding, .. } => finding.blocks,
            Self::Unjudged(unjudged) => unjudged.steps.iter().any(|affected| affected.consequence.blocks()),
            Self::StepTotal { blocks, .. } => *blocks,
            Self::DroppedRemediation { .. } | Self::NoSteps | Self::Failed(_) => true,
            _ => false,
        }
    }

    /// Whether it tells of something that steps did not reach or that had no use, as the report's `warnings` do.
    pub(super) fn is_warning(&self) -> bool {
        !matches!(
            self,
            Self::Finding { .. }
                | Self::Explanation { .. }
                | Self::DroppedRemediation { .. }
                | Self::ReleaseEdits { .. }
                | Self::ReleaseVaries { .. }
                | Self::StepTotal { blocks: false, .. }
                | Self::NothingExplained { .. }
                | Self::Failed(_)
                | Self::Total { .. }
        )
    }

    /// Hides `secrets` in each name, each path, and each text that a pack or a tool has had a hand in.
    pub(super) fn redact(&mut self, secrets: &KnownSecrets) {
        match self {
            Self::Finding { subject, finding: Finding { path, message, .. }, .. } => {
                subject.redact(secrets);
                secrets.redact_each([path, message]);
            }
            Self::Unjudged(Unjudged { subject, gap, .. }) => {
                subject.redact(secrets);
                gap.redact(secrets);
            }
            Self::Explanation { subject, lines } => {
                subject.redact(secrets);
                secrets.redact_each(lines);
            }
            Self::DroppedRemediation { subject, path, .. } => {
                subject.redact(secrets);
                secrets.redact_each([path]);
            }
            Self::PlainSecret { chart: name }
            | Self::ReleaseNotCounted { release: name, .. }
            | Self::ReleaseVaries { release: name, .. }
            | Self::UnusedTransforms { transforms: name }
            | Self::NothingExplained { glob: name } => secrets.redact_each([name]),
            Self::ReleaseEdits { release, edits } => {
                secrets.redact_each([release]);
                for (_, label, edit) in edits {
                    secrets.redact_each([label]);
                    edit.redact(secrets);
                }
            }
            Self::NoSuchField { cause, .. } => secrets.redact_each([cause]),
            Self::CostlyOmission { subject, .. } => subject.redact(secrets),
            Self::Shortfall { chart, shortfall } => secrets.redact_each([chart, shortfall]),
            Self::OtherParent { resource, transforms } => secrets.redact_each([resource, transforms]),
            Self::StepTotal { tally, .. } => tally.redact(secrets),
            Self::Failed(failure) => *failure = failure.clone().redacted(secrets),
            Self::GuessedScope { .. }
            | Self::TypeAsWritten { .. }
            | Self::IgnoredTransforms { .. }
            | Self::StrayBinding { .. }
            | Self::NoSteps
            | Self::UnusedException(_)
            | Self::EndingException(_)
            | Self::TooLateToFail
            | Self::Total { .. } => {}
        }
    }

    /// The one resource that it is about.
    pub fn subject(&self) -> Option<&Subject> {
        match self {
            Self::Finding { subject, .. }
            | Self::Unjudged(Unjudged { subject, .. })
            | Self::Explanation { subject, .. }
            | Self::CostlyOmission { subject, .. }
            | Self::DroppedRemediation { subject, .. } => Some(subject),
            _ => None,
        }
    }
}
