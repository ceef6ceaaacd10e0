//! One step over one resource: its places, and what the level and the exceptions make of what it asks for there.

use std::collections::HashSet;
use std::sync::Arc;

use super::action::Action;
use super::facts::Facts;
use super::halt::Halt;
use super::matcher::Match;
use super::places::{Place, places, with_distinct_places};
use super::proposal::{Gathered, Proposal};
use super::select::select;
use super::step::WOULD_CHANGE;
use super::{
    Cause, Conditions, Exemption, Finding, Grant, Level, Obstacle, Step, StepFailure, StepOutcome, StepStatus,
};
use crate::model::call::{self, Note, Refusal, Section};
use crate::model::value::{Change, Segment, Value};
use crate::model::{Hidden, Resource};
use crate::pack::Failure;

/// Runs `step`. Returns what it did, and the resource with its edits if it applies any.
pub fn apply(
    step: &Arc<Step>,
    resource: &Resource,
    conditions: Conditions<'_>,
) -> Result<(StepOutcome, Option<Resource>), Box<StepFailure>> {
    let mut outcome = select(step, resource);
    if outcome.matched() && !step.has_work(&resource.type_token, conditions.relations.is_some()) {
        return Ok((StepOutcome::new(step, StepStatus::Later), None));
    }
    if !outcome.ran() {
        return Ok((outcome, None));
    }
    let proposal = match propose(resource, conditions, &mut outcome) {
        Ok(proposal) => proposal,
        Err(halt) => {
            let failure = |(cause, logs)| {
                let (pack, resource) = (step.calls_pack().then(|| step.uses.clone()), resource.label());
                Box::new(StepFailure { step: step.name.clone(), pack, resource, cause, logs })
            };
            return excuse(halt, &mut outcome).map(|()| (outcome, None)).map_err(failure);
        }
    };
    let Proposal { resource: edited, mut changes, mut findings, advice, omit, missed, unseen, .. } = proposal;
    if step.level != Level::Remediate {
        // Whether a hidden option would change is just what cannot be told.
        changes.retain(|change| !is_to_hidden_option(change, resource));
        findings.extend(edits_as_findings(&changes, &outcome, omit));
    }
    outcome.obstacles.extend(obstacles(missed));
    outcome.obstacles.extend(unseen.iter().copied().map(Obstacle::from));
    if !missed.options.is_empty() || !unseen.is_empty() {
        // What cannot be seen reads as an unknown, but no update will decide it. The obstacle says so instead.
        findings.retain(|finding| finding.decided);
        if changes.iter().any(writes_unknown) {
            changes.clear();
        }
    }
    if !step.each.is_empty() {
        // A pack that ignores `$self` finds the same at each place.
        let mut seen = HashSet::new();
        findings.retain(|finding| seen.insert(finding.clone()));
    }
    judge(findings, step.level, resource, conditions.deployment.preview, &mut outcome);
    judge(advice, Level::Advisory, resource, conditions.deployment.preview, &mut outcome);
    if step.level != Level::Remediate {
        return Ok((outcome, None));
    }
    let edited = (!changes.is_empty()).then_some(edited);
    (outcome.changes, outcome.omits) = (changes, omit);
    Ok((outcome, edited))
}

/// What the step asks for at all the places where it applies. `outcome` learns whether there are any.
fn propose(resource: &Resource, conditions: Conditions<'_>, outcome: &mut StepOutcome) -> Result<Proposal, Halt> {
    let step = outcome.step.clone();
    let places = if step.each.is_empty() {
        vec![Place::whole()]
    } else {
        places(&step.each, resource, step.grants, &mut outcome.paths)?
    };
    let (count, may_not_match) = (places.len(), outcome.status != StepStatus::Ran);
    let shown = with_distinct_places(resource, &places);
    let facts = Facts::new(resource, conditions, step.grants, step.limits.time);
    let mut gathered = Gathered::new(resource);
    for mut place in places {
        match propose_at((&shown, &mut place, &facts), may_not_match, conditions, outcome) {
            Ok(None) => outcome.passed_over.push(place.shown),
            Ok(Some(proposal)) if count == 1 => gathered.set(proposal),
            Ok(Some(proposal)) => gathered.add(&shown, proposal)?,
            // The other places are judged all the same.
            Err(halt) => excuse(halt, outcome).map_err(|(cause, logs)| Halt::Failed(cause, logs))?,
        }
    }
    if outcome.passed_over.len() == count {
        outcome.status = if count == 0 { StepStatus::NoPlaces } else { StepStatus::ConditionFalse };
    }
    Ok(gathered.finish()?)
}

/// Nothing if the step's `when` is false at `place`.
fn propose_at(
    (resource, place, facts): (&Resource, &mut Place, &Facts<'_>),
    may_not_match: bool,
    conditions: Conditions<'_>,
    outcome: &mut StepOutcome,
) -> Result<Option<Proposal>, Halt> {
    let step = outcome.step.clone();
    if !place.meets(&step.conditions, facts, may_not_match)? {
        return Ok(None);
    }
    if let (Some(key), StepStatus::Ran) = (place.undecided, &outcome.status) {
        outcome.status = StepStatus::Undecided(key.to_owned());
    }
    if place.is_withheld {
        // What is undecided is reported in a preview, and stops an update.
        let refused = Cause::Pack(Refusal::SecretRead.into()).into();
        return Err(if conditions.deployment.preview {
            Halt::Unseen(Obstacle::Grant(Grant::Secrets))
        } else {
            refused
        });
    }
    let may_not_apply = may_not_match || place.undecided.is_some();
    let mut proposal = Proposal::of(resource);
    match &step.action {
        Action::Transform(calls) | Action::Omit(calls) => {
            proposal = Proposal::of_pack(calls, (resource, place, facts), may_not_apply, conditions, outcome)?;
        }
        Action::Require(requirement) => proposal.findings.extend(requirement.judge(facts, place, may_not_apply)?),
        Action::Admit(admission) => {
            proposal = Proposal::of_policies(admission, (resource, facts), may_not_apply, conditions, outcome)?;
        }
        Action::Migrate(migration) => proposal = Proposal::of_options(resource, migration.options_of(resource)),
        Action::CarryOutputs => {}
    }
    Ok(Some(proposal))
}

/// Notes in `outcome` a `halt` that only leaves the resource unjudged. Any other is the step's failure, with its log.
fn excuse(halt: Halt, outcome: &mut StepOutcome) -> Result<(), (Cause, Vec<String>)> {
    let obstacle = match halt {
        Halt::Unseen(obstacle) => obstacle,
        Halt::UnknownSetting(message) => {
            outcome.notes.push(Note { path: String::new(), message: format!("not previewed: {message}") });
            outcome.status = StepStatus::Undecided("with".to_owned());
            Obstacle::UnknownSetting
        }
        Halt::Failed(cause, logs) if outcome.step.level != Level::Advisory => return Err((cause, logs)),
        Halt::Failed(Cause::Pack(Failure::Refused(Refusal::SecretRead | Refusal::SecretCopy)), _) => {
            Obstacle::Grant(Grant::Secrets)
        }
        Halt::Failed(Cause::Pack(Failure::Refused(Refusal::Program(_))), _) => Obstacle::Grant(Grant::Programs),
        Halt::Failed(Cause::Expression { problem, hint }, _) => Obstacle::Expression { problem, hint },
        Halt::Failed(cause, logs) => return Err((cause, logs)),
    };
    // One mistake often shows at every place.
    if !outcome.obstacles.contains(&obstacle) {
        outcome.obstacles.push(obstacle);
    }
    Ok(())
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
fn judge(findings: Vec<call::Finding>, level: Level, resource: &Resource, preview: bool, outcome: &mut StepOutcome) {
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
                Match::No(_) | Match::NoStack(_) => {}
            }
        }
        let blocks = level != Level::Advisory && (decided || !preview);
        outcome.findings.push(Finding { rule, path, message, level, decided, blocks });
    }
}

fn is_to_hidden_option((section, change): &(Section, Change), resource: &Resource) -> bool {
    let (Section::Options, Some(Segment::Key(option))) = (section, change.path.first()) else { return false };
    resource.hidden.options.contains(option)
}

fn writes_unknown((_, change): &(Section, Change)) -> bool {
    change.after.as_ref().is_some_and(|after| after.contains(&Value::is_unknown))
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
