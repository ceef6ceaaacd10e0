//! How a run ended.

use std::sync::Arc;

use super::{Event, KnownSecrets, Report};
use crate::steps::Step;

/// Whether a run passed. Its number is the exit status of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Nothing blocks.
    Passed = 0,
    /// By a finding, a gap, a failed pack or a failed test.
    Blocked = 1,
    /// The input or the configuration is at fault.
    BadInput = 2,
}

/// How a run ended.
pub struct Summary {
    /// Whether it passed.
    pub verdict: Verdict,
    /// Whether it got to its end.
    pub is_complete: bool,
    /// The events that have not been told yet. The last is the total.
    pub events: Vec<Event>,
    /// All its steps.
    pub steps: Vec<Arc<Step>>,
    /// The JSON report, if one was asked for.
    pub report: Option<Report>,
    /// What must be hidden in anything else that is shown of the run.
    pub secrets: KnownSecrets,
}
