//! What one run on one resource is given, and what it gives.

use std::fmt;

use crate::base::diagnostic::Diagnostic;
use crate::model::Resource;
use crate::model::call::{Note, Section};
use crate::model::value::{Path, Remark, Value};
use crate::report::{Consequence, Event};
use crate::steps::{Finding, Outcome, StepStatus};

/// What one run is given.
#[derive(Clone)]
pub(super) struct Input {
    pub resource: Resource,
    /// Its place among the case's resources.
    pub index: usize,
    pub related: Vec<Resource>,
    pub settings: Value,
    pub preview: bool,
}

/// Something that a step has said.
pub(super) struct OfStep<T> {
    pub step: String,
    pub item: T,
}

/// What one run gave.
pub(super) struct Observed {
    pub resource: Resource,
    pub findings: Vec<OfStep<Finding>>,
    pub notes: Vec<OfStep<Note>>,
    /// The id of each reason for which a step left something unjudged.
    pub unjudged: Vec<OfStep<&'static str>>,
    pub logs: Vec<String>,
    pub omitted: bool,
    /// Whether any step matched the resource.
    pub matched: bool,
    /// Whether an unknown leaves it open if some step applies.
    pub is_undecided: bool,
    /// The options whose edits wait for the update.
    pub deferred_options: Vec<Path>,
    /// What each step did or why it was skipped, if that was asked for.
    pub explanation: Vec<String>,
}

impl Observed {
    /// What a run came to, whose only resource had this `outcome`.
    pub(super) fn of(outcome: Outcome, events: Vec<Event>) -> Self {
        let mut observed = Self {
            omitted: outcome.is_omitted(),
            matched: outcome.steps.iter().any(|done| done.matched()),
            is_undecided: outcome.steps.iter().any(|done| matches!(done.status, StepStatus::Undecided(_))),
            resource: outcome.resource,
            findings: Vec::new(),
            notes: Vec::new(),
            unjudged: Vec::new(),
            logs: Vec::new(),
            deferred_options: Vec::new(),
            explanation: Vec::new(),
        };
        for done in outcome.steps {
            let step = &done.step.name;
            observed.findings.extend(done.findings.into_iter().map(|item| OfStep { step: step.clone(), item }));
            observed.notes.extend(done.notes.into_iter().map(|item| OfStep { step: step.clone(), item }));
            observed.logs.extend(done.logs);
            for remark in done.remarks {
                if let (Section::Options, Remark::Deferred(path)) = remark {
                    observed.deferred_options.push(path);
                }
            }
        }
        for event in events {
            observed.add_event(event);
        }
        observed
    }

    fn add_event(&mut self, event: Event) {
        match event {
            Event::Explanation { lines, .. } => self.explanation = lines,
            Event::Unjudged(unjudged) => {
                for affected in unjudged.steps {
                    if !matches!(affected.consequence, Consequence::Excepted(_)) {
                        self.unjudged.push(OfStep { step: affected.step, item: unjudged.gap.id() });
                    }
                }
            }
            _ => {}
        }
    }

    /// What a case calls the resource, such as `Deployment/shop/web`.
    pub(super) fn label(&self) -> String {
        let resource = &self.resource;
        let kind = resource.object_type().map_or(resource.type_token.as_str(), |object| object.kind);
        format!("{kind}/{}", resource.name)
    }
}

/// Why a run gave nothing.
#[derive(Clone)]
pub(super) enum Stop {
    /// The steps could not be loaded with these settings.
    Refused(Diagnostic),
    /// A step failed: what a case's `error` is looked for in, and all that a user would be told.
    Failed { cause: String, report: String },
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(diagnostic) => formatter.write_str(diagnostic.cause()),
            Self::Failed { report, .. } => formatter.write_str(report),
        }
    }
}
