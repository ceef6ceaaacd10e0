//! Events in SARIF 2.1.0, which code review tools read. Findings are results, and other warnings notifications.

use std::collections::{BTreeMap, HashMap};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::{Event, KnownSecrets, Line, Severity, Subject, Summary};
use crate::base::diagnostic::Location;
use crate::model::call::{self, Rule};
use crate::model::value::{Path, Pattern};
use crate::steps::{Finding, Step};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// What is escaped in the URI of a file.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Gives the place in a file that is nearest to a path in a resource.
pub type Locate<'a> = dyn FnMut(&Subject, &Path) -> Option<Location> + 'a;

/// The log of runs whose events were all kept to their ends.
pub fn log(summaries: &[Summary], locate: &mut Locate<'_>) -> Json {
    let (mut rules, mut results, mut notifications) = (BTreeMap::new(), Vec::new(), Vec::new());
    let mut fingerprints = Fingerprints::default();
    for Summary { steps, events, secrets, .. } in summaries {
        for step in steps {
            rules.extend(step.rules().map(|rule| (rule_id(step, &rule.id), rule.clone())));
        }
        for event in events {
            if let Event::Finding { step, subject, finding } = event {
                let id = rule_id(step, &finding.rule);
                let mut result = result(&id, subject, finding);
                let path = finding.path.parse::<Pattern>().map(|path| path.exact_start()).unwrap_or_default();
                result["locations"] = json!([location(subject, locate(subject, &path), secrets)]);
                let fingerprint = fingerprints.next(&[&id, &secrets.redact(&subject.urn), &finding.path]);
                result["partialFingerprints"] = json!({"primaryLocationLineHash": fingerprint});
                results.push(result);
                let unchanged = || Rule { description: "The step has nothing to change".to_owned(), ..Rule::default() };
                rules.entry(id).or_insert_with(unchanged);
            } else if let Some(mut notification) = notification(event) {
                let place = event.subject().map(|it| location(it, locate(it, &Path::default()), secrets));
                notification["locations"] = place.into_iter().collect();
                notifications.push(notification);
            }
        }
    }
    let rules: Json = rules.iter().map(|(id, declared)| rule(id, declared)).collect();
    let driver = json!({"name": "inlay", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let is_complete = summaries.iter().all(|summary| summary.is_complete);
    let invocation = json!({"executionSuccessful": is_complete, "toolExecutionNotifications": notifications});
    let run = json!({"tool": {"driver": driver}, "results": results, "invocations": [invocation], "columnKind": "unicodeCodePoints"});
    json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
}

fn rule_id(step: &Step, rule: &str) -> String {
    format!("{}/{rule}", step.name)
}

fn rule(id: &str, Rule { description, guidance, .. }: &Rule) -> Json {
    let description = if description.is_empty() { id } else { description };
    let usual = "Change the resource, or give the step an exception with its reason.";
    let help = format!("{description}. {}", guidance.remediation.as_deref().unwrap_or(usual));
    let mut rule = json!({"id": id, "shortDescription": {"text": description}, "fullDescription": {"text": description}, "help": {"text": help}});
    if let Some(url) = &guidance.url {
        rule["helpUri"] = json!(url);
    }
    if let Some(severity) = guidance.severity {
        rule["properties"] = json!({"tags": ["security"], "severity": severity, "security-severity": score(severity)});
    }
    rule
}

/// A score that GitHub shows as this severity.
fn score(severity: call::Severity) -> &'static str {
    match severity {
        call::Severity::Low => "2.0",
        call::Severity::Medium => "5.5",
        call::Severity::High => "8.0",
        call::Severity::Critical => "9.5",
    }
}

fn result(id: &str, subject: &Subject, finding: &Finding) -> Json {
    let standing = if finding.decided { "" } else { "Undecided: " };
    let place = if finding.path.is_empty() { String::new() } else { format!(" (at {})", finding.path) };
    json!({
        "ruleId": id,
        "level": if finding.blocks { "error" } else { "warning" },
        "message": message(&format!("{standing}{}: {}{place}", subject.label, finding.message)),
    })
}

fn notification(event: &Event) -> Option<Json> {
    let line = Line::without_location(event);
    let level = match line.severity {
        Severity::Info => return None,
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    Some(json!({"descriptor": {"id": event.id()}, "level": level, "message": message(&line.text)}))
}

fn location(subject: &Subject, place: Option<Location>, secrets: &KnownSecrets) -> Json {
    let urn = secrets.redact(&subject.urn);
    let mut location = json!({"logicalLocations": [{"fullyQualifiedName": urn, "kind": "resource"}]});
    if let Some(Location { file, line, column, .. }) = place {
        let uri = utf8_percent_encode(file.trim_start_matches("./"), ESCAPED).to_string();
        let region = json!({"startLine": line, "startColumn": column, "endLine": line, "endColumn": column + 1});
        location["physicalLocation"] = json!({"artifactLocation": {"uri": uri}, "region": region});
    }
    location
}

/// In SARIF, `[text](target)` is a link.
fn message(text: &str) -> Json {
    json!({"text": text.replace("](", "] (")})
}

/// What GitHub follows an alert by from one commit to the next. No line is in it, so moving a resource keeps its alerts.
#[derive(Default)]
struct Fingerprints(HashMap<String, usize>);

impl Fingerprints {
    fn next(&mut self, parts: &[&str]) -> String {
        let hash = hex::encode(&Sha256::digest(parts.join("\0"))[..8]);
        let count = self.0.entry(hash.clone()).or_default();
        *count += 1;
        format!("{hash}:{count}")
    }
}
