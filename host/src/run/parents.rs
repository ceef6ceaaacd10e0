//! What a run does when a Release or a chart comes by, ahead of its objects.

use super::charts::{carry, hooks_of};
use super::decision::Judged;
use super::gaps::Parent;
use super::releases::{self, Verdicts};
use super::{PostRendering, Run};
use crate::base::diagnostic::Location;
use crate::kubernetes::chart::{self, CHART};
use crate::model::Resource;
use crate::model::value::Value;
use crate::report::{Event, Failure, Gap, NotRendered};
use crate::steps::{Level, Outcome, StepStatus};

impl Run {
    fn as_parent<'a>(&self, resource: &'a Resource, location: Option<&'a Location>) -> Parent<'a> {
        let state = &mut *self.state.lock();
        let stages = state.transforms.stages_below(&resource.urn);
        Parent::new(resource, location, &self.steps, &stages, &mut state.reporter)
    }

    /// Judges a Release's objects, and adds the gaps to `events`. Returns what a post-renderer has to do, too.
    ///
    /// A new post-renderer upgrades the Release, which a step must not cause that could change or stop nothing in it. Such steps run in one that
    /// others need, and otherwise judge only the private rendering.
    pub(super) fn look_below_release(
        &self,
        release: &Resource,
        at: Option<&Location>,
        events: &mut Vec<Event>,
    ) -> Result<(PostRendering, Vec<Judged>), Failure> {
        let parent = self.as_parent(release, at);
        if parent.steps.is_empty() {
            return Ok(Default::default());
        }
        let binding = parent.steps.iter().filter(|step| step.level != Level::Advisory && step.runs_at_once());
        let binding: Vec<_> = binding.cloned().collect();
        let has_arguments = release.props.get("postrender").is_some_and(|own| own.as_map().is_some());
        let is_post_rendered = self.profile.reaches_releases && (has_arguments || !binding.is_empty());

        // A step that fails on an object may quote one of these.
        self.state.lock().reporter.learn_secrets(&release.props);
        let judged = releases::judge(self, &parent, is_post_rendered).map_err(|failure| self.fail_step(failure, at))?;
        let Verdicts { objects, events: of_objects, gaps, scopes } = judged;
        events.extend(of_objects);
        let state = &mut *self.state.lock();
        for gap in gaps {
            events.push(Event::Unjudged(parent.unjudged(gap, self.strictness, &mut state.reporter)));
        }
        if is_post_rendered && !self.deployment().preview {
            let uncounted = Event::ReleaseNotCounted { release: release.name.clone(), steps: parent.steps };
            state.charts.expect_objects(release, uncounted);
        }
        Ok((PostRendering { steps: binding, scopes, ..PostRendering::default() }, objects))
    }

    /// Gets ready for a chart's children, and says what a post-renderer has to do for it.
    pub(super) fn look_below_chart(
        &self,
        outcome: &mut Outcome,
        at: Option<&Location>,
        events: &mut Vec<Event>,
    ) -> Result<PostRendering, Failure> {
        let chart = &outcome.resource;
        let parent = self.as_parent(chart, at);
        let keeps_hooks = chart.type_token == CHART && parent.steps.iter().any(|step| step.migrates());
        let is_carried = outcome.steps.iter().any(|done| done.ran() && done.step.carries_outputs());
        let mut unsure = Vec::new();
        if let (true, Some(renderer)) = (is_carried, &self.renderer) {
            let mut carried = carry(chart, &**renderer, keeps_hooks);
            for shortfall in carried.shortfalls.drain(..) {
                events.push(Event::Shortfall { chart: chart.name.clone(), shortfall });
            }
            if let Some(stand_ins) = &carried.inputs {
                outcome.props = Some(stand_ins.clone());
            }
            unsure.clone_from(&carried.unsure);
            self.state.lock().charts.set_carried(chart, carried);
        }
        let inputs = outcome.props.as_ref().unwrap_or(&chart.props);
        let is_rendered = !inputs.contains(&Value::is_unknown);
        let mut post_rendering = PostRendering::default();
        if chart.type_token == CHART {
            post_rendering.steps.extend(parent.steps.iter().filter(|step| step.omits()).cloned());
            post_rendering.leaves_out_unsure = !unsure.is_empty();
        }
        if let (true, Some(renderer)) = (keeps_hooks && is_rendered && !chart.hidden.inputs, &self.renderer) {
            post_rendering.hooks = hooks_of(chart, inputs, &**renderer).map_err(|failure| self.fail(failure))?;
        }

        let state = &mut *self.state.lock();
        if !is_carried && shows_secret(outcome) && !state.charts.is_carried_elsewhere(chart) {
            events.push(Event::PlainSecret { chart: chart.name.clone() });
        }
        if !post_rendering.steps.is_empty() {
            state.charts.set_omitting(chart);
        }
        if !unsure.is_empty() {
            let gap = Gap::Children(NotRendered::Unsure(unsure));
            events.push(Event::Unjudged(parent.unjudged(gap, self.strictness, &mut state.reporter)));
        } else if self.profile.renders_charts || self.strictness.update_decides && !parent.steps.is_empty() {
            // Offline, missing children are worth a word even if no step would have seen them.
            let why = if is_rendered {
                NotRendered::NoneSeen
            } else if is_carried || !chart::is_traceable(&chart.type_token) {
                NotRendered::NotCarried
            } else {
                NotRendered::UnknownInput
            };
            let unjudged = parent.unjudged(Gap::Children(why), self.strictness, &mut state.reporter);
            state.charts.expect_objects(chart, Event::Unjudged(unjudged));
        }
        Ok(post_rendering)
    }
}

/// Whether the chart has a secret input, which Helm would make plain, and is in reach of steps that could mend that.
fn shows_secret(Outcome { resource: chart, steps, .. }: &Outcome) -> bool {
    let is_out_of_reach =
        !steps.is_empty() && steps.iter().all(|done| matches!(done.status, StepStatus::OutOfScope(_)));
    !is_out_of_reach && chart::is_traceable(&chart.type_token) && chart.props.contains(&Value::is_secret)
}
