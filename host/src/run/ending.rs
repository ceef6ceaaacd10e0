//! How a run ends: with the steps that have waited for every resource, and then its summary.

use std::sync::Arc;

use super::driver::{Run, State};
use super::last::Entry;
use super::profile::{Sight, Telling};
use crate::base::diagnostic::Location;
use crate::model::Resource;
use crate::model::value::Value;
use crate::report::{Event, Failure, Summary};
use crate::steps::{Conditions, Outcome, Step};

impl Run {
    /// Whether a step waits until every resource has come by. Such a step may read outputs.
    pub fn has_last_steps(&self) -> bool {
        !self.last_steps.is_empty()
    }

    /// Keeps the resource of `outcome`, if such a step needs it.
    pub(super) fn keep(&self, outcome: &Outcome, location: Option<&Location>, sight: Sight) {
        self.keep_as(outcome, location, sight, false);
    }

    /// Has rules see `resource`, as the steps leave it, among their related ones. Nothing judges it.
    pub fn relate(&self, mut resource: Resource) -> Result<(), Failure> {
        self.place(&mut resource, self.profile.sight);
        let outcome = self.outcome_of(&resource).map_err(|failure| self.fail_step(failure, None))?;
        self.keep_as(&outcome, None, self.profile.sight, true);
        Ok(())
    }

    fn keep_as(&self, outcome: &Outcome, location: Option<&Location>, sight: Sight, is_bystander: bool) {
        if !self.has_last_steps() || outcome.is_omitted() {
            return;
        }
        let resource = &outcome.resource;
        let entry = Entry { resource: resource.clone(), location: location.cloned(), sight, is_bystander };
        let state = &mut *self.state.lock();
        if state.kept.add(&self.last_steps, entry) {
            // A message about another resource may hold a copy of one.
            [&resource.props].into_iter().chain(&resource.outputs).for_each(|it| state.reporter.learn_secrets(it));
        }
    }

    /// Takes what a policy is shown of a resource at the end. The `props` of `deployed` are its outputs.
    pub fn take_deployed(&self, deployed: &Resource) {
        let state = &mut *self.state.lock();
        for event in state.remediations.dropped(deployed) {
            state.reporter.add(event);
        }
        // A provider may leave out of a preview any output that it does not know yet.
        let is_preview = self.deployment().preview && !self.profile.sight.is_stored();
        let outputs = if is_preview { Value::unknown() } else { deployed.props.clone() };
        if let Some(outputs) = state.kept.complete(deployed, outputs) {
            state.reporter.learn_secrets(outputs);
        }
    }

    /// Runs the steps that have waited for every resource, unless the run has failed. Returns what they did.
    pub fn judge_last(&self) -> Result<Vec<Outcome>, Failure> {
        let (kept, lacks_release) = {
            let state = &mut *self.state.lock();
            if let Some(failure) = &state.failure {
                return Err(failure.clone());
            }
            let mut lacks_release = false;
            for (urn, event) in state.charts.take_unrendered() {
                lacks_release |= matches!(event, Event::ReleaseNotCounted { .. }) && !state.kept.has_child_of(&urn);
                state.reporter.add(event);
            }
            (std::mem::take(&mut state.kept), lacks_release)
        };
        let mut outcomes = Vec::new();
        for step in &self.last_steps {
            let mut unreached = self.state.lock().reporter.unreached(step);
            unreached.objects |= lacks_release;
            let related = kept.related_to(step, unreached);
            self.state.lock().reporter.record_related(step, &related);
            let judged = kept.judge(step, Conditions { relations: Some(&related), ..self.conditions() });
            let judged = judged.map_err(|(entry, failure)| self.fail_step(failure, entry.location.as_ref()))?;
            outcomes.extend(judged.into_iter().map(|(entry, outcome)| self.record_last(step, entry, outcome)));
        }
        Ok(outcomes)
    }

    fn record_last(&self, step: &Arc<Step>, entry: &Entry, mut outcome: Outcome) -> Outcome {
        let events = self.strictness.review(&mut outcome, entry.sight, entry.location.as_ref());
        let reporter = &mut self.state.lock().reporter;
        let is_counted = step.has_work(&entry.resource.type_token, false);
        reporter.record_steps(&outcome, entry.location.as_ref(), is_counted);
        for event in events {
            reporter.add(event);
        }
        outcome
    }

    /// Ends the run, and writes its report.
    pub fn finish(self) -> Summary {
        self.summarise()
    }

    /// As [`Run::finish`], for a plugin, which can end in several ways. Only the first call gives a summary.
    pub fn finish_once(&self) -> Option<Summary> {
        let is_finished = std::mem::replace(&mut self.state.lock().is_finished, true);
        (!is_finished).then(|| self.summarise())
    }

    /// After a run that ended early, what is missing and the steps' counts would mislead, so they are left out.
    fn summarise(&self) -> Summary {
        // The run keeps a failure.
        _ = self.judge_last();
        let State { reporter, failure, transforms, .. } = &mut *self.state.lock();
        let mut reporter = std::mem::take(reporter);
        match failure {
            Some(failure) if self.profile.telling == Telling::AtTheEnd => reporter.add(Event::Failed(failure.clone())),
            Some(_) => {}
            None => {
                for event in transforms.unused() {
                    reporter.add(event);
                }
                let totals_block = reporter.add_totals();
                if totals_block && self.profile.telling == Telling::OnlyAtOnce {
                    reporter.add(Event::TooLateToFail);
                }
            }
        }
        let summary = reporter.finish(failure.as_ref());
        tracing::debug!(verdict = ?summary.verdict, complete = summary.is_complete, "run ends");
        summary
    }
}
