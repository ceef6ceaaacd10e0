//! One step over one resource: matching, the pack's call, exceptions and the level.

use std::sync::Arc;

use super::exception::Exception;
use super::matcher::{Matcher, Verdict};
use super::outcome::{Cause, label};
use super::transforms::Transform;
use super::{Exemption, Fate, Finding, Level, Pipeline, StepFailure, StepOutcome, WayIn};
use crate::model::Resource;
use crate::model::call::{self, Call, Grants, Note, Refusal, Section};
use crate::model::value::{Change, Path, Remark, Truth, Value, diff};
use crate::pack::{Failed, Failure, Limits, Pack};

/// The rule under which an edit is reported at a level that applies none.
pub(super) const WOULD_CHANGE: &str = "would-change";

/// A step whose pack is loaded and whose settings have been checked.
#[derive(Clone)]
pub struct Step {
    /// Its label, which no other step of its pipeline has.
    pub name: String,
    /// Its pack, as written.
    pub uses: String,
    /// Whether its edits apply and its findings block.
    pub level: Level,
    /// Its own `match`, and those of the steps through which its file is used.
    pub(super) matchers: Vec<Arc<Matcher>>,
    pub(super) exceptions: Vec<Arc<Exception>>,
    /// Whether its settings may be outputs, so that a pack which needs one known waits for the update.
    pub(super) may_wait: bool,
    pub(super) grants: Grants,
    pub(super) limits: Limits,
    /// None for `chart-outputs`, which the host carries out itself.
    pub(super) pack: Option<Arc<Pack>>,
    pub(super) transforms: Vec<Transform>,
}

/// What a step's transforms ask for, before the level has its say.
struct Proposal {
    resource: Resource,
    findings: Vec<call::Finding>,
    omit: bool,
}

impl Step {
    /// Runs the step. `resource` takes all of its edits, or on any failure none.
    pub(super) fn run(
        self: &Arc<Self>,
        pipeline: &Pipeline,
        resource: &mut Resource,
    ) -> Result<StepOutcome, Box<StepFailure>> {
        let mut outcome = self.select(resource);
        if !matches!(outcome.fate, Fate::Ran | Fate::Undecided(_)) {
            return Ok(outcome);
        }
        let fail = |cause, logs| {
            Box::new(StepFailure {
                step: self.name.clone(),
                pack: self.uses.clone(),
                resource: label(resource),
                cause,
                logs,
            })
        };
        let mut proposal = match self.propose(pipeline, resource, &mut outcome) {
            Ok(proposal) => proposal,
            Err(Failed { failure: Failure::Refused(Refusal::Failed(message)), .. }) if self.waits_for_settings() => {
                outcome.notes.push(Note { path: String::new(), message: format!("not previewed: {message}") });
                outcome.fate = Fate::Undecided("with".to_owned());
                return Ok(outcome);
            }
            Err(Failed { failure, logs }) => return Err(fail(Cause::Pack(failure), logs)),
        };
        let mut changes = changes_between(resource, &proposal.resource);
        if self.level == Level::Remediate {
            check_effects(&pipeline.way_in, &changes, proposal.omit).map_err(|cause| fail(cause, Vec::new()))?;
        }
        if outcome.fate != Fate::Ran {
            hedge(&mut proposal, resource, &mut outcome);
            changes = changes_between(resource, &proposal.resource);
        }
        let mut findings = proposal.findings;
        if self.level != Level::Remediate {
            findings.extend(would_be(&changes, &outcome.remarks, proposal.omit));
        }
        self.judge(findings, resource, pipeline.deployment.preview, &mut outcome);
        if self.level == Level::Remediate {
            (outcome.changes, outcome.omits) = (changes, proposal.omit);
            if !outcome.changes.is_empty() {
                *resource = proposal.resource;
            }
        }
        Ok(outcome)
    }

    /// Whether this is the step `chart-outputs`.
    pub fn carries_outputs(&self) -> bool {
        self.pack.is_none()
    }

    fn waits_for_settings(&self) -> bool {
        self.may_wait && self.transforms.iter().any(|transform| transform.settings.contains(&Value::is_unknown))
    }

    /// What its transforms say that they do.
    pub fn summary(&self) -> String {
        self.transforms.iter().map(|transform| transform.description.summary.as_str()).collect::<Vec<_>>().join("; ")
    }

    /// The rules that its transforms declare.
    pub fn rules(&self) -> impl Iterator<Item = &call::Rule> {
        self.transforms.iter().flat_map(|transform| &transform.description.rules)
    }

    fn select(self: &Arc<Self>, resource: &Resource) -> StepOutcome {
        let unmatched = |fate| StepOutcome::new(self, fate);
        if self.level == Level::Disabled {
            return unmatched(Fate::Disabled);
        }
        let carried = self.carries_outputs() && crate::kubernetes::chart::TYPES.contains(&resource.type_token.as_str());
        if !carried && !self.transforms.iter().any(|transform| transform.types.include(&resource.type_token)) {
            return unmatched(Fate::OtherType);
        }
        let mut outcome = StepOutcome::new(self, Fate::Ran);
        for matcher in &self.matchers {
            match matcher.verdict(resource) {
                Verdict::No(key) => return unmatched(Fate::Unmatched(format!("match.{key}"))),
                Verdict::Undecided(key) => outcome.fate = Fate::Undecided(format!("match.{key}")),
                Verdict::Yes => {}
            }
        }
        if !carried && !self.matchers.iter().any(|matcher| matcher.reaches(resource)) {
            return unmatched(Fate::NotNamed);
        }
        for (index, exception) in self.exceptions.iter().enumerate().filter(|(_, exception)| exception.rules.is_none())
        {
            match exception.matcher.verdict(resource) {
                Verdict::Yes => {
                    outcome.fate = Fate::Excepted;
                    outcome.exemptions.push(Exemption { rule: None, reason: exception.reason.clone() });
                    break;
                }
                Verdict::Undecided(key) => outcome.fate = Fate::Undecided(format!("except[{index}].{key}")),
                Verdict::No(_) => {}
            }
        }
        outcome
    }

    fn propose(&self, pipeline: &Pipeline, resource: &Resource, outcome: &mut StepOutcome) -> Result<Proposal, Failed> {
        let mut proposal = Proposal { resource: resource.clone(), findings: Vec::new(), omit: false };
        let Some(pack) = &self.pack else { return Ok(proposal) };
        for transform in self.transforms.iter().filter(|transform| transform.types.include(&resource.type_token)) {
            if pipeline.cancellation.is_cancelled() {
                return Err(Failed { failure: Failure::Cancelled, logs: Vec::new() });
            }
            let description = transform.description.clone();
            let call = Call::new(pipeline.deployment.clone(), proposal.resource.clone(), description, self.grants);
            let effects = pack.transform(call, &transform.settings, self.limits, &pipeline.cancellation)?;
            (proposal.resource.props, proposal.resource.options) = (effects.props, effects.options);
            proposal.findings.extend(effects.findings);
            proposal.omit |= effects.omit;
            outcome.remarks.extend(effects.remarks);
            outcome.notes.extend(effects.notes);
            outcome.logs.extend(effects.logs);
        }
        Ok(proposal)
    }

    /// Waives what an exception covers, and says of the rest whether it blocks.
    fn judge(&self, findings: Vec<call::Finding>, resource: &Resource, preview: bool, outcome: &mut StepOutcome) {
        for call::Finding { rule, path, message, mut decided } in findings {
            let covers =
                |exception: &&Arc<Exception>| exception.rules.as_ref().is_some_and(|rules| rules.contains(&rule));
            let waiver = self.exceptions.iter().filter(covers).find(|exception| {
                let verdict = exception.matcher.verdict(resource);
                decided &= !matches!(verdict, Verdict::Undecided(_));
                verdict == Verdict::Yes
            });
            if let Some(waiver) = waiver {
                let exemption = Exemption { rule: Some(rule), reason: waiver.reason.clone() };
                if !outcome.exemptions.contains(&exemption) {
                    outcome.exemptions.push(exemption);
                }
                continue;
            }
            let blocks = self.level != Level::Advisory && (decided || !preview);
            outcome.findings.push(Finding { rule, path, message, level: self.level, decided, blocks });
        }
    }
}

/// The step may turn out not to apply, so nothing that it asks for is certain.
fn hedge(proposal: &mut Proposal, resource: &Resource, outcome: &mut StepOutcome) {
    let options = diff(&resource.options, &proposal.resource.options);
    outcome.remarks.extend(options.into_iter().map(|change| (Section::Options, Remark::Deferred(change.path))));
    if std::mem::take(&mut proposal.omit) {
        outcome.remarks.push((Section::Props, Remark::Deferred(Path::default())));
    }
    proposal.resource.options = resource.options.clone();
    proposal.resource.props = resource.props.or(&proposal.resource.props);
    proposal.findings.iter_mut().for_each(|finding| finding.decided = false);
}

fn changes_between(before: &Resource, after: &Resource) -> Vec<(Section, Change)> {
    let props = diff(&before.props, &after.props).into_iter().map(|change| (Section::Props, change));
    props.chain(diff(&before.options, &after.options).into_iter().map(|change| (Section::Options, change))).collect()
}

/// An effect that the way in cannot carry out is an error, never a silent no-op.
fn check_effects(way_in: &WayIn, changes: &[(Section, Change)], omit: bool) -> Result<(), Cause> {
    let only_hides = |(_, change): &(Section, Change)| {
        let pair = change.before.as_ref().zip(change.after.as_ref());
        pair.is_some_and(|(old, new)| new.is_secret() && !old.is_secret() && old.equals(new) == Truth::Yes)
    };
    let unsupported = |effect, alternative| Err(Cause::Unsupported { effect, alternative });
    match *way_in {
        WayIn { omit: Err(alternative), .. } if omit => unsupported("leaves the resource out", alternative),
        WayIn { options: Err(alternative), .. } if changes.iter().any(|(section, _)| *section == Section::Options) => {
            unsupported("changes an option", alternative)
        }
        WayIn { secrecy: Err(alternative), .. } if changes.iter().any(only_hides) => {
            unsupported("makes a value secret", alternative)
        }
        _ => Ok(()),
    }
}

/// The edits of a step that may not make them, as findings.
fn would_be(changes: &[(Section, Change)], remarks: &[(Section, Remark)], omit: bool) -> Vec<call::Finding> {
    let finding = |path, message, decided| call::Finding { rule: WOULD_CHANGE.to_owned(), path, message, decided };
    let changed = changes.iter().map(|(section, Change { path, before, after })| {
        let known = !before.iter().chain(after).any(|side| side.contains(&Value::is_unknown));
        let message =
            after.as_ref().map_or("would be removed".to_owned(), |after| format!("would become {}", after.brief()));
        finding(section.spell(path), message, known)
    });
    let deferred = remarks.iter().filter_map(|(section, remark)| match remark {
        Remark::Deferred(path) => Some(finding(section.spell(path), "may be changed".to_owned(), false)),
        Remark::Absent(_) => None,
    });
    let omitted = omit.then(|| finding(String::new(), "would be left out".to_owned(), true));
    changed.chain(deferred).chain(omitted).collect()
}
