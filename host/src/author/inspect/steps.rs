//! What a file of steps holds: its parameters, its steps as they are written, and the steps that those come to.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::author::StepFile;
use crate::author::step_file::Role;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Secrets, Value};
use crate::steps::{Reference, Scope, Step, StepSource, Steps};

/// All that is shown of a file of steps.
pub(super) struct Outline<'a> {
    file: &'a StepFile,
    digest: String,
    /// The names in its `${...}`.
    parameters: BTreeSet<String>,
    /// Its `transforms:`, with secrets marked.
    written: Value,
    /// Its steps with those of the files that it uses, unless they cannot be loaded without the parameters.
    loaded: Option<Steps>,
}

impl<'a> Outline<'a> {
    /// Reads and loads `file`. It is an error if it is wrong whatever its parameters are.
    pub(super) fn of(file: &'a StepFile) -> Result<Self, Diagnostic> {
        let bytes = std::fs::read(&file.path).map_err(|error| Diagnostic::unreadable(&file.path, &error))?;
        let names = Names::default();
        StepSource::in_document(&file.document, file.folder(), &names)?;
        let mut parameters = names.0.into_inner();
        parameters.remove("pulumi");

        let written = file.document.value().get("transforms").map(|steps| steps.to_json(Secrets::Mark));
        let written = Value::from_marked_json(&written.unwrap_or_default());
        let loaded = file.load_for_any()?;
        Ok(Self { file, digest: hex::encode(Sha256::digest(bytes)), parameters, written, loaded })
    }

    /// Its `parameters`, with their defaults and descriptions.
    fn declared(&self) -> Option<&Value> {
        self.file.document.value().get("parameters")
    }

    pub(super) fn to_json(&self) -> Json {
        let runs = self.loaded.as_ref().map(|steps| steps.list.iter().map(|step| step_json(step)).collect::<Json>());
        json!({
            "file": self.file.path.display().to_string(),
            "sha256": self.digest,
            "parameters": self.parameters,
            "declared": self.declared().map(|declared| declared.to_json(Secrets::Redact)),
            "steps": self.written.members().map(|step| step.to_json(Secrets::Redact)).collect::<Json>(),
            "runs": runs,
        })
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let heading = if matches!(self.file.role, Role::Project(_)) { "config" } else { "parameters" };
        let names: Vec<&str> = self.parameters.iter().map(String::as_str).collect();
        let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        let mut lines = vec![
            self.file.path.display().to_string(),
            format!("sha256: {}", self.digest),
            format!("{heading}: {names}"),
        ];
        for (name, declared) in self.declared().and_then(Value::as_map).into_iter().flatten() {
            add_entry(name, declared, 1, &mut lines);
        }
        for step in self.written.members() {
            add_written(step, &mut lines);
        }
        lines.push(String::new());
        let Some(Steps { list, unknown, .. }) = &self.loaded else {
            lines.push("runs: not known, because a key holds a `${...}`".to_owned());
            return lines;
        };
        lines.push(format!("runs:{}", if list.is_empty() && unknown.is_empty() { " nothing" } else { "" }));
        for step in list {
            let summary = step.summary();
            let separator = if summary.is_empty() { "" } else { ": " };
            lines.push(format!("  {} ({}){separator}{summary}", step.name, step.level));
            lines.extend(step.rules().map(|rule| format!("    rule {}: {}", rule.id, rule.description)));
        }
        lines.extend(unknown.iter().map(|place| format!("  {place}: hangs on a `${{...}}`")));
        lines
    }
}

fn step_json(step: &Step) -> Json {
    let rules: Vec<_> = step.rules().collect();
    json!({"name": step.name, "uses": step.uses, "level": step.level, "summary": step.summary(), "rules": rules})
}

fn add_written(step: &Value, lines: &mut Vec<String>) {
    lines.push(String::new());
    let Some(entries) = step.as_map().filter(|_| !step.is_secret()) else {
        lines.push(format!("step {}", one_line(step)));
        return;
    };
    lines.push(format!("step {}", step.get("name").or(step.get("uses")).map(one_line).unwrap_or_default()));
    for (key, value) in entries.iter().filter(|(key, _)| *key != "name") {
        add_entry(key, value, 1, lines);
    }
}

/// A map gets a line for each of its entries, so that an expression at any depth reads as it was written.
fn add_entry(key: &str, value: &Value, depth: usize, lines: &mut Vec<String>) {
    let indent = "  ".repeat(depth);
    match value.as_map() {
        Some(entries) if !entries.is_empty() && !value.is_secret() => {
            lines.push(format!("{indent}{key}:"));
            for (key, value) in entries {
                add_entry(key, value, depth + 1, lines);
            }
        }
        _ => lines.push(format!("{indent}{key}: {}", one_line(value))),
    }
}

fn one_line(value: &Value) -> String {
    match value.as_text() {
        _ if value.is_secret() => value.brief(),
        Some(text) if !text.trim().is_empty() => text.lines().map(str::trim).collect::<Vec<_>>().join(" "),
        _ => value.to_json_text(Secrets::Redact).0,
    }
}

/// Notes each name that is asked for.
#[derive(Default)]
struct Names(RefCell<BTreeSet<String>>);

impl Scope for Names {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        self.0.borrow_mut().insert(reference.root.clone());
        Ok(reference.root.as_str().into())
    }
}
