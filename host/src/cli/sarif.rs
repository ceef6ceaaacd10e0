//! Findings in SARIF 2.1.0, which code review tools read.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::steps::{Report, Step};

pub(super) fn log(report: &Report, steps: &[Arc<Step>]) -> Json {
    let id = |step: &str, rule: &str| format!("{step}/{rule}");
    let declared =
        steps.iter().flat_map(|step| step.rules().map(|rule| (id(&step.name, &rule.id), rule.description.clone())));
    let mut rules: BTreeMap<String, String> = declared.collect();
    let mut results = Vec::new();
    for finding in &report.findings {
        let rule = id(&finding.step, &finding.rule);
        rules.entry(rule.clone()).or_insert_with(|| "The step has nothing to change".to_owned());
        let mut location = json!({"logicalLocations": [{"fullyQualifiedName": finding.urn, "kind": "resource"}]});
        if let Some(position) = &finding.position {
            location["physicalLocation"] =
                json!({"artifactLocation": {"uri": as_uri(&position.file)}, "region": {"startLine": position.line}});
        }
        let standing = if finding.decided { "" } else { "Undecided: " };
        let place = if finding.path.is_empty() { String::new() } else { format!(" (at {})", finding.path) };
        results.push(json!({
            "ruleId": rule,
            "level": if finding.blocks { "error" } else { "warning" },
            "message": {"text": as_plain_text(&format!("{standing}{}{place}", finding.message))},
            "locations": [location],
        }));
    }
    let rules: Json =
        rules.into_iter().map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}})).collect();
    let driver = json!({"name": "inlay", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    json!({"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]})
}

fn as_uri(file: &str) -> String {
    let escape = |byte: u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    file.trim_start_matches("./").bytes().map(escape).collect()
}

/// In SARIF, `[text](target)` is a link.
fn as_plain_text(text: &str) -> String {
    text.replace("](", "] (")
}
