//! The JSON report.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;

use super::gap_text::gap_message;
use super::redacted_json::JsonRedactor;
use super::tally::{Counts, Tally};
use super::text::headline;
use super::{Event, Failure, KnownSecrets};
use crate::base::diagnostic::Location;
use crate::base::terminal::printable;
use crate::model::call::Guidance;
use crate::model::value::{Change, Value};
use crate::steps::{Exemption, Finding, Level, Outcome, Step, StepOutcome};

/// Everything that a run did. Secrets in it are redacted.
#[derive(Default, Serialize)]
pub struct Report {
    /// [`Report::write`] puts them first.
    #[serde(skip)]
    resources: Vec<Written>,
    findings: Vec<FindingEntry>,
    unjudged: Vec<UnjudgedEntry>,
    steps: Vec<StepEntry>,
    warnings: BTreeSet<String>,
    /// A program's outputs, where inlay evaluated it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) outputs: Option<Value>,
    /// Why the run ended early, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    /// What tells this run from others, if several processes report on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) run: Option<String>,
}

/// A [`ResourceEntry`] as text, which takes a fraction of the memory that its values do.
struct Written {
    order: (Option<Position>, String),
    json: Box<str>,
}

#[derive(Serialize)]
struct ResourceEntry {
    urn: String,
    #[serde(rename = "type")]
    type_token: String,
    name: String,
    parent: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hook: bool,
    props: Value,
    options: Value,
    changes: Vec<ChangeEntry>,
    omitted: bool,
    deferred: Vec<Remarked>,
    notes: Vec<Remarked>,
    exceptions: Vec<ExceptionEntry>,
    #[serde(flatten)]
    position: Option<Position>,
}

#[derive(Serialize)]
struct ChangeEntry {
    step: String,
    path: String,
    before: Option<Value>,
    after: Option<Value>,
}

#[derive(Serialize)]
struct Remarked {
    step: String,
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Serialize)]
struct ExceptionEntry {
    step: String,
    rule: Option<String>,
    reason: String,
}

#[derive(Serialize)]
struct FindingEntry {
    step: String,
    rule: String,
    urn: String,
    path: String,
    level: Level,
    message: String,
    decided: bool,
    blocks: bool,
    #[serde(flatten)]
    guidance: Guidance,
    #[serde(flatten)]
    position: Option<Position>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct UnjudgedEntry {
    reason: &'static str,
    step: String,
    urn: String,
    message: String,
}

/// Where in a file a resource was written.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Position {
    file: String,
    line: usize,
}

#[derive(Serialize)]
struct StepEntry {
    name: String,
    uses: String,
    level: Level,
    #[serde(flatten)]
    counts: Counts,
    #[serde(rename = "unmatchedPolicies", skip_serializing_if = "Vec::is_empty")]
    unmatched_policies: Vec<String>,
}

impl Position {
    fn of(location: &Location) -> Self {
        Self { file: location.file.clone(), line: location.line }
    }
}

impl Written {
    /// The indentation of a line tells the fields of the entry from the keys of the values in it.
    fn redact(&mut self, secrets: &KnownSecrets) {
        const OWN_FIELD: usize = 2;
        const FIELD_OF_LISTED_ENTRY: usize = 6;

        let mut redactor = JsonRedactor::new(secrets);
        let (mut lines, mut field) = (Vec::new(), "");
        for line in self.json.lines() {
            let indent = line.len() - line.trim_start().len();
            if indent == OWN_FIELD {
                field = line.split('"').nth(1).unwrap_or_default();
            }
            lines.push(match field {
                "type" | "file" => line.to_owned(),
                "props" | "options" => redactor.line(line, indent == OWN_FIELD),
                _ => redactor.line(line, indent <= FIELD_OF_LISTED_ENTRY),
            });
        }
        self.json = lines.join("\n").into();
    }
}

impl ResourceEntry {
    fn add_step(&mut self, done: &StepOutcome) {
        let step = &done.step.name;
        for (section, Change { path, before, after }) in &done.changes {
            let (before, after) = (before.clone(), after.clone());
            self.changes.push(ChangeEntry { step: step.clone(), path: section.spell(path), before, after });
        }
        for path in done.deferred_paths() {
            self.deferred.push(Remarked { step: step.clone(), path, message: None });
        }
        for note in done.notes.iter().cloned() {
            self.notes.push(Remarked { step: step.clone(), path: note.path, message: Some(note.message) });
        }
        for line in done.logs.iter().cloned() {
            self.notes.push(Remarked { step: step.clone(), path: String::new(), message: Some(line) });
        }
        for Exemption { exception, rule } in &done.exemptions {
            let reason = exception.reason.clone();
            self.exceptions.push(ExceptionEntry { step: step.clone(), rule: rule.clone(), reason });
        }
    }
}

impl Report {
    /// `props` are the resource's, as they may be shown.
    pub(super) fn add_resource(&mut self, outcome: &Outcome, props: Value, location: Option<&Location>, hook: bool) {
        let resource = &outcome.resource;
        let mut entry = ResourceEntry {
            urn: resource.urn.clone(),
            type_token: resource.type_token.clone(),
            name: resource.name.clone(),
            parent: resource.parent.clone(),
            hook,
            props,
            options: resource.options.clone(),
            changes: Vec::new(),
            omitted: outcome.is_omitted(),
            deferred: Vec::new(),
            notes: Vec::new(),
            exceptions: Vec::new(),
            position: location.map(Position::of),
        };
        for done in &outcome.steps {
            entry.add_step(done);
        }
        let json = pretty(&entry).as_str().into();
        self.resources.push(Written { order: (entry.position, entry.urn), json });
    }

    pub(super) fn add_event(&mut self, event: &Event) {
        if event.is_warning() {
            self.warnings.insert(printable(&headline(event)).into_owned());
        }
        match event {
            Event::Finding { step, subject, finding } => {
                let Finding { rule, path, message, level, decided, blocks } = finding.clone();
                let (guidance, step, urn) = (step.guidance(&rule), step.name.clone(), subject.urn.clone());
                let position = subject.location.as_ref().map(Position::of);
                self.findings.push(FindingEntry {
                    step,
                    rule,
                    urn,
                    path,
                    level,
                    message,
                    decided,
                    blocks,
                    guidance,
                    position,
                });
            }
            Event::Unjudged(unjudged) => {
                for affected in unjudged.counted() {
                    self.unjudged.push(UnjudgedEntry {
                        reason: unjudged.gap.id(),
                        step: affected.step.clone(),
                        urn: unjudged.subject.urn.clone(),
                        message: gap_message(&unjudged.gap, &unjudged.subject),
                    });
                }
            }
            // It is no finding, since the resource as it was judged broke no rule.
            Event::DroppedRemediation { .. } if self.error.is_none() => self.error = Some(headline(event)),
            _ => {}
        }
    }

    /// Adds what is known only at the end. Resources arrive in no set order, and the same run must give the same report.
    pub(super) fn complete<'a>(
        &mut self,
        steps: impl Iterator<Item = &'a (Arc<Step>, Tally)>,
        failure: Option<&Failure>,
    ) {
        for (step, tally) in steps {
            let (name, uses) = (step.name.clone(), step.uses.clone());
            self.steps.push(StepEntry {
                name,
                uses,
                level: step.level,
                counts: tally.counts,
                unmatched_policies: tally.unmatched_policies(step),
            });
        }
        if let Some(failure) = failure {
            self.error = Some(failure.to_string());
        }
        self.resources.sort_by(|one, other| one.order.cmp(&other.order));
        self.findings.sort_by(|one, other| (&one.position, &one.urn).cmp(&(&other.position, &other.urn)));
        self.unjudged.sort();
    }

    /// Hides `secrets`, which may have been met after a copy of them.
    pub(super) fn redact(&mut self, secrets: &KnownSecrets) {
        if secrets.is_empty() {
            return;
        }
        for resource in &mut self.resources {
            resource.redact(secrets);
        }
        for FindingEntry { urn, path, message, .. } in &mut self.findings {
            secrets.redact_each([urn, path, message]);
        }
        for UnjudgedEntry { urn, message, .. } in &mut self.unjudged {
            secrets.redact_each([urn, message]);
        }
        secrets.redact_each(&mut self.error);
        self.warnings = self.warnings.iter().map(|warning| secrets.redact(warning).into_owned()).collect();
        if let Some(outputs) = &mut self.outputs {
            *outputs = JsonRedactor::new(secrets).value(outputs);
        }
    }

    /// The report as indented JSON, with a final newline.
    pub fn to_json(&self) -> String {
        let mut json = Vec::new();
        self.write(&mut json).expect("memory takes every write");
        String::from_utf8(json).expect("JSON is UTF-8")
    }

    /// Writes what [`Report::to_json`] returns, without a second copy in memory.
    pub(super) fn write(&self, to: &mut dyn Write) -> io::Result<()> {
        to.write_all(b"{\n  \"resources\": [")?;
        for (index, resource) in self.resources.iter().enumerate() {
            to.write_all(if index == 0 { b"" } else { b"," })?;
            // JSON has line breaks only between its tokens.
            resource.json.lines().try_for_each(|line| write!(to, "\n    {line}"))?;
        }
        let indent = if self.resources.is_empty() { "" } else { "\n  " };
        writeln!(to, "{indent}],{}", pretty(self).trim_start_matches('{'))
    }
}

fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("a report has only text keys")
}
