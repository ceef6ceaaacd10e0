//! A policy's edits, from the half that makes them to the outputs that should show them.
//!
//! When the engine replaces a resource it goes back to the program's own inputs, after the policies
//! have approved the remediated ones. The only trace is in the outputs, at the end of the run.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::Resource;
use crate::model::value::{Change, Data, Opaque, Truth, Value};
use crate::report::{Event, Subject};
use crate::steps::{Outcome, Step, StepOutcome};

/// What the steps that changed one resource did in the first half.
#[derive(Default)]
pub(super) struct Edits(Vec<StepOutcome>);

impl Edits {
    pub(super) fn add(&mut self, steps: Vec<StepOutcome>) {
        self.0.extend(steps);
    }

    /// Puts them into the `outcome` of the second half, where those steps found their work done.
    pub(super) fn credit(self, outcome: &mut Outcome) {
        for first in self.0 {
            if let Some(second) = outcome.steps.iter_mut().find(|second| Arc::ptr_eq(&second.step, &first.step)) {
                (second.changes, second.remarks, second.paths) = (first.changes, first.remarks, first.paths);
            }
        }
    }
}

/// The edits of each resource, by URN.
#[derive(Default)]
pub(super) struct Remediations {
    /// Those that the engine has been given.
    offered: HashMap<String, Edits>,
    /// Those that were in the resource when it came back to be judged.
    confirmed: HashMap<String, Vec<(Arc<Step>, Change)>>,
}

impl Remediations {
    pub(super) fn offer(&mut self, urn: &str, edits: Edits) {
        if !edits.0.is_empty() {
            self.offered.insert(urn.to_owned(), edits);
        }
    }

    /// Credits `outcome` with its resource's edits, and keeps those that are meant to stand.
    ///
    /// One that a later step or another policy pack overwrote is not one that the engine dropped.
    pub(super) fn confirm(&mut self, outcome: &mut Outcome) {
        let Some(edits) = self.offered.remove(&outcome.resource.urn) else { return };
        edits.credit(outcome);
        let mut standing = Vec::new();
        for done in &outcome.steps {
            for (_, change) in done.changes.iter().filter(|(_, change)| !was_dropped(change, &outcome.resource.props)) {
                standing.push((done.step.clone(), detached(change)));
            }
        }
        self.confirmed.insert(outcome.resource.urn.clone(), standing);
    }

    /// An event for each edit that the outputs of `deployed` lack.
    pub(super) fn dropped(&self, deployed: &Resource) -> Vec<Event> {
        let mut events = Vec::new();
        for (step, change) in self.confirmed.get(&deployed.urn).into_iter().flatten() {
            if was_dropped(change, &deployed.props) {
                let subject = Subject::of(deployed, None);
                events.push(Event::DroppedRemediation { step: step.clone(), subject, path: change.path.to_string() });
            }
        }
        events
    }
}

/// `change` without the request that it was read from, which would otherwise be held to the end of the run.
fn detached(Change { path, before, after }: &Change) -> Change {
    Change { path: path.clone(), before: before.as_ref().map(copy), after: after.as_ref().map(copy) }
}

fn copy(value: &Value) -> Value {
    let data = match value.data() {
        Data::List(items) => Data::List(items.iter().map(copy).collect()),
        Data::Map(entries) => Data::Map(entries.iter().map(|(key, entry)| (key.clone(), copy(entry))).collect()),
        Data::Opaque(opaque) => Data::Opaque(Opaque { kind: opaque.kind, content: copy(&opaque.content) }),
        scalar => scalar.clone(),
    };
    Value::new(data, value.marks().clone())
}

/// Whether `outputs` show that `change` was dropped.
fn was_dropped(change: &Change, outputs: &Value) -> bool {
    if outputs.along(&change.path).any(Value::is_unknown) {
        return false;
    }
    let found = outputs.at(&change.path).filter(|found| !found.is_null());
    let is_before = || change.before.as_ref().is_some_and(|before| shows(found, before));
    match &change.after {
        None => found.is_some() && is_before(),
        // A scalar that is neither the old one nor the new may be the new one in the provider's spelling.
        Some(after) if change.before.as_ref().is_some_and(|it| it.spelling().is_some()) && found.is_some() => {
            !shows(found, after) && is_before()
        }
        Some(after) => !shows(found, after),
    }
}

/// Whether `found` may be `expected` with a provider's defaults added, or its empty values left out.
fn shows(found: Option<&Value>, expected: &Value) -> bool {
    let Some(found) = found else {
        let is_empty = expected.members().all(|member| shows(None, member));
        return is_empty && expected.spelling().is_none_or(|text| matches!(&*text, "" | "0" | "false"));
    };
    match (found.data(), expected.data()) {
        (Data::Map(founds), Data::Map(entries)) => entries.iter().all(|(key, entry)| shows(founds.get(key), entry)),
        (Data::List(founds), Data::List(items)) => {
            // Items seldom move, so each search starts where the last one ended.
            let mut next = 0;
            items.iter().all(|item| {
                let place = (next..founds.len()).chain(0..next).find(|place| shows(founds.get(*place), item));
                place.inspect(|place| next = place + 1).is_some()
            })
        }
        _ => found.equals(expected) != Truth::No,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn items_show_in_any_order_and_among_others() {
        let shown_in =
            |found| shows(Some(&Value::from_marked_json(&found)), &Value::from_marked_json(&json!([1, 2, 3])));
        assert!(shown_in(json!([1, 2, 3])) && shown_in(json!([3, 0, 2, 1])));
        assert!(!shown_in(json!([3, 1])) && !shown_in(json!([])));
    }
}
