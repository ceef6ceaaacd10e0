//! Events as the `results` of a KRM function.

use serde_json::{Value as Json, json};

use super::{Event, Line, Severity};
use crate::base::terminal::printable;

/// A result for each of `events` that is a warning or an error.
pub fn results(events: &[Event]) -> Vec<Json> {
    let mut results = Vec::new();
    for event in events {
        let line = Line::without_location(event);
        let severity = match line.severity {
            Severity::Info => continue,
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        let mut result = json!({"message": line.text, "severity": severity});
        if let Some(subject) = event.subject() {
            result["resourceRef"] = subject.identity.iter().cloned().collect();
        }
        match event {
            Event::Finding { step, finding, .. } => {
                result["message"] = json!(printable(&finding.message));
                if !finding.path.is_empty() {
                    result["field"] = json!({"path": finding.path});
                }
                result["tags"] = json!({"step": step.name, "rule": finding.rule});
            }
            Event::Unjudged(_) => result["tags"] = json!({"reason": event.id()}),
            _ => {}
        }
        results.push(result);
    }
    results
}
