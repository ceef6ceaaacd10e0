//! Gathering outcomes into what the user is told, in the same way for every way in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::explain::Explainer;
use super::report::{Report, StepEntry};
use super::summary::Tally;
use super::{Line, Outcome, Step, report_file};
use crate::base::diagnostic::Location;

/// Takes the outcome of each resource, and keeps only what will be asked for.
#[derive(Default)]
pub struct Reporter {
    steps: Vec<(Arc<Step>, Tally)>,
    warnings: BTreeSet<Line>,
    blocked: bool,
    explainer: Option<Explainer>,
    /// Every resource, if a JSON report is wanted.
    report: Option<Report>,
    file: Option<PathBuf>,
}

impl Reporter {
    /// A reporter for `steps` that honours `INLAY_EXPLAIN` and `INLAY_REPORT`. A relative file lies in `folder`.
    ///
    /// An earlier report is removed. Under Pulumi every way in gets this far before any writes its own.
    pub fn new(steps: &[Arc<Step>], folder: &Path) -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let file = variable("INLAY_REPORT").map(|file| folder.join(file));
        file.iter().for_each(|file| report_file::remove(file));
        let explainer = variable("INLAY_EXPLAIN").map(|glob| Explainer::new(&glob.to_string_lossy()));
        let mut reporter =
            Self { explainer, report: file.as_ref().map(|_| Report::default()), file, ..Self::default() };
        reporter.expect(steps);
        reporter
    }

    /// Has the file gather the reports of all processes that serve the run with this id.
    #[must_use]
    pub fn shared_within(mut self, run: String) -> Self {
        if let Some(report) = &mut self.report {
            report.run = Some(run);
        }
        self
    }

    /// Fails if the report has nowhere to go, for a way in that can no longer fail the run when it writes it.
    pub fn probe_file(&self) -> anyhow::Result<()> {
        self.file.iter().try_for_each(|file| report_file::probe(file).with_context(|| unwritable(file)))
    }

    /// Keeps what a JSON report needs, whether or not `INLAY_REPORT` asks for one.
    pub fn keep_report(&mut self) -> &mut Report {
        self.report.get_or_insert_default()
    }

    /// Adds steps to account for, so that one that matches nothing is reported too.
    pub fn expect(&mut self, steps: &[Arc<Step>]) {
        self.steps.extend(steps.iter().map(|step| (step.clone(), Tally::default())));
    }

    /// Takes one outcome, and returns what to say about it at once: its findings, and any explanation.
    pub fn record(&mut self, outcome: &Outcome, location: Option<&Location>) -> Vec<Line> {
        self.blocked |= outcome.is_blocked();
        let mut lines = Vec::new();
        for done in &outcome.steps {
            // Each component's steps are in every outcome, so a search for all would be quadratic in their number.
            if done.matched()
                && let Some((_, tally)) = self.steps.iter_mut().find(|(step, _)| Arc::ptr_eq(step, &done.step))
            {
                tally.add(&outcome.resource, done);
            }
            lines.extend(done.findings.iter().map(|finding| Line::of_finding(&done.step, &outcome.resource, finding)));
        }
        lines.extend(self.explainer.as_mut().and_then(|explainer| explainer.explain(outcome)));
        if let Some(report) = &mut self.report {
            report.add(outcome, location);
        }
        lines.into_iter().map(|line| line.at(location)).collect()
    }

    /// Keeps a warning for the summary. A repeated one shows once.
    pub fn warn(&mut self, warnings: impl IntoIterator<Item = Line>) {
        self.warnings.extend(warnings);
    }

    /// Whether a finding has stopped the run.
    pub fn is_blocked(&self) -> bool {
        self.blocked
    }

    /// One entry for each step, and then the warnings.
    pub fn summary(&self) -> Vec<Line> {
        let steps = self.steps.iter().map(|(step, tally)| tally.line(step));
        let unexplained = self.explainer.as_ref().and_then(Explainer::unused);
        steps.chain(self.warnings.iter().cloned()).chain(unexplained).collect()
    }

    /// Completes the report, if one is kept, and writes it whole to the file that `INLAY_REPORT` names.
    pub fn finish(&mut self, error: Option<String>) -> anyhow::Result<Option<&Report>> {
        let Some(report) = &mut self.report else { return Ok(None) };
        let entry = |(step, tally): &(Arc<Step>, Tally)| StepEntry {
            name: step.name.clone(),
            uses: step.uses.clone(),
            level: step.level,
            tally: tally.clone(),
        };
        report.steps = self.steps.iter().map(entry).collect();
        report.warnings = self.warnings.iter().map(|line| line.text.clone()).collect();
        report.error = error;
        report.sort();
        if let Some(file) = &self.file {
            report_file::write(file, report).with_context(|| unwritable(file))?;
        }
        Ok(Some(report))
    }
}

fn unwritable(file: &Path) -> String {
    format!("cannot write the report `{}`", file.display())
}
