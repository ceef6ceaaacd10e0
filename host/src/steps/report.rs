//! The JSON report.

use std::io::{self, Write};

use serde::Serialize;

use super::summary::Tally;
use super::{Level, Outcome};
use crate::base::diagnostic::Location;
use crate::model::value::{Remark, Value};

/// Everything that a run did. Secrets in it are redacted.
#[derive(Default, Serialize)]
pub struct Report {
    /// [`Report::write`] puts them first.
    #[serde(skip)]
    resources: Vec<Written>,
    /// The findings that no exception waives.
    pub findings: Vec<FindingEntry>,
    pub(super) steps: Vec<StepEntry>,
    pub(super) warnings: Vec<String>,
    /// A program's outputs, where inlay evaluated it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outputs: Option<Value>,
    /// Why the run ended early, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<String>,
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

/// A finding, with the step and the resource that it is about.
#[derive(Serialize)]
#[allow(missing_docs, reason = "the fields are those of `Finding`")]
pub struct FindingEntry {
    pub step: String,
    pub rule: String,
    pub urn: String,
    pub path: String,
    pub level: Level,
    pub message: String,
    pub decided: bool,
    pub blocks: bool,
    #[serde(flatten)]
    pub position: Option<Position>,
}

/// Where in a file a resource was written.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    /// The file, as the user named it.
    pub file: String,
    /// The line, counted from 1.
    pub line: usize,
}

#[derive(Serialize)]
pub(super) struct StepEntry {
    pub name: String,
    pub uses: String,
    pub level: Level,
    #[serde(flatten)]
    pub tally: Tally,
}

impl Report {
    pub(super) fn add(&mut self, outcome: &Outcome, location: Option<&Location>) {
        let resource = &outcome.resource;
        let position = location.map(|at| Position { file: at.file.clone(), line: at.line });
        let (mut changes, mut deferred, mut notes, mut exceptions) = (vec![], vec![], vec![], vec![]);
        for done in &outcome.steps {
            let step = || done.step.name.clone();
            changes.extend(done.changes.iter().map(|(section, change)| ChangeEntry {
                step: step(),
                path: section.spell(&change.path),
                before: change.before.clone(),
                after: change.after.clone(),
            }));
            deferred.extend(done.remarks.iter().filter_map(|(section, remark)| match remark {
                Remark::Deferred(path) => Some(Remarked { step: step(), path: section.spell(path), message: None }),
                Remark::Absent(_) => None,
            }));
            let noted = done.notes.iter().map(|note| (note.path.clone(), note.message.clone()));
            let noted = noted.chain(done.logs.iter().map(|line| (String::new(), line.clone())));
            notes.extend(noted.map(|(path, message)| Remarked { step: step(), path, message: Some(message) }));
            let exempted = done.exemptions.iter().cloned();
            exceptions.extend(exempted.map(|it| ExceptionEntry { step: step(), rule: it.rule, reason: it.reason }));
            self.findings.extend(done.findings.iter().cloned().map(|finding| FindingEntry {
                step: step(),
                rule: finding.rule,
                urn: resource.urn.clone(),
                path: finding.path,
                level: finding.level,
                message: finding.message,
                decided: finding.decided,
                blocks: finding.blocks,
                position: position.clone(),
            }));
        }
        let entry = ResourceEntry {
            urn: resource.urn.clone(),
            type_token: resource.type_token.clone(),
            name: resource.name.clone(),
            parent: resource.parent.clone(),
            props: resource.props.clone(),
            options: resource.options.clone(),
            omitted: outcome.is_omitted(),
            changes,
            deferred,
            notes,
            exceptions,
            position,
        };
        let json = pretty(&entry).as_str().into();
        self.resources.push(Written { order: (entry.position, entry.urn), json });
    }

    /// Resources arrive in no set order, and the same run must give the same report.
    pub(super) fn sort(&mut self) {
        self.resources.sort_by(|one, other| one.order.cmp(&other.order));
        self.findings.sort_by(|one, other| (&one.position, &one.urn).cmp(&(&other.position, &other.urn)));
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
