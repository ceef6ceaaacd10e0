//! "Why was this not patched?"

use wildmatch::WildMatch;

use super::gap_text::gap_message;
use super::text::at;
use super::{Event, Gap, Subject};
use crate::base::diagnostic::Location;
use crate::model::Resource;
use crate::model::call::Section;
use crate::model::value::{Change, Remark, Value};
use crate::steps::{Exemption, Finding, Mismatch, Outcome, StepOutcome, StepStatus};

/// Says what each step did with the resources that `INLAY_EXPLAIN` names.
pub(super) struct Explainer {
    glob: WildMatch,
    used: bool,
}

impl Explainer {
    pub(super) fn new(glob: &str) -> Self {
        Self { glob: WildMatch::new(glob), used: false }
    }

    pub(super) fn explain(&mut self, outcome: &Outcome, location: Option<&Location>) -> Option<Event> {
        let resource = &outcome.resource;
        let own_name = resource.props.under(&["metadata", "name"]).and_then(Value::as_text);
        if !self.glob.matches(&resource.name) && !own_name.is_some_and(|name| self.glob.matches(name)) {
            return None;
        }
        self.used = true;
        let subject = Subject::of(resource, location);
        let mut lines = Vec::new();
        for (position, done) in outcome.steps.iter().enumerate() {
            for reason in reasons(done, &outcome.steps[position + 1..], resource, &subject) {
                lines.push(format!("{}: {reason}", done.step.name));
            }
        }
        if lines.is_empty() {
            lines.push("no step runs on it".to_owned());
        }
        Some(Event::Explanation { subject, lines })
    }

    /// A warning, if the glob has matched nothing.
    pub(super) fn unused(&self) -> Option<Event> {
        (!self.used).then(|| Event::NothingExplained { glob: self.glob.to_string() })
    }
}

fn reasons(done: &StepOutcome, later: &[StepOutcome], resource: &Resource, subject: &Subject) -> Vec<String> {
    let mut reasons = Vec::from_iter(status(&done.status, resource));
    for Exemption { exception, rule } in &done.exemptions {
        reasons.push(match rule {
            Some(rule) => format!("`{rule}` is waived by an exception: {}", exception.reason),
            None => format!("skipped by an exception: {}", exception.reason),
        });
    }
    for place in done.passed_over.iter().filter(|place| !place.is_empty()) {
        reasons.push(format!("`when` is false at `{place}`"));
    }
    for (section, change) in &done.changes {
        reasons.push(describe_change(*section, change, later));
    }
    for (section, remark) in &done.remarks {
        reasons.push(match remark {
            Remark::Deferred(path) => format!("deferred{}: it hangs on an unknown", at(&section.spell(path))),
            Remark::Absent(path) => format!("`{}` is absent, so there was nothing to edit", section.spell(path)),
        });
    }
    for Finding { rule, path, level, message, .. } in &done.findings {
        reasons.push(format!("found `{rule}`{} at level `{level}`: {message}", at(path)));
    }
    for obstacle in &done.obstacles {
        reasons.push(gap_message(&Gap::Obstacle(obstacle.clone()), subject));
    }
    for note in &done.notes {
        reasons.push(format!("noted{}: {}", at(&note.path), note.message));
    }
    if done.omits {
        reasons.push("left the resource out".to_owned());
    }
    if reasons.is_empty() {
        let nothing = if done.step.is_rule() { "the rule holds" } else { "ran, and had nothing to change" };
        reasons.push(nothing.to_owned());
    }
    reasons
}

fn status(status: &StepStatus, resource: &Resource) -> Option<String> {
    Some(match status {
        StepStatus::Ran | StepStatus::Excepted => return None,
        StepStatus::Undecided(key) => format!("may apply: `{key}` hangs on an unknown"),
        StepStatus::NoStack(_) => "not judged: `match` asks for a stack, and there is none here".to_owned(),
        StepStatus::NoPlaces => "skipped: `each` names no place in it".to_owned(),
        StepStatus::ConditionFalse => "skipped: `when` is false".to_owned(),
        StepStatus::Disabled => "skipped: its level is `disabled`".to_owned(),
        StepStatus::NotNamed => {
            "skipped: a component or a provider is reached only if `match.type` names it".to_owned()
        }
        StepStatus::OtherType => format!("skipped: the pack does not apply to `{}`", resource.type_token),
        StepStatus::Unmatched(mismatch) => {
            let found = found(mismatch, resource);
            let found = if found.is_empty() { "none".to_owned() } else { found.join(" and ") };
            format!("skipped: `match.{}` does not match: it has {found}", mismatch.key)
        }
        StepStatus::OutOfScope(transforms) => format!(
            "skipped: neither this resource nor an ancestor is a sibling of `{transforms}` that names it in `dependsOn`"
        ),
        StepStatus::Later => "waits until all resources are seen".to_owned(),
        StepStatus::AlreadyOmitted => "skipped: an earlier step left the resource out".to_owned(),
    })
}

/// The values that the key was matched against.
fn found(Mismatch { key, found }: &Mismatch, resource: &Resource) -> Vec<String> {
    let mut values: Vec<Value> = match key.to_string().as_str() {
        "type" => vec![resource.type_token.as_str().into()],
        "kind" => resource.object_type().iter().map(|object| object.kind.into()).collect(),
        "under" => resource.ancestors.iter().map(|ancestor| ancestor.name.as_str().into()).collect(),
        "name" => vec![resource.name.as_str().into()],
        _ => Vec::new(),
    };
    if let Some(found) = found {
        // A later step may have made the place secret.
        let marks = resource.props.get("metadata").map(|metadata| metadata.marks_along(key)).unwrap_or_default();
        values.push(found.clone().marked(&marks));
    }
    values.dedup();
    values.iter().map(Value::brief).collect()
}

fn describe_change(section: Section, change: &Change, later: &[StepOutcome]) -> String {
    let path = section.spell(&change.path);
    let mut text = format!("changed `{path}` from {} to {}", brief(&change.before), brief(&change.after));
    if let Some(overwriter) = later.iter().rfind(|done| overlaps(done, section, change)) {
        text += &format!(", but `{}` overwrote it", overwriter.step.name);
    }
    text
}

fn overlaps(done: &StepOutcome, section: Section, change: &Change) -> bool {
    done.changes.iter().any(|(other_section, other)| {
        *other_section == section && (other.path.starts_with(&change.path) || change.path.starts_with(&other.path))
    })
}

fn brief(value: &Option<Value>) -> String {
    value.as_ref().map_or("nothing".to_owned(), Value::brief)
}
