//! "Why was this not patched?"

use wildmatch::WildMatch;

use super::outcome::label;
use super::summary::at;
use super::{Fate, Line, Outcome, Severity, StepOutcome};
use crate::model::call::Section;
use crate::model::value::{Change, Remark, Value};

/// Says what each step did with the resources that `INLAY_EXPLAIN` names.
pub(super) struct Explainer {
    glob: WildMatch,
    used: bool,
}

impl Explainer {
    pub(super) fn new(glob: &str) -> Self {
        Self { glob: WildMatch::new(glob), used: false }
    }

    pub(super) fn explain(&mut self, outcome: &Outcome) -> Option<Line> {
        let resource = &outcome.resource;
        let own_name = resource.props.get("metadata").and_then(|metadata| metadata.get("name")?.as_text());
        [Some(resource.name.as_str()), own_name].into_iter().flatten().find(|name| self.glob.matches(name))?;
        self.used = true;
        let steps = outcome.steps.iter().enumerate().flat_map(|(position, done)| {
            let reasons = reasons(done, &outcome.steps[position + 1..], &resource.type_token);
            reasons.into_iter().map(|reason| format!("{}: {reason}", done.step.name))
        });
        let none = outcome.steps.is_empty().then(|| "no step runs on it".to_owned());
        Some(Line::new(Severity::Info, &format!("explaining {}", label(resource))).with_details(steps.chain(none)))
    }

    /// A warning, if the glob has matched nothing.
    pub(super) fn unused(&self) -> Option<Line> {
        let text = format!("INLAY_EXPLAIN: no resource that inlay saw is called `{}`", self.glob);
        (!self.used).then(|| Line::new(Severity::Warning, &text))
    }
}

fn reasons(done: &StepOutcome, later: &[StepOutcome], type_token: &str) -> Vec<String> {
    let mut reasons = Vec::from_iter(match &done.fate {
        Fate::Ran | Fate::Excepted => None,
        Fate::Undecided(key) => Some(format!("may apply: `{key}` hangs on an unknown")),
        Fate::Disabled => Some("skipped: its level is `disabled`".to_owned()),
        Fate::NotNamed => {
            Some("skipped: a component or a provider is reached only if `match.type` names it".to_owned())
        }
        Fate::OtherType => Some(format!("skipped: the pack does not apply to `{type_token}`")),
        Fate::Unmatched(key) => Some(format!("skipped: `{key}` does not match")),
        Fate::OutOfScope(component) => Some(format!(
            "skipped: neither this resource nor an ancestor is a sibling of `{component}` that names it in `dependsOn`"
        )),
        Fate::AlreadyOmitted => Some("skipped: an earlier step left the resource out".to_owned()),
    });
    reasons.extend(done.exemptions.iter().map(|exemption| match &exemption.rule {
        Some(rule) => format!("`{rule}` is waived by an exception: {}", exemption.reason),
        None => format!("skipped by an exception: {}", exemption.reason),
    }));
    reasons.extend(done.changes.iter().map(|(section, change)| describe(*section, change, later)));
    reasons.extend(done.remarks.iter().map(|(section, remark)| match remark {
        Remark::Deferred(path) => format!("deferred{}: it hangs on an unknown", at(&section.spell(path))),
        Remark::Absent(path) => format!("`{}` is absent, so there was nothing to edit", section.spell(path)),
    }));
    reasons.extend(done.findings.iter().map(|finding| {
        format!("found `{}`{} at level `{}`: {}", finding.rule, at(&finding.path), finding.level, finding.message)
    }));
    reasons.extend(done.notes.iter().map(|note| format!("noted{}: {}", at(&note.path), note.message)));
    reasons.extend(done.omits.then(|| "left the resource out".to_owned()));
    if reasons.is_empty() {
        reasons.push("ran, and had nothing to change".to_owned());
    }
    reasons
}

fn describe(section: Section, change: &Change, later: &[StepOutcome]) -> String {
    let brief = |value: &Option<Value>| value.as_ref().map_or("nothing".to_owned(), Value::brief);
    let overlaps = |(other_section, other): &(Section, Change)| {
        *other_section == section && (other.path.starts_with(&change.path) || change.path.starts_with(&other.path))
    };
    let overwriter = later.iter().rfind(|step| step.changes.iter().any(overlaps));
    let overwritten = overwriter.map(|by| format!(", but `{}` overwrote it", by.step.name)).unwrap_or_default();
    let path = section.spell(&change.path);
    format!("changed `{path}` from {} to {}{overwritten}", brief(&change.before), brief(&change.after))
}
