//! Runs as a comment for a pull request.
//!
//! All text that is not inlay's own stands in code spans. Nothing else keeps GitHub from making links and mentions of it.

use serde_json::Value as Json;

use super::text::{guidance_lines, headline};
use super::{Event, Line, Severity, Summary, Verdict};
use crate::base::terminal::printable;

/// GitHub takes 65,536 characters. The rest is for the headings, and for whatever a workflow adds.
const MAX_BYTES: usize = 60_000;
const MAX_SPAN_CHARACTERS: usize = 500;

/// The comment on runs whose events were all kept to their ends, and whose joined JSON report is `report`.
pub fn comment(summaries: &[Summary], report: &Json) -> String {
    let is_passed = summaries.iter().all(|summary| summary.verdict == Verdict::Passed);
    let (mut blocking, mut warnings, mut totals) = (Vec::new(), Vec::new(), Vec::new());
    for event in summaries.iter().flat_map(|summary| &summary.events) {
        let line = Line::of(event);
        match line.severity {
            Severity::Error => blocking.push(entry(event, &line)),
            _ if matches!(event, Event::StepTotal { .. } | Event::Total { .. }) => totals.push(entry(event, &line)),
            Severity::Warning => warnings.push(entry(event, &line)),
            Severity::Info => {}
        }
    }
    let mut text = format!("## inlay: {}\n", if is_passed { "passed" } else { "blocked" });
    // What matters least comes last, and is the first to be cut.
    for (heading, entries) in
        [("Blocking", blocking), ("Warnings", warnings), ("Steps", totals), ("Changes", changes(report))]
    {
        add_section(&mut text, heading, &entries);
    }
    text
}

fn add_section(text: &mut String, heading: &str, entries: &[String]) {
    if !entries.is_empty() {
        *text += &format!("\n### {heading}\n\n");
    }
    for (index, entry) in entries.iter().enumerate() {
        if text.len() + entry.len() > MAX_BYTES {
            *text += &format!("- and {} more, which `--json` lists\n", entries.len() - index);
            return;
        }
        *text += &format!("- {entry}\n");
    }
}

fn entry(event: &Event, line: &Line) -> String {
    let Event::Finding { step, subject, finding } = event else {
        let headline = headline(event);
        let details = line.text.lines().skip(headline.lines().count());
        let details: String = details.map(|detail| format!("\n  - {}", code(detail.trim()))).collect();
        return code(&headline) + &details;
    };
    let verb = if finding.decided { "breaks" } else { "is undecided on" };
    let rule = code(&format!("{}/{}", step.name, finding.rule));
    let at = if finding.path.is_empty() { String::new() } else { format!(" at {}", code(&finding.path)) };
    let guidance: String =
        guidance_lines(&step.guidance(&finding.rule)).iter().map(|it| format!("\n  - {}", code(it))).collect();
    format!("{} {verb} {rule}{at}: {}{guidance}", code(&subject.label.replace('`', "")), code(&finding.message))
}

fn changes(report: &Json) -> Vec<String> {
    let text = |json: &Json| code(json.as_str().unwrap_or_default());
    let mut entries = Vec::new();
    for resource in report["resources"].as_array().into_iter().flatten() {
        let name = format!("{} {}", text(&resource["type"]), text(&resource["name"]));
        if resource["omitted"] == true {
            entries.push(format!("{name} is left out"));
        }
        for change in resource["changes"].as_array().into_iter().flatten() {
            let (step, path) = (text(&change["step"]), text(&change["path"]));
            entries.push(match (shown(&change["before"]), shown(&change["after"])) {
                (Some(before), Some(after)) => format!("{name}: {step} changes {path} from {before} to {after}"),
                (None, Some(after)) => format!("{name}: {step} sets {path} to {after}"),
                (_, None) => format!("{name}: {step} removes {path}"),
            });
        }
    }
    entries
}

fn shown(value: &Json) -> Option<String> {
    match value {
        Json::Null => None,
        _ if value.get("fn::secret").is_some() => Some("a secret".to_owned()),
        _ if value.get("fn::unknown").is_some() => Some("an unknown".to_owned()),
        _ => Some(code(&value.to_string())),
    }
}

/// `text` as a code span on one line, between more backticks than it has in a row.
fn code(text: &str) -> String {
    let mut line: String = printable(text).replace(['\n', '\r'], " ");
    if let Some((end, _)) = line.char_indices().nth(MAX_SPAN_CHARACTERS) {
        line.replace_range(end.., "…");
    }
    let longest = line.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let (fence, space) = ("`".repeat(longest + 1), if longest > 0 || line.is_empty() { " " } else { "" });
    format!("{fence}{space}{line}{space}{fence}")
}
