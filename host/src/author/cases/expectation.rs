//! What a case expects, and how a result differs from that.

use serde_json::{Value as Json, json};

use super::contrast::differences;
use super::observed::{Observed, Stop};
use crate::model::Resource;
use crate::model::value::{Secrets, Value};

/// The `expect` of a case, whose form has been checked.
pub struct Expectation(pub(super) Value);

impl Expectation {
    /// The shortest expectation that says all about `result`.
    pub(super) fn of(given: &Resource, result: &Result<Observed, Stop>) -> Self {
        let mut expect = json!({});
        match result {
            Err(Stop::Refused(refusal)) => expect["error"] = json!(refusal.cause()),
            Err(Stop::Failed { cause, .. }) => expect["error"] = json!(cause.lines().next()),
            Ok(real) => {
                if real.resource.props != given.with_secret_data_marked().props {
                    expect["props"] = real.resource.props.to_json(Secrets::Mark);
                }
                if real.resource.options != given.options {
                    expect["options"] = real.resource.options.to_json(Secrets::Mark);
                }
                for (key, messages) in messages(real).into_iter().filter(|(_, messages)| !messages.is_empty()) {
                    expect[key] = messages.into_iter().map(without_defaults).collect();
                }
                if real.omitted {
                    expect["omitted"] = json!(true);
                }
            }
        }
        Self(Value::from_marked_json(&expect))
    }

    pub(super) fn is_error(&self) -> bool {
        self.error().is_some()
    }

    fn error(&self) -> Option<&str> {
        self.0.get("error")?.as_text()
    }

    /// Each way in which `result` is not what is expected of the resource `given`.
    pub(super) fn compare(&self, given: &Resource, result: &Result<Observed, Stop>) -> Vec<String> {
        let real = match (self.error(), result) {
            (None, Ok(real)) => real,
            (None, Err(stop)) => return vec![stop.to_string()],
            (Some(text), Ok(_)) => return vec![format!("expected an error with `{text}`, but the pack succeeded")],
            (Some(text), Err(Stop::Failed { cause, .. })) => return mismatch(text, cause),
            (Some(text), Err(Stop::Refused(refusal))) => return mismatch(text, refusal.cause()),
        };
        let section = |key, unchanged: &Value| self.0.get(key).unwrap_or(unchanged).clone();
        let (props, options) = (section("props", &given.props), section("options", &given.options));
        let expected = Resource { props, options, ..given.clone() }.with_secret_data_marked();
        let mut problems = differences(&expected, &real.resource, ["expected", "got"]);
        for (key, messages) in messages(real) {
            let expected = self.0.get(key).into_iter().flat_map(Value::members);
            problems.extend(compare_messages(key, expected.map(|it| it.to_json(Secrets::Redact)).collect(), messages));
        }
        if real.omitted != (self.0.get("omitted") == Some(&true.into())) {
            problems.push(format!("omitted\n  - expected: {}\n  + got:      {}", !real.omitted, real.omitted));
        }
        problems
    }
}

fn mismatch(expected: &str, error: &str) -> Vec<String> {
    Vec::from_iter(
        (!error.contains(expected)).then(|| format!("expected an error with `{expected}`, but got\n{error}")),
    )
}

/// The findings and the notes, as a case writes them.
fn messages(real: &Observed) -> [(&'static str, Vec<Json>); 2] {
    let findings = real.findings.iter();
    let findings =
        findings.map(|it| json!({"rule": it.rule, "path": it.path, "message": it.message, "decided": it.decided}));
    let notes = real.notes.iter().map(|note| json!({"path": note.path, "message": note.message}));
    [("findings", findings.collect()), ("notes", notes.collect())]
}

fn without_defaults(mut message: Json) -> Json {
    if let Some(entries) = message.as_object_mut() {
        entries.retain(|_, value| value != true && value != "");
    }
    message
}

/// Only the keys that are written are compared, but a finding is decided unless the case says otherwise.
fn compare_messages(key: &str, expected: Vec<Json>, real: Vec<Json>) -> Vec<String> {
    let agrees = |expected: &Json, real: &Json| {
        (expected["decided"] == false) == (real["decided"] == false)
            && expected.as_object().into_iter().flatten().all(|(key, value)| real[key] == *value)
    };
    let show = |message: Option<&Json>| message.map_or("nothing".to_owned(), Json::to_string);
    let pairs = (0..expected.len().max(real.len())).map(|index| (index, expected.get(index), real.get(index)));
    pairs
        .filter(|(_, expected, real)| !expected.zip(*real).is_some_and(|(expected, real)| agrees(expected, real)))
        .map(|(index, ours, real)| {
            format!("{key}[{index}]\n  - expected: {}\n  + got:      {}", show(ours), show(real))
        })
        .collect()
}
