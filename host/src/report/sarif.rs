//! Events in SARIF 2.1.0, which code review tools read. Findings are results, and other warnings notifications.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::{Event, KnownSecrets, Line, Severity, Subject, Summary};
use crate::steps::{Finding, Step};

/// What is escaped in the URI of a file.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The log of a run whose events were all kept to its end.
pub fn log(summary: &Summary) -> Json {
    let mut rules = BTreeMap::new();
    for step in &summary.steps {
        rules.extend(step.rules().map(|rule| (rule_id(step, &rule.id), rule.description.as_str())));
    }
    let (mut results, mut notifications) = (Vec::new(), Vec::new());
    for event in &summary.events {
        if let Event::Finding { step, subject, finding } = event {
            rules.entry(rule_id(step, &finding.rule)).or_insert("The step has nothing to change");
            results.push(result(step, subject, finding, &summary.secrets));
        } else {
            notifications.extend(notification(event, &summary.secrets));
        }
    }
    let rules: Json =
        rules.into_iter().map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}})).collect();
    let driver = json!({"name": "inlay", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let invocation = json!({"executionSuccessful": summary.is_complete, "toolExecutionNotifications": notifications});
    json!({"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results, "invocations": [invocation]}]})
}

fn rule_id(step: &Step, rule: &str) -> String {
    format!("{}/{rule}", step.name)
}

fn result(step: &Step, subject: &Subject, finding: &Finding, secrets: &KnownSecrets) -> Json {
    let standing = if finding.decided { "" } else { "Undecided: " };
    let place = if finding.path.is_empty() { String::new() } else { format!(" (at {})", finding.path) };
    json!({
        "ruleId": rule_id(step, &finding.rule),
        "level": if finding.blocks { "error" } else { "warning" },
        "message": message(&format!("{standing}{}{place}", finding.message)),
        "locations": [location(subject, secrets)],
    })
}

fn notification(event: &Event, secrets: &KnownSecrets) -> Option<Json> {
    let line = Line::without_location(event);
    let level = match line.severity {
        Severity::Info => return None,
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    let locations = Vec::from_iter(event.subject().map(|subject| location(subject, secrets)));
    Some(
        json!({"descriptor": {"id": event.id()}, "level": level, "message": message(&line.text), "locations": locations}),
    )
}

fn location(subject: &Subject, secrets: &KnownSecrets) -> Json {
    let urn = secrets.redact(&subject.urn);
    let mut location = json!({"logicalLocations": [{"fullyQualifiedName": urn, "kind": "resource"}]});
    if let Some(place) = &subject.location {
        let uri = utf8_percent_encode(place.file.trim_start_matches("./"), ESCAPED).to_string();
        location["physicalLocation"] = json!({"artifactLocation": {"uri": uri}, "region": {"startLine": place.line}});
    }
    location
}

/// In SARIF, `[text](target)` is a link.
fn message(text: &str) -> Json {
    json!({"text": text.replace("](", "] (")})
}
