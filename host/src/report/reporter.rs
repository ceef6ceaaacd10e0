//! Gathering what a run does into events, counts and the JSON report.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::cautions::{cautions, ending_exceptions, stray_bindings};
use super::explain::Explainer;
use super::file::ReportFile;
use super::redaction::with_inner_secrets_marked;
use super::tally::Tally;
use super::text::headline;
use super::{
    Consequence, Event, Failure, KnownSecrets, Report, Settings, Subject, Summary, Unjudged, Unreached, Verdict,
};
use crate::base::diagnostic::Location;
use crate::kubernetes::chart::RELEASE;
use crate::model::value::Value;
use crate::steps::{Exception, Level, Outcome, RelatedResources, Step, Unmatched};

/// Takes the outcome of each resource, and keeps only what will be asked for.
#[derive(Default)]
pub struct Reporter {
    is_strict: bool,
    may_have_no_steps: bool,
    explainer: Option<Explainer>,
    file: Option<ReportFile>,
    report: Option<Report>,
    /// By the step's address.
    steps: IndexMap<usize, (Arc<Step>, Tally)>,
    /// The addresses of the exceptions that have made a difference, or may.
    used_exceptions: HashSet<usize>,
    /// The events that nobody has taken yet.
    pending: Vec<Event>,
    /// The URN and the headline of each warning so far.
    warnings: HashSet<(String, String)>,
    secrets: KnownSecrets,
    unjudged: usize,
    undecided: usize,
    is_blocked: bool,
    is_blocked_by_strictness: bool,
}

/// What tells a step or an exception from all others. Names do not: two `Transforms` resources may share one.
fn address<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

impl Reporter {
    /// A reporter that does what `settings` ask. It removes an earlier run's report at once.
    pub fn new(settings: &Settings) -> Self {
        settings.remove_earlier_report();
        let Settings { strict, explain, file, run } = settings.clone();
        let file = file.map(|path| ReportFile { path, run });
        let report = file.as_ref().map(|_| Report::default());
        Self { is_strict: strict, explainer: explain.as_deref().map(Explainer::new), file, report, ..Self::default() }
    }

    /// Makes the JSON report even if there is no file for it.
    #[must_use]
    pub fn with_report(self) -> Self {
        Self { report: Some(Report::default()), ..self }
    }

    /// Lets a strict run pass without steps, since a policy follows it.
    #[must_use]
    pub fn needing_no_steps(self) -> Self {
        Self { may_have_no_steps: true, ..self }
    }

    /// Fails if the report has nowhere to go, for a way in that can no longer fail the run when it writes it.
    pub fn probe_file(&self) -> Result<(), Failure> {
        self.file.as_ref().map_or(Ok(()), ReportFile::probe)
    }

    /// Whether the run is strict.
    pub fn is_strict(&self) -> bool {
        self.is_strict
    }

    /// Adds steps to account for, so that one that matches nothing is reported too.
    pub fn expect(&mut self, steps: &[Arc<Step>]) {
        self.steps.extend(steps.iter().map(|step| (address(step), (step.clone(), Tally::default()))));
        for given in steps.iter().flat_map(|step| step.given_values()) {
            self.secrets.learn(&given);
        }
        for caution in steps.iter().flat_map(|step| stray_bindings(step).chain(ending_exceptions(step))) {
            self.add(caution);
        }
    }

    /// Hides the text of each secret in `value` from now on, wherever it shows.
    pub fn learn_secrets(&mut self, value: &Value) {
        self.secrets.learn(value);
    }

    /// `failure`, fit to show.
    pub fn redacted(&self, failure: Failure) -> Failure {
        failure.redacted(&self.secrets)
    }

    /// Learns the secrets of a resource, and gives its properties as they may be shown.
    ///
    /// Looking for secrets decodes all of a resource, so that is spared where none is likely and nothing will be shown.
    fn learn_from(&mut self, outcome: &Outcome) -> Value {
        let resource = &outcome.resource;
        let holds_objects = resource.renders_children() || resource.type_token == RELEASE;
        let props = if holds_objects { with_inner_secrets_marked(&resource.props) } else { resource.props.clone() };
        let is_secret = resource.object_type().is_some_and(|object| object.kind == "Secret");
        let has_findings = outcome.steps.iter().any(|done| !done.findings.is_empty() || !done.obstacles.is_empty());
        if holds_objects || is_secret || has_findings || self.report.is_some() || self.explainer.is_some() {
            self.secrets.learn(&props);
        }
        props
    }

    /// Counts one outcome, and adds an event for each of its findings and for its explanation.
    pub fn record(&mut self, outcome: &Outcome, location: Option<&Location>, is_hook: bool) {
        let props = self.learn_from(outcome);
        self.record_steps(outcome, location, false);
        if let Some(report) = &mut self.report {
            report.add_resource(outcome, props, location, is_hook);
        }
    }

    /// The same for a resource that the report has already. Its steps may have counted it too.
    pub fn record_steps(&mut self, outcome: &Outcome, location: Option<&Location>, is_counted: bool) {
        for done in outcome.steps.iter().filter(|done| done.matched()) {
            if let Some((_, tally)) = self.steps.get_mut(&address(&done.step)) {
                tally.add(&outcome.resource, done, is_counted);
            }
            for exception in done.exemptions.iter().map(|it| &it.exception).chain(&done.open_exceptions) {
                self.use_exception(exception);
            }
            for caution in cautions(done, &outcome.resource, location) {
                self.add(caution);
            }
            for finding in done.findings.iter().cloned() {
                let subject = Subject::of(&outcome.resource, location);
                self.add(Event::Finding { step: done.step.clone(), subject, finding });
            }
        }
        if let Some(explanation) = self.explainer.as_mut().and_then(|it| it.explain(outcome, location)) {
            self.add(explanation);
        }
    }

    /// Notes what was found for the `related` of `step`.
    pub fn record_related(&mut self, step: &Arc<Step>, related: &RelatedResources) {
        if let Some((_, tally)) = self.steps.get_mut(&address(step)) {
            tally.empty_relations = related.empty_names();
        }
    }

    /// The resources that may have been kept from `step`.
    pub fn unreached(&self, step: &Arc<Step>) -> Unreached {
        self.steps.get(&address(step)).map(|(_, tally)| tally.unreached).unwrap_or_default()
    }

    /// Notes that an exception has made a difference, or may.
    pub fn use_exception(&mut self, exception: &Arc<Exception>) {
        self.used_exceptions.insert(address(exception));
    }

    /// Keeps a program's outputs for the report.
    pub fn set_outputs(&mut self, outputs: Value) {
        if let Some(report) = &mut self.report {
            report.outputs = Some(outputs);
        }
    }

    /// Adds an event, unless it only repeats a warning.
    pub fn add(&mut self, event: Event) {
        if event.is_warning() {
            let urn = event.subject().map(|subject| subject.urn.clone()).unwrap_or_default();
            if !self.warnings.insert((urn, headline(&event))) && !event.blocks() {
                return;
            }
        }
        tracing::debug!(id = event.id(), blocks = event.blocks(), "event");
        self.is_blocked |= event.blocks();
        match &event {
            Event::Finding { finding, .. } if !finding.decided => {
                self.undecided += 1;
                self.is_blocked_by_strictness |= self.is_strict && finding.blocks;
            }
            Event::Unjudged(unjudged) => self.count_unjudged(unjudged),
            Event::ReleaseNotCounted { steps, .. } => {
                for step in steps {
                    self.note_unseen_objects(&step.name);
                }
            }
            _ => {}
        }
        if let Some(report) = &mut self.report {
            report.add_event(&event);
        }
        self.pending.push(event);
    }

    fn count_unjudged(&mut self, unjudged: &Unjudged) {
        self.unjudged += unjudged.counted().count();
        for affected in &unjudged.steps {
            self.is_blocked_by_strictness |= affected.consequence == Consequence::Strict;
            if unjudged.gap.hides_all_objects() {
                self.note_unseen_objects(&affected.step);
            }
            let Unreached { objects, any } = unjudged.gap.unreached();
            for (_, tally) in self.steps.values_mut().filter(|(step, _)| step.name == affected.step) {
                tally.unreached =
                    Unreached { objects: tally.unreached.objects || objects, any: tally.unreached.any || any };
            }
        }
    }

    fn note_unseen_objects(&mut self, name: &str) {
        for (_, tally) in self.steps.values_mut().filter(|(step, _)| step.name == name) {
            tally.has_unseen_objects = true;
        }
    }

    /// The events since this was last called, for a way in that tells them at once.
    pub fn take_events(&mut self) -> Vec<Event> {
        let mut events = std::mem::take(&mut self.pending);
        for event in &mut events {
            event.redact(&self.secrets);
        }
        events
    }

    /// Adds what can be said only once every resource has come by. Returns whether any of that blocks.
    pub fn add_totals(&mut self) -> bool {
        self.sort_pending();
        let mut totals = Vec::new();
        for (step, tally) in self.steps.values() {
            let blocks = self.falls_short(step, tally);
            totals.push(Event::StepTotal { step: step.clone(), tally: Box::new(tally.clone()), blocks });
        }
        if self.is_strict && self.steps.is_empty() && !self.may_have_no_steps {
            totals.push(Event::NoSteps);
        }
        totals.extend(self.unused_exceptions().into_iter().map(Event::UnusedException));
        totals.extend(self.explainer.as_ref().and_then(Explainer::unused));
        let blocks = totals.iter().any(Event::blocks);
        for event in totals {
            self.add(event);
        }
        blocks
    }

    /// Resources in files arrive in no set order. What is about no place in a file comes last.
    fn sort_pending(&mut self) {
        self.pending.sort_by_cached_key(|event| {
            let location = event.subject().and_then(|subject| subject.location.as_ref());
            (location.is_none(), location.map(|at| (at.file.clone(), at.line, at.column)))
        });
    }

    /// Whether a step that matched nothing, or whose path named nothing, fails the run. What is unseen is not absent.
    fn falls_short(&self, step: &Step, tally: &Tally) -> bool {
        if step.level == Level::Disabled || tally.has_unseen_objects {
            return false;
        }
        if tally.counts.matched > 0 {
            return self.is_strict && tally.paths_that_named_nothing().next().is_some();
        }
        match step.unmatched {
            Unmatched::Warn => self.is_strict,
            Unmatched::Fail => true,
            Unmatched::Ignore => false,
        }
    }

    /// The steps of a shared file share the exceptions of the step that uses it, and any of them may use one.
    fn unused_exceptions(&self) -> Vec<Arc<Exception>> {
        let mut accounted_for = self.used_exceptions.clone();
        for (step, _) in self.steps.values().filter(|(_, tally)| tally.has_unseen_objects) {
            accounted_for.extend(step.exceptions.iter().map(address));
        }
        let mut unused = Vec::new();
        for (step, _) in
            self.steps.values().filter(|(step, _)| step.level != Level::Disabled && !step.is_for_other_stacks())
        {
            let expected = step.exceptions.iter().filter(|it| it.is_for_this_stack());
            unused.extend(expected.filter(|it| accounted_for.insert(address(it))).cloned());
        }
        unused
    }

    /// Writes the report, and gives the events that are left. `failure` is why the run ended early, if it did.
    pub fn finish(mut self, failure: Option<&Failure>) -> Summary {
        let mut verdict = match failure.map(Failure::unredacted) {
            Some(Failure::Input(_)) => Verdict::BadInput,
            None if !self.is_blocked => Verdict::Passed,
            _ => Verdict::Blocked,
        };
        let mut is_complete = failure.is_none();
        if !is_complete {
            // Which resources were judged before the failure hangs on timing.
            self.pending.retain(|event| !matches!(event, Event::Finding { .. } | Event::Explanation { .. }));
            self.sort_pending();
        }
        if let Some(report) = &mut self.report {
            report.complete(self.steps.values(), failure);
            report.redact(&self.secrets);
            if let Some(Err(unwritten)) = self.file.as_ref().map(|file| file.write(report)) {
                self.pending.push(Event::Failed(unwritten));
                (verdict, is_complete) = (Verdict::BadInput, false);
            }
        }
        let mut events = self.take_events();
        let Self { unjudged, undecided, is_blocked_by_strictness: is_strict, .. } = self;
        events.push(Event::Total { unjudged, undecided, is_strict, ended_early: failure.is_some() });
        let steps = self.steps.into_values().map(|(step, _)| step).collect();
        Summary { verdict, is_complete, events, steps, report: self.report, secrets: self.secrets }
    }
}
