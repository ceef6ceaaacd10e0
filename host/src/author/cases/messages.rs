//! Findings, notes and unjudged entries, as a case writes them.

use serde_json::{Value as Json, json};

use super::observed::{Observed, OfStep};
use crate::model::value::{Secrets, Value};

/// The messages of one kind that a case's runs gave, in order.
pub(super) struct Messages {
    /// Their key in `expect`.
    pub key: &'static str,
    items: Vec<Json>,
    /// The keys of an item that tell nothing in this case, such as `step` where there is only a pack.
    idle_keys: Vec<&'static str>,
}

impl Messages {
    /// The findings, the notes and the unjudged entries in `all`.
    pub(super) fn of(all: &[Observed], has_steps: bool) -> [Self; 3] {
        let (mut findings, mut notes, mut unjudged) = (Vec::new(), Vec::new(), Vec::new());
        for real in all {
            let resource = real.label();
            for OfStep { step, item } in &real.findings {
                findings.push(json!({
                    "resource": resource, "step": step, "rule": item.rule, "path": item.path, "message": item.message,
                    "level": item.level, "decided": item.decided,
                }));
            }
            for OfStep { step, item } in &real.notes {
                notes.push(json!({"resource": resource, "step": step, "path": item.path, "message": item.message}));
            }
            for OfStep { step, item } in &real.unjudged {
                unjudged.push(json!({"resource": resource, "step": step, "reason": item}));
            }
        }
        let mut idle_keys = if has_steps { Vec::new() } else { vec!["step", "level"] };
        idle_keys.extend((all.len() == 1).then_some("resource"));
        [("findings", findings), ("notes", notes), ("unjudged", unjudged)].map(|(key, items)| Self {
            key,
            items,
            idle_keys: idle_keys.clone(),
        })
    }

    /// The shortest list that says all about them, unless there are none.
    pub(super) fn written(&self) -> Option<Json> {
        let without_defaults = |item| {
            let mut item = self.shown(item);
            if let Some(entries) = item.as_object_mut() {
                entries.retain(|_, value| value != true && value != "");
            }
            item
        };
        (!self.items.is_empty()).then(|| self.items.iter().map(without_defaults).collect())
    }

    /// Each position at which they are not as `expected`.
    pub(super) fn compare(&self, expected: Option<&Value>) -> Vec<String> {
        let expected: Vec<_> = expected.into_iter().flat_map(Value::members).collect();
        let mut problems = Vec::new();
        for index in 0..expected.len().max(self.items.len()) {
            let (ours, real) = (expected.get(index).map(|it| it.to_json(Secrets::Redact)), self.items.get(index));
            if ours.as_ref().zip(real).is_some_and(|(ours, real)| agrees(ours, real)) {
                continue;
            }
            let [ours, real] = [ours, real.map(|real| self.shown(real))]
                .map(|it| it.map_or("nothing".to_owned(), |it| it.to_string()));
            problems.push(format!("{}[{index}]\n  - expected: {ours}\n  + got:      {real}", self.key));
        }
        problems
    }

    fn shown(&self, item: &Json) -> Json {
        let mut item = item.clone();
        if let Some(entries) = item.as_object_mut() {
            entries.retain(|key, _| !self.idle_keys.contains(&key.as_str()));
        }
        item
    }
}

/// Only the keys that are written are compared, but a finding is decided unless the case says otherwise.
fn agrees(expected: &Json, real: &Json) -> bool {
    (expected["decided"] == false) == (real["decided"] == false)
        && expected.as_object().into_iter().flatten().all(|(key, value)| real[key] == *value)
}
