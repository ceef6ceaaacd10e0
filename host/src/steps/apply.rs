//! One step over one resource: the pack's calls, and what the level and the exceptions make of them.

use std::sync::Arc;

use super::action::PackCalls;
use super::as_text::write_as_text;
use super::matcher::Match;
use super::select::select;
use super::step::WOULD_CHANGE;
use super::{
    Capabilities, Cause, Exemption, Finding, Grant, Level, Obstacle, Step, StepFailure, StepOutcome, StepStatus,
};
use crate::model::call::{self, Call, Note, Refusal, Section};
use crate::model::value::{Change, Path, Remark, Segment, Truth, Value, diff};
use crate::model::{Deployment, Hidden, Resource};
use crate::pack::{Cancellation, Failed, Failure};

/// What a step needs to know of the run that it is in.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    /// The project and the stack, and whether this is a preview.
    pub deployment: &'a Arc<Deployment>,
    /// What can be carried out for this resource.
    pub capabilities: &'a Capabilities,
    /// Stops the pack once the run is lost.
    pub cancellation: &'a Cancellation,
}

/// What a step's transforms ask for, before the level has its say.
struct Proposal {
    resource: Resource,
    findings: Vec<call::Finding>,
    omit: bool,
    missed: Hidden,
}

/// Runs `step`. Returns what it did, and the resource with its edits if it applies any.
pub fn apply(
    step: &Arc<Step>,
    resource: &Resource,
    conditions: Conditions<'_>,
) -> Result<(StepOutcome, Option<Resource>), Box<StepFailure>> {
    let mut outcome = select(step, resource);
    let (true, Some(calls)) = (outcome.ran(), step.action.calls()) else { return Ok((outcome, None)) };
    let mut proposal = match propose(calls, resource, conditions, &mut outcome) {
        Ok(proposal) => proposal,
        Err(failed) if excuse(&failed.failure, &mut outcome) => return Ok((outcome, None)),
        Err(Failed { failure, logs }) => return Err(step_failure(step, resource, Cause::Pack(failure), logs)),
    };
    // A step may have given a Secret data that it did not have.
    proposal.resource = proposal.resource.with_secret_data_marked();
    let mut changes = changes_between(resource, &proposal.resource);
    let notes = write_as_text(&mut proposal.resource, &changes);
    if !notes.is_empty() {
        outcome.notes.extend(notes);
        changes = changes_between(resource, &proposal.resource);
    }
    if step.level == Level::Remediate {
        let checked = check_effects(conditions.capabilities, &changes, proposal.omit);
        checked.map_err(|cause| step_failure(step, resource, cause, Vec::new()))?;
    }
    if outcome.status != StepStatus::Ran {
        make_uncertain(&mut proposal, resource, &mut outcome);
        changes = changes_between(resource, &proposal.resource);
    }
    if step.level != Level::Remediate {
        // Whether a hidden option would change is just what cannot be told.
        changes.retain(|change| !is_to_hidden_option(change, resource));
        proposal.findings.extend(edits_as_findings(&changes, &outcome, proposal.omit));
    }
    outcome.obstacles = obstacles(proposal.missed);
    if !proposal.missed.options.is_empty() {
        // A hidden option reads as an unknown, but no update will decide it. The obstacle says so instead.
        proposal.findings.retain(|finding| finding.decided);
        if changes.iter().any(writes_unknown) {
            changes.clear();
        }
    }
    judge(proposal.findings, resource, conditions.deployment.preview, &mut outcome);
    if step.level != Level::Remediate {
        return Ok((outcome, None));
    }
    let edited = (!changes.is_empty()).then_some(proposal.resource);
    (outcome.changes, outcome.omits) = (changes, proposal.omit);
    Ok((outcome, edited))
}

fn step_failure(step: &Step, resource: &Resource, cause: Cause, logs: Vec<String>) -> Box<StepFailure> {
    Box::new(StepFailure { step: step.name.clone(), pack: step.uses.clone(), resource: resource.label(), cause, logs })
}

/// Calls each transform that takes the resource's type. Each sees the edits of those before it.
fn propose(
    calls: &PackCalls,
    resource: &Resource,
    conditions: Conditions<'_>,
    outcome: &mut StepOutcome,
) -> Result<Proposal, Failed> {
    let mut proposal =
        Proposal { resource: resource.clone(), findings: Vec::new(), omit: false, missed: Hidden::default() };
    for transform in calls.transforms.iter().filter(|transform| transform.types.include(&resource.type_token)) {
        if conditions.cancellation.is_cancelled() {
            return Err(Failed { failure: Failure::Cancelled, logs: Vec::new() });
        }
        let description = transform.description.clone();
        let call = Call::new(conditions.deployment.clone(), proposal.resource.clone(), description, calls.grants)
            .with_users_texts(transform.texts.clone());
        let effects = calls.pack.transform(call, &transform.settings, calls.limits, conditions.cancellation)?;
        (proposal.resource.props, proposal.resource.options) = (effects.props, effects.options);
        proposal.findings.extend(effects.findings);
        proposal.omit |= effects.omit;
        proposal.missed = proposal.missed.and(effects.missed);
        outcome.remarks.extend(effects.remarks);
        outcome.paths.extend(effects.paths);
        outcome.notes.extend(effects.notes);
        outcome.logs.extend(effects.logs);
    }
    Ok(proposal)
}

/// Whether `failure` only leaves the resource unjudged. If so, `outcome` says why.
fn excuse(failure: &Failure, outcome: &mut StepOutcome) -> bool {
    let Failure::Refused(refusal) = failure else { return false };
    let step = &outcome.step;
    let obstacle = match refusal {
        Refusal::SecretRead | Refusal::SecretCopy if step.level == Level::Advisory => Obstacle::Grant(Grant::Secrets),
        Refusal::Program(_) if step.level == Level::Advisory => Obstacle::Grant(Grant::Programs),
        Refusal::Failed(message) if waits_for_settings(step) => {
            outcome.notes.push(Note { path: String::new(), message: format!("not previewed: {message}") });
            outcome.status = StepStatus::Undecided("with".to_owned());
            Obstacle::UnknownSetting
        }
        _ => return false,
    };
    outcome.obstacles.push(obstacle);
    true
}

fn waits_for_settings(step: &Step) -> bool {
    step.may_wait && step.transforms().iter().any(|transform| transform.settings.contains(&Value::is_unknown))
}

fn obstacles(missed: Hidden) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    if !missed.options.is_empty() {
        obstacles.push(Obstacle::Options(missed.options));
    }
    if missed.inputs {
        obstacles.push(Obstacle::Inputs);
    }
    if missed.dependencies {
        obstacles.push(Obstacle::Dependencies);
    }
    obstacles
}

/// Waives what an exception covers, and says of the rest whether it blocks.
fn judge(findings: Vec<call::Finding>, resource: &Resource, preview: bool, outcome: &mut StepOutcome) {
    let step = outcome.step.clone();
    'findings: for call::Finding { rule, path, message, mut decided } in findings {
        for exception in step.exceptions.iter().filter(|exception| exception.waives(&rule)) {
            match exception.matcher.test(resource) {
                Match::Yes => {
                    if !outcome.exemptions.iter().any(|earlier| earlier.rule.as_ref() == Some(&rule)) {
                        outcome.exemptions.push(Exemption { exception: exception.clone(), rule: Some(rule) });
                    }
                    continue 'findings;
                }
                Match::Undecided(_) => {
                    decided = false;
                    outcome.open_exceptions.push(exception.clone());
                }
                Match::No(_) => {}
            }
        }
        let blocks = step.level != Level::Advisory && (decided || !preview);
        outcome.findings.push(Finding { rule, path, message, level: step.level, decided, blocks });
    }
}

/// The step may turn out not to apply, so nothing that it asks for is certain.
fn make_uncertain(proposal: &mut Proposal, resource: &Resource, outcome: &mut StepOutcome) {
    for change in diff(&resource.options, &proposal.resource.options) {
        outcome.remarks.push((Section::Options, Remark::Deferred(change.path)));
    }
    if std::mem::take(&mut proposal.omit) {
        outcome.remarks.push((Section::Props, Remark::Deferred(Path::default())));
    }
    proposal.resource.options = resource.options.clone();
    proposal.resource.props = resource.props.or(&proposal.resource.props);
    for finding in &mut proposal.findings {
        finding.decided = false;
    }
}

fn changes_between(before: &Resource, after: &Resource) -> Vec<(Section, Change)> {
    let props = diff(&before.props, &after.props).into_iter().map(|change| (Section::Props, change));
    props.chain(diff(&before.options, &after.options).into_iter().map(|change| (Section::Options, change))).collect()
}

fn is_to_hidden_option((section, change): &(Section, Change), resource: &Resource) -> bool {
    let (Section::Options, Some(Segment::Key(option))) = (section, change.path.first()) else { return false };
    resource.hidden.options.contains(option)
}

fn writes_unknown((_, change): &(Section, Change)) -> bool {
    change.after.as_ref().is_some_and(|after| after.contains(&Value::is_unknown))
}

fn only_makes_secret((_, change): &(Section, Change)) -> bool {
    let (Some(old), Some(new)) = (&change.before, &change.after) else { return false };
    new.is_secret() && !old.is_secret() && old.equals(new) == Truth::Yes
}

/// An effect that the way in cannot carry out is an error, never a silent no-op.
fn check_effects(capabilities: &Capabilities, changes: &[(Section, Change)], omit: bool) -> Result<(), Cause> {
    if let Err(alternative) = capabilities.omit
        && omit
    {
        return Err(Cause::Unsupported { effect: "leaves the resource out", alternative });
    }
    if let Err(alternative) = capabilities.options
        && changes.iter().any(|(section, _)| *section == Section::Options)
    {
        return Err(Cause::Unsupported { effect: "changes an option", alternative });
    }
    if let Err(alternative) = capabilities.secrecy
        && changes.iter().any(only_makes_secret)
    {
        return Err(Cause::Unsupported { effect: "makes a value secret", alternative });
    }
    Ok(())
}

/// The edits of a step that may not make them.
fn edits_as_findings(changes: &[(Section, Change)], outcome: &StepOutcome, omit: bool) -> Vec<call::Finding> {
    let mut findings = Vec::new();
    for (section, Change { path, before, after }) in changes {
        let decided = !before.iter().chain(after).any(|side| side.contains(&Value::is_unknown));
        let message = match after {
            Some(after) => format!("would become {}", after.brief()),
            None => "would be removed".to_owned(),
        };
        findings.push(would_change(section.spell(path), message, decided));
    }
    for path in outcome.deferred_paths() {
        findings.push(would_change(path, "may be changed".to_owned(), false));
    }
    if omit {
        findings.push(would_change(String::new(), "would be left out".to_owned(), true));
    }
    findings
}

fn would_change(path: String, message: String, decided: bool) -> call::Finding {
    call::Finding { rule: WOULD_CHANGE.to_owned(), path, message, decided }
}
