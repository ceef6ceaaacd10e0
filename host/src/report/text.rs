//! Events in words, for a terminal and for Pulumi's diagnostics.

use super::tally::{Detail, MAX_DETAILS, Tally};
use super::{Edit, Event, gap_text};
use crate::base::terminal::printable;
use crate::model::call::Guidance;
use crate::steps::{Exception, Exemption, Finding, Level, Step, Unmatched};

/// The most edits that are listed for one Release.
const MAX_EDITS: usize = 50;

/// How much a line matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// All is well.
    Info,
    /// Something may have been missed.
    Warning,
    /// The run is blocked.
    Error,
}

/// Something to tell the user. It may have indented lines after its first.
#[derive(Clone, Debug)]
pub struct Line {
    /// How much it matters.
    pub severity: Severity,
    /// The text, which is safe to print.
    pub text: String,
}

impl Line {
    /// A line of `text`, in which nothing can act on a terminal.
    pub fn new(severity: Severity, text: &str) -> Self {
        Self { severity, text: printable(text).into_owned() }
    }

    /// `event` in words, after the place in a file that it is about.
    pub fn of(event: &Event) -> Self {
        let mut line = Self::without_location(event);
        if let Some(location) = event.subject().and_then(|subject| subject.location.as_ref()) {
            line.text = format!("{}: {}", printable(&location.to_string()), line.text);
        }
        line
    }

    pub(super) fn without_location(event: &Event) -> Self {
        let mut line = match event {
            Event::Failed(failure) => Self { severity: Severity::Error, text: failure.to_string() },
            _ => Self::new(severity(event), &headline(event)),
        };
        for detail in details(event) {
            line.text += &format!("\n  {}", printable(&detail));
        }
        line
    }
}

fn severity(event: &Event) -> Severity {
    match event {
        _ if event.blocks() => Severity::Error,
        Event::TooLateToFail | Event::Total { is_strict: true, .. } => Severity::Error,
        Event::Explanation { .. }
        | Event::ReleaseNotCounted { .. }
        | Event::ReleaseEdits { .. }
        | Event::ReleaseVaries { .. } => Severity::Info,
        Event::Total { unjudged: 0, undecided: 0, .. } => Severity::Info,
        Event::StepTotal { step, tally, .. } if !needs_attention(step, tally) => Severity::Info,
        _ => Severity::Warning,
    }
}

fn needs_attention(step: &Step, tally: &Tally) -> bool {
    if tally.counts.matched > 0 {
        return tally.has_notes || tally.paths_that_named_nothing().next().is_some();
    }
    step.level != Level::Disabled && step.unmatched != Unmatched::Ignore && !tally.has_unseen_objects
}

/// The first line on `event`, in which others' text is still as they wrote it.
pub(super) fn headline(event: &Event) -> String {
    match event {
        Event::Finding { step, subject, finding: Finding { rule, path, message, decided, .. } } => {
            let verb = if *decided { "breaks" } else { "is undecided on" };
            format!("{}: {} {verb} `{rule}`{}: {message}", step.name, subject.label, at(path))
        }
        Event::Unjudged(unjudged) => gap_text::headline(unjudged),
        Event::Explanation { subject, .. } => format!("explaining {}", subject.label),
        Event::DroppedRemediation { path, .. } => format!(
            "the remediation of `{path}` does not show in the resource's outputs. Pulumi drops remediations when it \
             replaces a resource: make this change in the program"
        ),
        Event::PlainSecret { chart } => format!(
            "`{chart}` has a secret input, which its children may hold in plain text. The step `uses: chart-outputs` \
             keeps it secret"
        ),
        Event::Shortfall { chart, shortfall } => format!("chart-outputs: `{chart}`: {shortfall}"),
        Event::ReleaseNotCounted { release, .. } => {
            format!(
                "Helm did not render Release `{release}` in this run, so the objects of its manifest are not counted"
            )
        }
        Event::ReleaseEdits { release, .. } => format!("steps patch the objects of Release `{release}`"),
        Event::ReleaseVaries { release, reasons } => format!(
            "Helm will make up other names or texts for Release `{release}` than steps have seen: {}",
            gap_text::reasons(reasons)
        ),
        Event::CostlyOmission { step, subject, losses } => format!(
            "{}: {} is left out. If it is deployed, that deletes it, and with it {losses}",
            step.name, subject.label
        ),
        Event::NoSuchField { step, kind, cause } => format!("{step}: it writes what a {kind} cannot hold: {cause}"),
        Event::StrayBinding { step, binding, policy } => {
            format!("{step}: the binding `{binding}` names the policy `{policy}`, which is not in the files")
        }
        Event::OtherParent { resource, transforms } => {
            format!("{resource} depends on `{transforms}`, but has another parent and is not patched")
        }
        Event::UnusedTransforms { transforms } => {
            format!("`{transforms}` patches nothing: no resource with the same parent names it in `dependsOn`")
        }
        Event::GuessedScope { kind, is_namespaced } => {
            let guess = if *is_namespaced { "namespaced" } else { "cluster-wide" };
            format!("only the cluster knows the scope of `{kind}`, which is part of its URN; taken as {guess}")
        }
        Event::TypeAsWritten { type_token } => {
            format!("`{type_token}` is taken as written. If it is short for a longer type, write that in full")
        }
        Event::IgnoredTransforms { location } => format!(
            "{location}: this `transforms:` has no effect. Steps run only from the project's Pulumi.yaml, under \
             `runtime: inlay`"
        ),
        Event::StepTotal { step, tally, blocks: false } => format!("{}: {}", step.name, counts(step, tally)),
        Event::StepTotal { step, tally, blocks: true } => {
            format!("{}: {}, but {}", step.name, counts(step, tally), why_it_blocks(step, tally))
        }
        Event::UnusedException(exception) => {
            let Exception { step, index, reason, .. } = &**exception;
            format!("{step}: `except[{index}]` was never used: {reason}")
        }
        Event::EndingException(exception) => {
            let Exception { step, index, reason, until, .. } = &**exception;
            let (day, days_left) = until.unwrap_or_default();
            let verb = if days_left < 0 { "no longer holds, since its last day was" } else { "holds only until" };
            format!("{step}: `except[{index}]` {verb} {day}: {reason}")
        }
        Event::NoSteps => "there are no steps, so nothing was judged. A strict run needs at least one".to_owned(),
        Event::NothingExplained { glob } => format!("INLAY_EXPLAIN: no resource that inlay saw is called `{glob}`"),
        Event::TooLateToFail => "a strict run should fail for this, but a `Transforms` resource cannot fail one that \
                                 has ended. Use `runtime: inlay`, a policy or `inlay preview --strict`"
            .to_owned(),
        Event::Failed(failure) => failure.headline(),
        Event::Total { unjudged, undecided, is_strict, ended_early } => {
            let mut text = format!("{unjudged} unjudged");
            if *undecided > 0 {
                text += &format!(", {undecided} undecided");
            }
            if *ended_early {
                text += " before the run ended early";
            }
            if *is_strict {
                text += ", which a strict run does not allow";
            }
            text
        }
    }
}

fn details(event: &Event) -> Vec<String> {
    match event {
        Event::Finding { step, finding, .. } if finding.decided => guidance_lines(&step.guidance(&finding.rule)),
        Event::Explanation { lines, .. } => lines.clone(),
        Event::StepTotal { step, tally, .. } => step_details(step, tally),
        Event::ReleaseEdits { edits, .. } => edit_details(edits),
        Event::Unjudged(unjudged) => gap_text::detail(unjudged).into_iter().collect(),
        _ => Vec::new(),
    }
}

/// What a rule tells the user with each finding.
pub fn guidance_lines(Guidance { severity, url, remediation }: &Guidance) -> Vec<String> {
    let severity = severity.map(|severity| format!("severity: {severity}"));
    let remediation = remediation.as_ref().map(|text| format!("remediation: {text}"));
    [severity, remediation, url.as_ref().map(|url| format!("see: {url}"))].into_iter().flatten().collect()
}

fn edit_details(edits: &[(String, String, Edit)]) -> Vec<String> {
    let listed = edits.iter().take(MAX_EDITS);
    let mut lines: Vec<_> = listed.map(|(step, label, edit)| format!("{label}: `{step}` will {edit}")).collect();
    if edits.len() > MAX_EDITS {
        lines.push(format!("and {} more: INLAY_REPORT=FILE gets them all", edits.len() - MAX_EDITS));
    }
    lines
}

fn why_it_blocks(step: &Step, tally: &Tally) -> &'static str {
    if tally.counts.matched > 0 {
        "a strict run needs each path to name something"
    } else if step.unmatched == Unmatched::Fail {
        "it has `unmatched: fail`"
    } else {
        "a strict run needs each step to match something, unless it has `unmatched: ignore`"
    }
}

pub(super) fn at(path: &str) -> String {
    if path.is_empty() { String::new() } else { format!(" at `{path}`") }
}

fn counts(step: &Step, tally: &Tally) -> String {
    let counts = tally.counts;
    if step.level == Level::Disabled {
        return "disabled".to_owned();
    }
    if counts.matched == 0 && step.is_for_other_stacks() {
        return "is for other stacks".to_owned();
    }
    if counts.matched == 0 {
        return if tally.has_unseen_objects { "matched nothing that was seen" } else { "matched nothing" }.to_owned();
    }
    let mut text = format!("{} matched", counts.matched);
    if step.level == Level::Remediate && step.can_edit() {
        text += &format!(", {} changed", counts.changed);
    }
    for (count, what) in [
        (counts.omitted, "left out"),
        (counts.deferred, "deferred"),
        (counts.excepted, "excepted"),
        (counts.flagged, "with findings"),
    ] {
        if count > 0 {
            text += &format!(", {count} {what}");
        }
    }
    text
}

fn step_details(step: &Step, tally: &Tally) -> Vec<String> {
    let mut lines = Vec::new();
    for (resource, Exemption { exception, rule }) in &tally.exemptions {
        let from = rule.as_ref().map(|rule| format!(" from `{rule}`")).unwrap_or_default();
        lines.push(format!("excepted {resource}{from}: {}", exception.reason));
    }
    lines.sort();
    lines.extend(tally.paths_that_named_nothing().take(MAX_DETAILS).map(|path| format!("`{path}` named nothing")));
    lines.extend(tally.empty_relations.iter().map(|name| format!("`related.{name}` matched nothing")));
    let unmatched = tally.unmatched_policies(step);
    if !unmatched.is_empty() && step.level != Level::Disabled {
        lines.push(format!("these policies matched nothing: {}", unmatched.join(", ")));
    }
    for (resource, detail) in &tally.details {
        lines.push(match detail {
            Detail::Deferred(path) => format!("deferred on {resource}{}", at(path)),
            Detail::Note(note) => format!("{resource}{}: {}", at(&note.path), note.message),
            Detail::Log(line) => format!("log of {resource}: {line}"),
        });
    }
    if tally.unlisted_details > 0 {
        lines.push(format!("and {} more: INLAY_REPORT=FILE gets them all", tally.unlisted_details));
    }
    lines
}
