//! What one step has done so far, in space that does not grow with the number of resources.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use super::{KnownSecrets, Unreached};
use crate::model::Resource;
use crate::model::call::{Note, PathUse};
use crate::steps::{Exemption, Step, StepOutcome};

/// The most notes, deferrals and log lines that are kept for one step.
pub(super) const MAX_DETAILS: usize = 20;

/// How many resources a step has done each thing to.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Counts {
    pub matched: usize,
    pub changed: usize,
    pub omitted: usize,
    pub deferred: usize,
    pub excepted: usize,
    pub flagged: usize,
}

/// Something that a step's summary lists under its counts.
#[derive(Clone, PartialEq)]
pub(super) enum Detail {
    Deferred(String),
    Note(Note),
    Log(String),
}

/// What one step has done so far. Resources are named by their labels.
#[derive(Clone, Default)]
pub struct Tally {
    pub(super) counts: Counts,
    /// Whether there are objects that it could have matched, and did not get to see.
    pub(super) has_unseen_objects: bool,
    pub(super) unreached: Unreached,
    /// The names under `related` that matched nothing. That may be right, or a slip that lets each `all` hold.
    pub(super) empty_relations: BTreeSet<String>,
    pub(super) has_notes: bool,
    pub(super) exemptions: Vec<(String, Exemption)>,
    /// By resource, and for each in the order in which they came.
    pub(super) details: Vec<(String, Detail)>,
    pub(super) unlisted_details: usize,
    matched_policies: HashSet<String>,
    found_paths: HashSet<String>,
    absent_paths: BTreeSet<String>,
}

impl Tally {
    /// Adds what the step did with a resource that it matched, which `is_counted` if it has had a turn before.
    pub(super) fn add(&mut self, resource: &Resource, outcome: &StepOutcome, is_counted: bool) {
        if is_counted && !outcome.ran() {
            return;
        }
        let counts = &mut self.counts;
        counts.matched += usize::from(!is_counted);
        counts.changed += usize::from(!outcome.changes.is_empty());
        counts.omitted += usize::from(outcome.omits);
        counts.deferred += usize::from(outcome.is_deferred());
        counts.excepted += usize::from(!outcome.exemptions.is_empty());
        counts.flagged += usize::from(!outcome.findings.is_empty());
        self.has_notes |= !outcome.notes.is_empty();
        for exemption in &outcome.exemptions {
            self.exemptions.push((resource.label(), exemption.clone()));
        }
        for PathUse { path, found } in &outcome.paths {
            if !found {
                self.absent_paths.insert(path.clone());
            } else if !self.found_paths.contains(path) {
                self.found_paths.insert(path.clone());
            }
        }
        for policy in &outcome.policies {
            if !self.matched_policies.contains(policy) {
                self.matched_policies.insert(policy.clone());
            }
        }
        self.add_details(resource, outcome);
    }

    /// Those of the resources that sort first are kept, so that this does not hang on the order of arrival.
    fn add_details(&mut self, resource: &Resource, outcome: &StepOutcome) {
        let deferred: BTreeSet<_> = outcome.deferred_paths().collect();
        let mut details: Vec<_> = deferred.into_iter().map(Detail::Deferred).collect();
        details.extend(outcome.notes.iter().cloned().map(Detail::Note));
        details.dedup();
        details.extend(outcome.logs.iter().cloned().map(Detail::Log));
        if details.is_empty() {
            return;
        }
        let label = resource.label();
        self.details.extend(details.into_iter().map(|detail| (label.clone(), detail)));
        self.details.sort_by(|(one, _), (other, _)| one.cmp(other));
        self.unlisted_details += self.details.len().saturating_sub(MAX_DETAILS);
        self.details.truncate(MAX_DETAILS);
    }

    /// Hides `secrets` in all that is listed under the counts.
    pub(super) fn redact(&mut self, secrets: &KnownSecrets) {
        secrets.redact_each(self.exemptions.iter_mut().map(|(label, _)| label));
        for (label, detail) in &mut self.details {
            match detail {
                Detail::Deferred(text) | Detail::Log(text) => secrets.redact_each([label, text]),
                Detail::Note(Note { path, message }) => secrets.redact_each([label, path, message]),
            }
        }
        // Once they are redacted, a path that was found could pass for one that was not.
        self.absent_paths = self.paths_that_named_nothing().map(|path| secrets.redact(path).into_owned()).collect();
        self.found_paths.clear();
    }

    /// The admission policies of `step` that matched nothing.
    pub(super) fn unmatched_policies(&self, step: &Step) -> Vec<String> {
        let names = step.policies().into_iter().flat_map(|policies| policies.names());
        names.filter(|name| !self.matched_policies.contains(*name)).map(str::to_owned).collect()
    }

    /// Its paths that named nothing on any resource.
    pub(super) fn paths_that_named_nothing(&self) -> impl Iterator<Item = &String> {
        self.absent_paths.iter().filter(|path| !self.found_paths.contains(*path))
    }
}
