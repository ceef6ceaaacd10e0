//! A program's resources as a tree, with each change and the step that made it.

use std::collections::HashMap;

use anstyle::{AnsiColor, Style};

use crate::base::terminal::printable;
use crate::model::Deployment;
use crate::model::value::{Secrets, Value};
use crate::steps::{Outcome, Step};
use crate::yaml;

const NAME: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const BEFORE: Style = AnsiColor::Red.on_default();
const AFTER: Style = AnsiColor::Green.on_default();
const STEP: Style = AnsiColor::Cyan.on_default();

fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// The tree, and then the outputs. Colour only repeats what `-` and `+` say.
pub fn draw(deployment: &Deployment, resources: &[Outcome], outputs: &Value) -> String {
    let mut children: HashMap<Option<&str>, Vec<&Outcome>> = HashMap::new();
    for outcome in resources {
        let resource = &outcome.resource;
        let parent = if resource.ancestors.is_empty() { None } else { resource.parent.as_deref() };
        children.entry(parent).or_default().push(outcome);
    }
    let mut lines =
        vec![format!("{}  {}", paint(NAME, &deployment.project), paint(FAINT, &format!("stack {}", deployment.stack)))];
    branch(&children, None, "", &mut lines);
    if let Some(outputs) = outputs.as_map().filter(|outputs| !outputs.is_empty()) {
        lines.push("\nOutputs".to_owned());
        lines.extend(
            outputs.iter().map(|(name, value)| printable(&format!("  {name}: {}", value.brief())).into_owned()),
        );
    }
    lines.join("\n") + "\n\n"
}

fn branch(
    children: &HashMap<Option<&str>, Vec<&Outcome>>,
    parent: Option<&str>,
    indent: &str,
    lines: &mut Vec<String>,
) {
    let siblings = children.get(&parent).map_or(&[][..], Vec::as_slice);
    for (position, outcome) in siblings.iter().enumerate() {
        let (joint, below) = if position + 1 == siblings.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        let resource = &outcome.resource;
        lines.push(format!("{indent}{joint}{}  {}", paint(NAME, &resource.name), paint(FAINT, &resource.type_token)));
        let trunk = if children.contains_key(&Some(resource.urn.as_str())) { "│ " } else { "  " };
        lines.extend(edits(outcome).into_iter().map(|line| format!("{indent}{below}{trunk}{line}")));
        branch(children, Some(&resource.urn), &format!("{indent}{below}"), lines);
    }
}

fn edits(outcome: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    for done in &outcome.steps {
        for (section, change) in &done.changes {
            lines.push(heading(&section.spell(&change.path), &done.step));
            for (style, sign, value) in [(BEFORE, '-', &change.before), (AFTER, '+', &change.after)] {
                lines.extend(value.iter().flat_map(spell).map(|line| paint(style, &format!("  {sign} {line}"))));
            }
        }
        for path in done.deferred_paths() {
            lines.push(heading(&format!("{path} waits for the update"), &done.step));
        }
        if done.omits {
            lines.push(heading("left out", &done.step));
        }
    }
    lines
}

fn heading(what: &str, step: &Step) -> String {
    format!("{}  {}", printable(what), paint(STEP, &format!("({})", step.name)))
}

/// A short value on one line, and a long one in full as YAML.
fn spell(value: &Value) -> Vec<String> {
    let brief = value.brief();
    if brief.len() <= 100 {
        return vec![brief];
    }
    yaml::render(&Value::from_marked_json(&value.to_json(Secrets::Redact))).lines().map(str::to_owned).collect()
}
