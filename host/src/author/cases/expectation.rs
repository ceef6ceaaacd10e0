//! What a case expects, and how a result differs from that.

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::contrast::{about, differences};
use super::messages::Messages;
use super::observed::{Observed, Stop};
use crate::model::Resource;
use crate::model::value::{Map, Secrets, Value};

/// The `expect` of a case, whose form has been checked.
pub struct Expectation {
    pub(super) written: Value,
    /// The objects of its `manifest`, unless it has none or names a file that is still to be written.
    pub(super) objects: Option<Vec<Value>>,
    /// The file that its `manifest` names.
    pub(super) file: Option<PathBuf>,
}

/// What kind of case an expectation belongs to.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// Whether it is given a manifest.
    pub is_manifest: bool,
    /// Whether it tests a file of steps.
    pub has_steps: bool,
}

impl Expectation {
    /// Nothing changes, and nothing is said.
    pub(super) fn nothing() -> Self {
        Self { written: Map::new().into(), objects: None, file: None }
    }

    /// The shortest expectation that says all about `result`. Objects stay in the file in which the `old` one has them.
    pub(super) fn of(given: &[Resource], result: &Result<Vec<Observed>, Stop>, form: Form, old: Option<&Self>) -> Self {
        let (mut fresh, mut expect) = (Self::nothing(), json!({}));
        match result {
            Err(Stop::Refused(refusal)) => expect["error"] = json!(refusal.cause()),
            Err(Stop::Failed { cause, .. }) => expect["error"] = json!(cause.lines().next()),
            Ok(all) => {
                let compared = || given.iter().zip(all).filter(|(_, real)| is_compared(real, form));
                let is_edited = compared().any(|(it, real)| real.resource.props != it.with_secret_data_marked().props);
                let objects: Vec<Value> = compared().map(|(_, real)| real.resource.props.clone()).collect();
                if let Some(Self { written, file: Some(file), .. }) = old {
                    expect["manifest"] = json!(written.get("manifest").and_then(Value::as_text));
                    (fresh.objects, fresh.file) = (Some(objects), Some(file.clone()));
                } else if is_edited {
                    expect[if form.is_manifest { "manifest" } else { "props" }] = one_or_all(&objects);
                    fresh.objects = form.is_manifest.then_some(objects);
                }
                if let Some((_, real)) = compared().find(|(given, real)| real.resource.options != given.options) {
                    expect["options"] = real.resource.options.to_json(Secrets::Mark);
                }
                for messages in Messages::of(all, form.has_steps) {
                    if let Some(written) = messages.written() {
                        expect[messages.key] = written;
                    }
                }
                if all.iter().any(|real| real.omitted) {
                    expect["omitted"] = omitted(all);
                }
            }
        }
        Self { written: Value::from_marked_json(&expect), ..fresh }
    }

    pub(super) fn is_error(&self) -> bool {
        self.error().is_some()
    }

    fn error(&self) -> Option<&str> {
        self.written.get("error")?.as_text()
    }

    /// Each way in which `result` is not what is expected of the resources `given`.
    pub(super) fn compare(&self, given: &[Resource], result: &Result<Vec<Observed>, Stop>, form: Form) -> Vec<String> {
        let all = match (self.error(), result) {
            (None, Ok(all)) => all,
            (None, Err(stop)) => return vec![stop.to_string()],
            (Some(text), Ok(_)) => {
                let subject = if form.has_steps { "steps" } else { "pack" };
                return vec![format!("expected an error with `{text}`, but the {subject} succeeded")];
            }
            (Some(text), Err(Stop::Failed { cause, .. })) => return mismatch(text, cause),
            (Some(text), Err(Stop::Refused(refusal))) => return mismatch(text, refusal.cause()),
        };
        let mut problems = self.compare_resources(given, all, form);
        for messages in Messages::of(all, form.has_steps) {
            let expected = self.written.get(messages.key);
            // What a pack is not shown is no fault of its own, so its cases need not list that.
            if messages.key != "unjudged" || form.has_steps || expected.is_some() {
                problems.extend(messages.compare(expected));
            }
        }
        problems.extend(self.compare_omission(all));
        problems
    }

    fn compare_resources(&self, given: &[Resource], all: &[Observed], form: Form) -> Vec<String> {
        let compared: Vec<_> = given.iter().zip(all).filter(|(_, real)| is_compared(real, form)).collect();
        match (&self.objects, &self.file) {
            (None, Some(file)) => {
                return vec![format!("`{}` does not exist; `inlay test --update` writes it", file.display())];
            }
            (Some(objects), _) if objects.len() != compared.len() => {
                let (expected, got) = (objects.len(), compared.len());
                return vec![format!("the number of objects\n  - expected: {expected}\n  + got:      {got}")];
            }
            _ => {}
        }
        let mut problems = Vec::new();
        for (index, (given, real)) in compared.into_iter().enumerate() {
            let object = self.objects.as_ref().and_then(|objects| objects.get(index));
            let props = object.or(self.written.get("props")).unwrap_or(&given.props).clone();
            let options = self.written.get("options").unwrap_or(&given.options).clone();
            let expected = Resource { props, options, ..given.clone() }.with_secret_data_marked();
            for difference in differences(&expected, &real.resource, ["expected", "got"]) {
                problems.push(about(real, all, difference));
            }
        }
        problems
    }

    fn compare_omission(&self, all: &[Observed]) -> Option<String> {
        let expected = self.written.get("omitted").filter(|it| !it.is_null());
        let expected = expected.map_or(json!(false), |it| it.to_json(Secrets::Redact));
        let holds = match expected.as_bool() {
            Some(expected) => all.iter().all(|real| real.omitted == expected),
            None => expected == omitted_labels(all),
        };
        (!holds).then(|| format!("omitted\n  - expected: {expected}\n  + got:      {}", omitted(all)))
    }
}

/// An object that is left out is not in the manifest that comes out.
fn is_compared(real: &Observed, form: Form) -> bool {
    !(form.is_manifest && real.omitted)
}

fn one_or_all(objects: &[Value]) -> Json {
    match objects {
        [one] => one.to_json(Secrets::Mark),
        _ => objects.iter().map(|object| object.to_json(Secrets::Mark)).collect(),
    }
}

/// Whether the one resource is left out, or which of several are.
fn omitted(all: &[Observed]) -> Json {
    match all {
        [one] => json!(one.omitted),
        _ => omitted_labels(all),
    }
}

fn omitted_labels(all: &[Observed]) -> Json {
    all.iter().filter(|real| real.omitted).map(Observed::label).collect()
}

fn mismatch(expected: &str, error: &str) -> Vec<String> {
    Vec::from_iter(
        (!error.contains(expected)).then(|| format!("expected an error with `{expected}`, but got\n{error}")),
    )
}
