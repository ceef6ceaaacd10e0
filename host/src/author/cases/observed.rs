//! One run of a pack under test.

use std::fmt;

use crate::base::diagnostic::Diagnostic;
use crate::model::call::{Note, Section};
use crate::model::value::{Path, Remark, Value};
use crate::model::{Deployment, Resource};
use crate::report::{Failure, Reporter};
use crate::run::{Profile, Run};
use crate::steps::{Cause, Finding, StepOutcome, StepStatus, Steps, Trial};

/// What one run is given.
#[derive(Clone)]
pub(super) struct Input {
    pub resource: Resource,
    pub settings: Value,
    pub preview: bool,
}

/// What one run gave.
pub(super) struct Observed {
    pub resource: Resource,
    pub findings: Vec<Finding>,
    pub notes: Vec<Note>,
    pub logs: Vec<String>,
    pub omitted: bool,
    /// Whether the pack declares the resource's type.
    pub ran: bool,
    /// The options whose edits wait for the update.
    pub deferred_options: Vec<Path>,
}

/// Why a run gave nothing.
pub(super) enum Stop {
    /// The transform's name or the settings were refused.
    Refused(Diagnostic),
    /// The pack failed: the cause alone, and all that a user would be told.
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

/// Runs the step of `trial` on `input`.
pub(super) fn observe(trial: &Trial<'_>, Input { resource, settings, preview }: &Input) -> Result<Observed, Stop> {
    let deployment = Deployment {
        project: "project".to_owned(),
        stack: "test".to_owned(),
        preview: *preview,
        ..Deployment::default()
    };
    let resource = Resource { urn: deployment.urn("", &resource.type_token, &resource.name), ..resource.clone() };
    let steps = Steps::of_trial(trial, settings, deployment).map_err(Stop::Refused)?;
    let run = Run::new(steps, Profile::DRY_RUN, None, Reporter::default());
    let mut outcome = run.admit(resource).map_err(|failure| stop(&failure))?.outcome;
    let Some(StepOutcome { status, findings, notes, logs, omits, remarks, .. }) = outcome.steps.pop() else {
        return Err(Stop::Refused(Diagnostic::new("no step is ever run on the stack itself")));
    };
    let mut deferred_options = Vec::new();
    for remark in remarks {
        if let (Section::Options, Remark::Deferred(path)) = remark {
            deferred_options.push(path);
        }
    }
    let ran = status == StepStatus::Ran;
    Ok(Observed { resource: outcome.resource, findings, notes, logs, omitted: omits, ran, deferred_options })
}

fn stop(failure: &Failure) -> Stop {
    let report = failure.to_string();
    if let Failure::Step(failed, _) = failure.unredacted()
        && let Cause::Pack(cause) = &failed.cause
    {
        return Stop::Failed { cause: cause.to_string(), report };
    }
    Stop::Failed { cause: report.clone(), report }
}
