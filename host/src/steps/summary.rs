//! The short account of each step that ends a run.

use std::collections::BTreeMap;

use super::outcome::label;
use super::{Finding, Level, Step, StepOutcome};
use crate::base::diagnostic::Location;
use crate::base::terminal::printable;
use crate::model::Resource;
use crate::model::value::Remark;

/// The most notes, deferrals and log lines that one step's summary shows.
const MAX_DETAILS: usize = 20;

/// How much a line matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// All is well.
    Info,
    /// Something may have been missed.
    Warning,
    /// The run is blocked.
    Error,
}

/// Something to tell the user. It may have indented lines after its first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    /// How much it matters.
    pub severity: Severity,
    /// The text, which is safe to print.
    pub text: String,
}

impl Line {
    /// A line of `text`, in which nothing can act on a terminal.
    pub fn new(severity: Severity, text: &str) -> Self {
        Self { severity, text: printable(text).into_owned() }
    }

    /// This line, after the place in a file that it is about.
    #[must_use]
    pub fn at(self, location: Option<&Location>) -> Self {
        let Some(location) = location else { return self };
        Self { text: format!("{}: {}", printable(&location.to_string()), self.text), ..self }
    }

    pub(super) fn with_details(mut self, details: impl IntoIterator<Item = String>) -> Self {
        details.into_iter().for_each(|detail| self.text += &format!("\n  {}", printable(&detail)));
        self
    }

    pub(super) fn of_finding(step: &Step, resource: &Resource, finding: &Finding) -> Self {
        let Finding { rule, path, message, decided, blocks, .. } = finding;
        let verb = if *decided { "breaks" } else { "is undecided on" };
        let text = format!("{}: {} {verb} `{rule}`{}: {message}", step.name, label(resource), at(path));
        Self::new(if *blocks { Severity::Error } else { Severity::Warning }, &text)
    }
}

pub(super) fn at(path: &str) -> String {
    if path.is_empty() { String::new() } else { format!(" at `{path}`") }
}

/// What one step has done so far. Each count is of resources.
#[derive(Clone, Default, serde::Serialize)]
pub(super) struct Tally {
    matched: usize,
    changed: usize,
    omitted: usize,
    deferred: usize,
    excepted: usize,
    flagged: usize,
    #[serde(skip)]
    ran: usize,
    #[serde(skip)]
    exemptions: Vec<String>,
    #[serde(skip)]
    details: Vec<String>,
    #[serde(skip)]
    unlisted: usize,
    #[serde(skip)]
    has_notes: bool,
    /// For each path, on how many resources it named nothing.
    #[serde(skip)]
    absent: BTreeMap<String, usize>,
}

impl Tally {
    /// Counts a resource that the step matched.
    pub(super) fn add(&mut self, resource: &Resource, outcome: &StepOutcome) {
        self.matched += 1;
        self.ran += usize::from(outcome.fate != super::Fate::Excepted);
        self.changed += usize::from(!outcome.changes.is_empty());
        self.omitted += usize::from(outcome.omits);
        self.deferred += usize::from(outcome.is_deferred());
        self.excepted += usize::from(!outcome.exemptions.is_empty());
        self.flagged += usize::from(!outcome.findings.is_empty());
        self.has_notes |= !outcome.notes.is_empty();

        let resource = label(resource);
        for exemption in &outcome.exemptions {
            let from = exemption.rule.as_ref().map(|rule| format!(" from `{rule}`")).unwrap_or_default();
            self.exemptions.push(format!("excepted {resource}{from}: {}", exemption.reason));
        }
        let mut absent = std::collections::BTreeSet::new();
        for (section, remark) in &outcome.remarks {
            match remark {
                Remark::Deferred(path) => {
                    self.details.push(format!("deferred on {resource}{}", at(&section.spell(path))))
                }
                Remark::Absent(path) => _ = absent.insert(section.spell(path)),
            }
        }
        absent.into_iter().for_each(|path| *self.absent.entry(path).or_default() += 1);
        let notes = outcome.notes.iter().map(|note| format!("{resource}{}: {}", at(&note.path), note.message));
        self.details.extend(notes.chain(outcome.logs.iter().map(|line| format!("log of {resource}: {line}"))));
        // Sorted, so that what is kept does not hang on the order in which resources arrive.
        self.details.sort();
        self.details.dedup();
        self.unlisted += self.details.len().saturating_sub(MAX_DETAILS);
        self.details.truncate(MAX_DETAILS);
    }

    pub(super) fn line(&self, step: &Step) -> Line {
        let name = &step.name;
        if step.level == Level::Disabled {
            return Line::new(Severity::Info, &format!("{name}: disabled"));
        }
        if self.matched == 0 {
            return Line::new(Severity::Warning, &format!("{name}: matched nothing"));
        }
        let mut text = format!("{name}: {} matched", self.matched);
        if step.level == Level::Remediate && !step.carries_outputs() {
            text += &format!(", {} changed", self.changed);
        }
        for (count, what) in [
            (self.omitted, "left out"),
            (self.deferred, "deferred"),
            (self.excepted, "excepted"),
            (self.flagged, "with findings"),
        ] {
            if count > 0 {
                text += &format!(", {count} {what}");
            }
        }
        let never_found = self.absent.iter().filter(|(_, count)| **count == self.ran);
        let never_found: Vec<_> =
            never_found.map(|(path, _)| format!("`{path}` named nothing")).take(MAX_DETAILS).collect();
        let severity = if self.has_notes || !never_found.is_empty() { Severity::Warning } else { Severity::Info };
        let mut exemptions = self.exemptions.clone();
        exemptions.sort();
        let more = (self.unlisted > 0).then(|| format!("and {} more: INLAY_REPORT=FILE gets them all", self.unlisted));
        Line::new(severity, &text)
            .with_details([exemptions, never_found, self.details.clone()].concat())
            .with_details(more)
    }
}
