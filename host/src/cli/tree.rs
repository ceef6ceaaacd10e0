//! A program's resources as a tree, with each change and the step that made it.

use std::collections::HashMap;

use anstyle::{AnsiColor, Style};

use crate::base::terminal::printable;
use crate::front::offline::Evaluation;
use crate::model::value::{Remark, Secrets, Value};
use crate::steps::Outcome;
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
pub(super) fn draw(evaluation: &Evaluation) -> String {
    let mut children: HashMap<Option<&str>, Vec<&Outcome>> = HashMap::new();
    for outcome in &evaluation.resources {
        let parent = outcome.resource.parent.as_deref().filter(|_| !outcome.resource.ancestors.is_empty());
        children.entry(parent).or_default().push(outcome);
    }
    let deployment = &evaluation.deployment;
    let mut lines =
        vec![format!("{}  {}", paint(NAME, &deployment.project), paint(FAINT, &format!("stack {}", deployment.stack)))];
    branch(&children, None, "", &mut lines);
    if let Some(outputs) = evaluation.outputs.as_map().filter(|outputs| !outputs.is_empty()) {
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
        let heading = |what: &str| format!("{}  {}", printable(what), paint(STEP, &format!("({})", done.step.name)));
        for (section, change) in &done.changes {
            lines.push(heading(&section.spell(&change.path)));
            for (style, sign, value) in [(BEFORE, '-', &change.before), (AFTER, '+', &change.after)] {
                lines.extend(value.iter().flat_map(spell).map(|line| paint(style, &format!("  {sign} {line}"))));
            }
        }
        lines.extend(done.remarks.iter().filter_map(|(section, remark)| match remark {
            Remark::Deferred(path) => Some(heading(&format!("{} waits for the update", section.spell(path)))),
            Remark::Absent(_) => None,
        }));
        lines.extend(done.omits.then(|| heading("left out")));
    }
    lines
}

/// A short value on one line, and a long one in full as YAML.
fn spell(value: &Value) -> Vec<String> {
    let brief = value.brief();
    if brief.len() <= 100 {
        return vec![brief];
    }
    yaml::render(&Value::from_marked_json(&value.to_json(Secrets::Redact))).lines().map(str::to_owned).collect()
}
