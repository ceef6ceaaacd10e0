//! Gathering outcomes into what the user is told.

use std::sync::Arc;

use super::summary::Tally;
use super::{Line, Outcome, Step};

/// Takes the outcome of each resource, and keeps only what the report needs.
#[derive(Default)]
pub struct Reporter {
    steps: Vec<(Arc<Step>, Tally)>,
    blocked: bool,
}

impl Reporter {
    /// Adds steps to account for, so that one that matches nothing is reported too.
    pub fn expect(&mut self, steps: &[Arc<Step>]) {
        self.steps.extend(steps.iter().map(|step| (step.clone(), Tally::default())));
    }

    /// Takes one outcome, and returns what to say about it at once.
    pub fn record(&mut self, outcome: &Outcome) -> Vec<Line> {
        self.blocked |= outcome.is_blocked();
        let mut lines = Vec::new();
        for done in &outcome.steps {
            if let Some((_, tally)) = self.steps.iter_mut().find(|(step, _)| Arc::ptr_eq(step, &done.step)) {
                tally.add(&outcome.resource, done);
            }
            lines.extend(done.findings.iter().map(|finding| Line::of_finding(&done.step, &outcome.resource, finding)));
        }
        lines
    }

    /// Whether a finding has stopped the run.
    pub fn is_blocked(&self) -> bool {
        self.blocked
    }

    /// One line for each step.
    pub fn summary(&self) -> Vec<Line> {
        self.steps.iter().map(|(step, tally)| tally.line(step)).collect()
    }
}
