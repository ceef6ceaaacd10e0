//! What a step asks for at one place, and at all its places together, before its level has a say.

use super::action::PackCalls;
use super::admit::Admission;
use super::as_text::write_as_text;
use super::facts::Facts;
use super::halt::Halt;
use super::needs::{needed, runs_last, sees_related};
use super::patch::{Conflict, Patch};
use super::places::Place;
use super::settings::Transform;
use super::{Cause, Conditions, Exemption, Level, Step, StepOutcome};
use crate::admission::Stopped;
use crate::kubernetes::merge_keys;
use crate::model::call::{Call, Finding, Refusal, Section};
use crate::model::value::{Change, EditedFile, Path, Remark, Truth, Value, diff};
use crate::model::{Hidden, Resource, Unseen};
use crate::pack::Failure;
use crate::yaml::stream::InPlace;

pub(super) struct Proposal {
    /// The resource with the edits.
    pub resource: Resource,
    /// How that differs from the resource that the step got.
    pub changes: Vec<(Section, Change)>,
    pub findings: Vec<Finding>,
    /// Findings that are advisory at any level.
    pub advice: Vec<Finding>,
    pub omit: bool,
    pub missed: Hidden,
    /// What a pack asked for in its context, and cannot be seen here.
    pub unseen: Vec<Unseen>,
    files: Vec<EditedFile>,
}

/// The proposals of a step's places so far.
pub(super) struct Gathered {
    proposal: Proposal,
    /// Their edits to the properties and to the options, if there are several places.
    patches: [Option<Patch>; 2],
}

impl Proposal {
    /// One that asks for nothing.
    pub(super) fn of(resource: &Resource) -> Self {
        let (changes, findings, advice, missed, unseen, files) = Default::default();
        Self { resource: resource.clone(), changes, findings, advice, omit: false, missed, unseen, files }
    }

    /// One that asks only for these `options`.
    pub(super) fn of_options(resource: &Resource, options: Value) -> Self {
        let edited = Resource { options, ..resource.clone() };
        Self { changes: changes_between(resource, &edited), ..Self::of(&edited) }
    }

    /// What admission policies ask for. If the step `may_not_apply`, nothing of that is certain.
    pub(super) fn of_policies(
        admission: &Admission,
        (resource, facts): (&Resource, &Facts<'_>),
        may_not_apply: bool,
        conditions: Conditions<'_>,
        outcome: &mut StepOutcome,
    ) -> Result<Self, Halt> {
        let waiver = |policy: &str| outcome.step.waiver_of(policy, resource).cloned();
        let admitted = admission.admit(resource, conditions.namespaces, &waiver, &facts.timer());
        let admitted = admitted.map_err(|Stopped| facts.why_stopped(&"with.policies"))?;
        let mut proposal = Self { findings: admitted.findings, advice: admitted.advice, ..Self::of(resource) };
        if let Some(mutated) = admitted.mutated {
            proposal.resource.props = mutated;
            proposal.settle(resource, outcome);
        }
        if admitted.is_deferred {
            outcome.remarks.push((Section::Props, Remark::Deferred(Path::default())));
        }
        let waived = admitted.waived.into_iter();
        outcome.exemptions.extend(waived.map(|(exception, policy)| Exemption { exception, rule: Some(policy) }));
        outcome.obstacles.extend(admitted.obstacles);
        outcome.notes.extend(admitted.notes);
        outcome.policies = admitted.matched_policies;
        if may_not_apply {
            proposal.make_uncertain(resource, outcome);
        }
        Ok(proposal)
    }

    /// What the pack asks for at `place`. If the step `may_not_apply` there, nothing of that is certain.
    pub(super) fn of_pack(
        calls: &PackCalls,
        (resource, place, facts): (&Resource, &Place, &Facts<'_>),
        may_not_apply: bool,
        conditions: Conditions<'_>,
        outcome: &mut StepOutcome,
    ) -> Result<Self, Halt> {
        let (step, mut proposal) = (outcome.step.clone(), Self::of(resource));
        let transforms = calls.settings.at(facts, &place.value, may_not_apply)?;
        let is_due =
            |it: &Transform| step.waits_wholly() || runs_last(&it.description) == conditions.relations.is_some();
        for transform in transforms.iter().filter(|it| it.takes(&resource.type_token) && is_due(it)) {
            if conditions.cancellation.is_cancelled() {
                return Err(Cause::Pack(Failure::Cancelled).into());
            }
            // Each transform sees the edits of those before it.
            let description = transform.description.clone();
            let needed = needed(&description, resource, conditions.deployment, step.grants).map_err(Halt::Unseen)?;
            let mut call =
                Call::new(conditions.deployment.clone(), proposal.resource.clone(), description, step.grants)
                    .with_users_texts(transform.texts.clone())
                    .with_needed(needed)
                    .with_files(&InPlace)
                    .with_merge_keys(merge_keys(resource))
                    .at_place(place.selectors.clone(), &place.read);
            if let Some(relations) = conditions.relations.filter(|_| sees_related(&transform.description)) {
                call = call.with_relations(relations.of_transform(&transform.description.name));
            }
            let effects = calls.pack.transform(call, &transform.settings, step.limits, conditions.cancellation);
            let effects = effects.map_err(|failed| match &failed.failure {
                Failure::Refused(Refusal::Failed(message)) if waits_for(&transforms, calls, &step) => {
                    Halt::UnknownSetting(message.clone())
                }
                _ => failed.into(),
            })?;
            (proposal.resource.props, proposal.resource.options) = (effects.props, effects.options);
            proposal.findings.extend(effects.findings);
            proposal.files.extend(effects.files);
            proposal.omit |= effects.omit;
            proposal.missed = proposal.missed.and(effects.missed);
            proposal.add_unseen(effects.unseen);
            outcome.remarks.extend(effects.remarks);
            outcome.paths.extend(effects.paths);
            outcome.notes.extend(effects.notes);
            outcome.logs.extend(effects.logs);
        }
        proposal.settle(resource, outcome);
        if step.level == Level::Remediate {
            proposal.check_effects(conditions)?;
        }
        if may_not_apply {
            proposal.make_uncertain(resource, outcome);
        }
        Ok(proposal)
    }

    fn add_unseen(&mut self, unseen: Vec<Unseen>) {
        for one in unseen {
            if !self.unseen.contains(&one) {
                self.unseen.push(one);
            }
        }
    }

    /// Finds its changes to `original`, once they are as Kubernetes takes them.
    fn settle(&mut self, original: &Resource, outcome: &mut StepOutcome) {
        // A step may have given a Secret data that it did not have.
        self.resource = self.resource.with_secret_data_marked();
        self.changes = changes_between(original, &self.resource);
        let notes = write_as_text(&mut self.resource, &self.changes);
        if !notes.is_empty() {
            outcome.notes.extend(notes);
            self.changes = changes_between(original, &self.resource);
        }
    }

    /// An effect that the way in cannot carry out is an error, never a silent no-op.
    fn check_effects(&self, Conditions { capabilities, relations, .. }: Conditions<'_>) -> Result<(), Cause> {
        if relations.is_some() && (self.omit || !self.changes.is_empty()) {
            let alternative = "what needs `related` or outputs runs once all resources are seen, so it can only judge";
            return Err(Cause::Unsupported { effect: "changes the resource", alternative });
        }
        if let Err(alternative) = capabilities.omit
            && self.omit
        {
            return Err(Cause::Unsupported { effect: "leaves the resource out", alternative });
        }
        if let Err(alternative) = capabilities.options
            && self.changes.iter().any(|(section, _)| *section == Section::Options)
        {
            return Err(Cause::Unsupported { effect: "changes an option", alternative });
        }
        if let Err(alternative) = capabilities.secrecy
            && self.changes.iter().any(only_makes_secret)
        {
            return Err(Cause::Unsupported { effect: "makes a value secret", alternative });
        }
        Ok(())
    }

    fn make_uncertain(&mut self, original: &Resource, outcome: &mut StepOutcome) {
        for change in diff(&original.options, &self.resource.options) {
            outcome.remarks.push((Section::Options, Remark::Deferred(change.path)));
        }
        if std::mem::take(&mut self.omit) {
            outcome.remarks.push((Section::Props, Remark::Deferred(Path::default())));
        }
        self.resource.options = original.options.clone();
        self.resource.props = original.props.or(&self.resource.props);
        self.changes = changes_between(original, &self.resource);
        for finding in self.findings.iter_mut().chain(&mut self.advice) {
            finding.decided = false;
        }
    }
}

impl Gathered {
    pub(super) fn new(resource: &Resource) -> Self {
        Self { proposal: Proposal::of(resource), patches: [None, None] }
    }

    /// Takes the proposal of a step's only place.
    pub(super) fn set(&mut self, only: Proposal) {
        self.proposal = only;
    }

    /// Adds the proposal of one of several places, which started from `shown`.
    pub(super) fn add(&mut self, shown: &Resource, one: Proposal) -> Result<(), Cause> {
        self.proposal.findings.extend(one.findings);
        self.proposal.omit |= one.omit;
        self.proposal.missed = self.proposal.missed.and(one.missed);
        self.proposal.add_unseen(one.unseen);
        let sections = [
            (Section::Props, &shown.props, &one.resource.props),
            (Section::Options, &shown.options, &one.resource.options),
        ];
        for (gathered, (section, old, new)) in self.patches.iter_mut().zip(sections) {
            match (gathered.as_mut(), Patch::between(Some(old), new, &one.files)) {
                (Some(earlier), Some(patch)) => {
                    earlier.add(patch).map_err(|found| conflict(found, section, old, new))?
                }
                (None, patch) => *gathered = patch,
                (Some(_), None) => {}
            }
        }
        Ok(())
    }

    /// All that the places ask for.
    pub(super) fn finish(self) -> Result<Proposal, Cause> {
        let Self { mut proposal, patches } = self;
        if patches.iter().any(Option::is_some) {
            let original = proposal.resource.clone();
            if let (Some(patch), Some(keys)) = (&patches[0], merge_keys(&original)) {
                let props = &original.props;
                patch
                    .check_keys(&mut Vec::new(), &*keys)
                    .map_err(|found| conflict(found, Section::Props, props, props))?;
            }
            for (patch, section) in
                patches.into_iter().zip([&mut proposal.resource.props, &mut proposal.resource.options])
            {
                let Some(patch) = patch else { continue };
                let unwritable = |cause| Cause::Expression {
                    problem: format!("an embedded file cannot take its edits: {cause}"),
                    hint: None,
                };
                if let Some(patched) = patch.apply(Some(section)).map_err(unwritable)? {
                    *section = patched;
                }
            }
            proposal.changes = changes_between(&original, &proposal.resource);
        }
        Ok(proposal)
    }
}

fn conflict(Conflict(mut path): Conflict, section: Section, old: &Value, new: &Value) -> Cause {
    path.reverse();
    let holder = if old.at(&path).is_some() { old } else { new };
    let path = section.spell(Path::from(holder.public_part(&path)));
    let hint = "write below `$self`, or compute the value once in a step without `each`";
    Cause::Expression {
        problem: format!("two places of `each` write different values to `{path}`"),
        hint: Some(hint.to_owned()),
    }
}

/// Whether a pack that fails may only be missing a setting which the update will know.
fn waits_for(transforms: &[Transform], calls: &PackCalls, step: &Step) -> bool {
    (step.may_wait || !calls.settings.formulas.is_empty())
        && transforms.iter().any(|transform| transform.settings.contains(&Value::is_unknown))
}

fn changes_between(before: &Resource, after: &Resource) -> Vec<(Section, Change)> {
    let props = diff(&before.props, &after.props).into_iter().map(|change| (Section::Props, change));
    props.chain(diff(&before.options, &after.options).into_iter().map(|change| (Section::Options, change))).collect()
}

fn only_makes_secret((_, change): &(Section, Change)) -> bool {
    let (Some(old), Some(new)) = (&change.before, &change.after) else { return false };
    new.is_secret() && !old.is_secret() && old.equals(new) == Truth::Yes
}
