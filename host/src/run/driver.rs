//! The run itself.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::charts::{self, Charts};
use super::gaps::{self, Parent, Strictness};
use super::lineage::Lineage;
use super::profile::{Order, Sight, Telling};
use super::remediations::Remediations;
use super::transforms::AllTransforms;
use super::{Decision, Profile, Remediation, sequence};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::kubernetes::chart::{self, CHART, RELEASE, Render};
use crate::model::value::Value;
use crate::model::{Deployment, Resource, STACK_TYPE};
use crate::pack::Cancellation;
use crate::report::{Affected, Event, Failure, Gap, NotRendered, Reporter, Subject, Summary, Unjudged};
use crate::steps::{Conditions, Level, Outcome, Step, StepFailure, StepStatus, Steps};

/// One run of steps over many resources.
pub struct Run {
    steps: Vec<Arc<Step>>,
    deployment: Arc<Deployment>,
    profile: Profile,
    pub(super) strictness: Strictness,
    pub(super) renderer: Option<Box<dyn Render>>,
    cancellation: Cancellation,
    /// It is never held while a pack runs or a chart is rendered.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    reporter: Reporter,
    lineage: Lineage,
    transforms: AllTransforms,
    charts: Charts,
    remediations: Remediations,
    failure: Option<Failure>,
    is_finished: bool,
}

impl Run {
    /// A run of `steps`. Without a `renderer`, `chart-outputs` has no effect.
    pub fn new(steps: Steps, profile: Profile, renderer: Option<Box<dyn Render>>, mut reporter: Reporter) -> Self {
        let Steps { list: steps, deployment, .. } = steps;
        tracing::debug!(steps = steps.len(), preview = deployment.preview, strict = reporter.is_strict(), "run starts");
        reporter.expect(&steps);
        let update_decides = profile.update_follows && deployment.preview;
        Self {
            steps,
            deployment: Arc::new(deployment),
            profile,
            strictness: Strictness { is_strict: reporter.is_strict(), update_decides },
            renderer,
            cancellation: Cancellation::default(),
            state: Mutex::new(State { reporter, ..State::default() }),
        }
    }

    /// The project and the stack, and whether this is a preview.
    pub fn deployment(&self) -> &Deployment {
        &self.deployment
    }

    /// Whether its own steps include `chart-outputs`.
    pub fn carries_outputs(&self) -> bool {
        self.steps.iter().any(|step| step.carries_outputs() && step.level != Level::Disabled)
    }

    /// Notes that steps in another process, which see each chart first, include `chart-outputs`.
    pub fn note_outputs_carried_earlier(&self) {
        self.state.lock().charts.is_carried_earlier = true;
    }

    /// Loads the steps of an `inlay:index:Transforms` resource, whose paths are relative to `folder`.
    ///
    /// They run after the run's own steps, and after those of such resources whose names sort earlier.
    pub fn add_transforms(&self, transforms: &Resource, folder: &Path) -> Result<(), Diagnostic> {
        let steps = Steps::of_transforms(transforms, folder, &self.profile.capabilities, self.deployment().clone())?;
        let state = &mut *self.state.lock();
        state.transforms.add(transforms, &steps.list);
        state.reporter.expect(&steps.list);
        for step in steps.unknown {
            let steps = vec![Affected { step, consequence: self.strictness.consequence(&Gap::UnknownStep, None) }];
            let subject = Subject::of(transforms, None);
            state.reporter.add(Event::Unjudged(Unjudged { gap: Gap::UnknownStep, subject, steps }));
        }
        Ok(())
    }

    /// Notes a resource's parent, for a way in whose resources do not all arrive after theirs.
    pub fn introduce(&self, urn: &str, parent: &str) {
        self.state.lock().lineage.add(urn, parent);
    }

    /// Whether the resource with this URN has come by.
    pub fn has_seen(&self, urn: &str) -> bool {
        self.state.lock().lineage.contains(urn)
    }

    /// Runs the steps on a resource of a program.
    pub fn admit(&self, resource: Resource) -> Result<Decision, Failure> {
        self.admit_from(resource, self.profile.sight, None)
    }

    /// Runs the steps on an object that is written at `location`.
    pub fn admit_at(&self, resource: Resource, location: &Location) -> Result<Decision, Failure> {
        self.admit_from(resource, self.profile.sight, Some(location))
    }

    /// Runs the steps on a resource of a stack's state, which is written at `location`.
    pub fn admit_stored(&self, resource: Resource, location: &Location) -> Result<Decision, Failure> {
        self.admit_from(resource, Sight::State, Some(location))
    }

    /// Lists a resource that the program only reads, and on which the engine therefore runs no step.
    pub fn pass(&self, mut resource: Resource) -> Decision {
        self.place(&mut resource, self.profile.sight);
        self.record(Outcome::untouched(&resource), Vec::new(), None)
    }

    fn admit_from(&self, mut resource: Resource, sight: Sight, at: Option<&Location>) -> Result<Decision, Failure> {
        if resource.type_token == STACK_TYPE {
            return Ok(Decision::quiet(Outcome::untouched(&resource)));
        }
        let is_marked = self.place(&mut resource, sight);
        let outcome = match self.profile.order {
            Order::AsWritten => self.run_in_order(&resource, false),
            Order::RemediationsFirst => sequence::as_policy(&self.steps, resource.clone(), self.conditions()),
        };
        let mut outcome = outcome.map_err(|failure| self.fail_step(failure, at))?;
        if is_marked {
            outcome.props.get_or_insert(resource.props);
        }
        Ok(self.decide(outcome, sight, at))
    }

    /// The first half of [`Run::admit`] for a policy: the properties after each step that changes them.
    pub fn remediate(&self, mut resource: Resource) -> Result<Vec<Remediation>, Failure> {
        if resource.type_token == STACK_TYPE {
            return Ok(Vec::new());
        }
        self.place(&mut resource, self.profile.sight);
        let remediated = sequence::remediations(&self.steps, &mut resource, self.conditions());
        let (remediations, edits) = remediated.map_err(|failure| self.fail_step(failure, None))?;
        self.state.lock().remediations.offer(&resource.urn, edits);
        Ok(remediations)
    }

    /// The second half: every step judges the resource as the remediations of all policies have left it.
    pub fn judge(&self, mut resource: Resource) -> Result<Decision, Failure> {
        if resource.type_token == STACK_TYPE {
            return Ok(Decision::quiet(Outcome::untouched(&resource)));
        }
        self.place(&mut resource, self.profile.sight);
        let judged = sequence::side_by_side(&self.steps, &resource, self.conditions());
        let mut outcome = judged.map_err(|failure| self.fail_step(failure, None))?;
        self.state.lock().remediations.confirm(&mut outcome);
        Ok(self.decide(outcome, self.profile.sight, None))
    }

    /// Looks for each remediation of a resource in its outputs, which are the `props` of `deployed`.
    pub fn check_outputs(&self, deployed: &Resource) {
        let state = &mut *self.state.lock();
        for event in state.remediations.dropped(deployed) {
            state.reporter.add(event);
        }
    }

    /// Fills in what the run knows of `resource`. Returns whether its chart's inputs have marked its properties.
    pub(super) fn place(&self, resource: &mut Resource, sight: Sight) -> bool {
        resource.hidden = sight.hidden(resource);
        let Some(parent) = &resource.parent else { return false };
        let mut state = self.state.lock();
        state.lineage.add(&resource.urn, parent);
        resource.ancestors = state.lineage.ancestors(parent);
        let Some(carried) = state.charts.arrive(resource, parent) else { return false };
        drop(state);
        resource.props = carried.mark(resource);
        true
    }

    fn conditions(&self) -> Conditions<'_> {
        let capabilities = &self.profile.capabilities;
        Conditions { deployment: &self.deployment, capabilities, cancellation: &self.cancellation }
    }

    /// An object can be left out for as long as it is not registered, so while it `is_in_helm`.
    pub(super) fn run_in_order(&self, resource: &Resource, is_in_helm: bool) -> Result<Outcome, Box<StepFailure>> {
        let (mut capabilities, mut stages) = (self.profile.capabilities, Vec::new());
        if let Some(parent) = &resource.parent {
            let state = &mut *self.state.lock();
            stages = state.transforms.stages(resource, &mut state.reporter);
            if is_in_helm || self.profile.renders_charts && state.charts.is_omitting(parent) {
                capabilities.omit = Ok(());
            }
        }
        sequence::in_order(
            &self.steps,
            &stages,
            resource,
            Conditions { capabilities: &capabilities, ..self.conditions() },
        )
    }

    /// Does all that follows once the steps have run on a resource.
    fn decide(&self, mut outcome: Outcome, sight: Sight, location: Option<&Location>) -> Decision {
        let mut events = self.strictness.review(&mut outcome, sight, location);
        let mut post_render_steps = Vec::new();
        if outcome.resource.type_token == RELEASE {
            post_render_steps = self.look_below_release(&outcome.resource, location, &mut events);
        } else if outcome.resource.renders_children() {
            post_render_steps = self.look_below_chart(&mut outcome, location, &mut events);
        }
        Decision { post_render_steps, ..self.record(outcome, events, location) }
    }

    fn as_parent<'a>(&self, resource: &'a Resource, location: Option<&'a Location>) -> Parent<'a> {
        let state = &mut *self.state.lock();
        let stages = state.transforms.stages_below(&resource.urn);
        Parent::new(resource, location, &self.steps, &stages, &mut state.reporter)
    }

    /// Adds the gaps in what steps see of a Release's objects to `events`. Returns the steps that are to see the rest.
    fn look_below_release(&self, release: &Resource, at: Option<&Location>, events: &mut Vec<Event>) -> Vec<Arc<Step>> {
        let parent = self.as_parent(release, at);
        if parent.steps.is_empty() {
            return Vec::new();
        }
        let mut gaps = vec![Gap::ReleaseNotCovered];
        if self.profile.reaches_releases {
            gaps = gaps::behind_post_renderer(release, self.renderer.as_ref().map_or(Path::new(""), |it| it.folder()));
            gaps.extend(self.deployment.preview.then_some(Gap::ReleaseNotPreviewed));
        }
        let state = &mut *self.state.lock();
        for gap in gaps {
            events.push(Event::Unjudged(parent.unjudged(gap, self.strictness, &mut state.reporter)));
        }
        if self.profile.reaches_releases && !self.deployment.preview {
            let uncounted = Event::ReleaseNotCounted { release: release.name.clone(), steps: parent.steps.clone() };
            state.charts.expect_objects(release, uncounted);
        }
        parent.steps
    }

    /// Gets ready for a chart's children. Returns the steps that may leave some out, which takes a post-renderer.
    fn look_below_chart(
        &self,
        outcome: &mut Outcome,
        at: Option<&Location>,
        events: &mut Vec<Event>,
    ) -> Vec<Arc<Step>> {
        let chart = &outcome.resource;
        let is_carried = outcome.steps.iter().any(|done| done.ran() && done.step.carries_outputs());
        if let (true, Some(renderer)) = (is_carried, &self.renderer) {
            let mut carried = charts::carry(chart, &**renderer);
            for shortfall in carried.shortfalls.drain(..) {
                events.push(Event::Shortfall { chart: chart.name.clone(), shortfall });
            }
            if let Some(stand_ins) = &carried.inputs {
                outcome.props = Some(stand_ins.clone());
            }
            self.state.lock().charts.set_carried(chart, carried);
        }
        let mut parent = self.as_parent(chart, at);
        let state = &mut *self.state.lock();
        if !is_carried && shows_secret(outcome) && !state.charts.is_carried_elsewhere(chart) {
            events.push(Event::PlainSecret { chart: chart.name.clone() });
        }
        // Offline, missing children are worth a word even if no step would have seen them.
        if self.profile.renders_charts || self.strictness.update_decides && !parent.steps.is_empty() {
            let inputs = outcome.props.as_ref().unwrap_or(&chart.props);
            let why = if !inputs.contains(&Value::is_unknown) {
                NotRendered::NoneSeen
            } else if is_carried || !chart::is_traceable(&chart.type_token) {
                NotRendered::NotCarried
            } else {
                NotRendered::UnknownInput
            };
            let unjudged = parent.unjudged(Gap::Children(why), self.strictness, &mut state.reporter);
            state.charts.expect_objects(chart, Event::Unjudged(unjudged));
        }
        parent.steps.retain(|step| chart.type_token == CHART && step.omits());
        if !parent.steps.is_empty() {
            state.charts.set_omitting(chart);
        }
        parent.steps
    }

    /// Tells the reporter of `outcome`, and of the `events` that came with it.
    pub(super) fn record(&self, mut outcome: Outcome, events: Vec<Event>, location: Option<&Location>) -> Decision {
        outcome.hide_secret_changes();
        let blocks = outcome.is_blocked() || events.iter().any(Event::blocks);
        let reporter = &mut self.state.lock().reporter;
        reporter.record(&outcome, location);
        for event in events {
            reporter.add(event);
        }
        let (events, stops) = match self.profile.telling {
            Telling::AtTheEnd => (Vec::new(), false),
            Telling::AtOnce => (reporter.take_events(), blocks && !self.deployment.preview),
            Telling::OnlyAtOnce => (reporter.take_events(), blocks),
        };
        Decision { outcome, events, stops, post_render_steps: Vec::new() }
    }

    /// Notes that `parent` has been rendered, though perhaps to nothing, or else why it has not.
    pub fn set_rendered(&self, parent: &Resource, rendered: Result<(), NotRendered>) {
        self.state.lock().charts.set_rendered(parent, rendered);
    }

    /// Adds something that only the way in can know.
    pub fn warn(&self, event: Event) {
        self.state.lock().reporter.add(event);
    }

    /// Adds a gap that may bear on any step: the run's own, and those in `outcomes`, which `Transforms` may have added.
    pub fn leave_unjudged(&self, gap: Gap, subject: Subject, outcomes: &[Outcome]) {
        let seen = outcomes.iter().flat_map(|outcome| &outcome.steps).map(|done| &done.step);
        let mut steps = Vec::<Affected>::new();
        for step in self.steps.iter().chain(seen).filter(|step| step.level != Level::Disabled) {
            if steps.iter().all(|affected| affected.step != step.name) {
                let consequence = self.strictness.consequence(&gap, Some(step.level));
                steps.push(Affected { step: step.name.clone(), consequence });
            }
        }
        self.warn(Event::Unjudged(Unjudged { gap, subject, steps }));
    }

    /// Keeps a program's outputs for the report.
    pub fn set_outputs(&self, outputs: Value) {
        self.state.lock().reporter.set_outputs(outputs);
    }

    /// What a plugin is still to tell the user, such as a failure.
    pub fn take_events(&self) -> Vec<Event> {
        self.state.lock().reporter.take_events()
    }

    pub(super) fn fail_step(&self, failure: Box<StepFailure>, location: Option<&Location>) -> Failure {
        if failure.is_cancelled()
            && let Some(first) = &self.state.lock().failure
        {
            return first.clone();
        }
        self.fail(Failure::Step(failure.into(), location.cloned()))
    }

    /// Ends the run early, and stops its packs. Returns the first failure, of which the user is told once.
    pub fn fail(&self, failure: Failure) -> Failure {
        let state = &mut *self.state.lock();
        let failure = state.reporter.redacted(failure);
        match &state.failure {
            Some(first) if self.profile.telling != Telling::AtTheEnd || !failure.precedes(first) => {
                return first.clone();
            }
            None if self.profile.telling != Telling::AtTheEnd => state.reporter.add(Event::Failed(failure.clone())),
            _ => {}
        }
        state.failure = Some(failure.clone());
        self.cancellation.cancel();
        failure
    }

    /// As [`Run::fail`], for a `reason` that Pulumi tells the user itself.
    pub fn abandon(&self, reason: &str) {
        self.state.lock().failure.get_or_insert_with(|| Failure::Other(reason.to_owned()));
        self.cancellation.cancel();
    }

    /// Ends the run, and writes its report.
    pub fn finish(self) -> Summary {
        self.summarise(&mut self.state.lock())
    }

    /// As [`Run::finish`], for a plugin, which can end in several ways. Only the first call gives a summary.
    pub fn finish_once(&self) -> Option<Summary> {
        let state = &mut *self.state.lock();
        if std::mem::replace(&mut state.is_finished, true) {
            return None;
        }
        Some(self.summarise(state))
    }

    /// After a run that ended early, what is missing and the steps' counts would mislead, so they are left out.
    fn summarise(&self, state: &mut State) -> Summary {
        let mut reporter = std::mem::take(&mut state.reporter);
        match &state.failure {
            Some(failure) if self.profile.telling == Telling::AtTheEnd => reporter.add(Event::Failed(failure.clone())),
            Some(_) => {}
            None => {
                for event in state.charts.take_unrendered().chain(state.transforms.unused()) {
                    reporter.add(event);
                }
                let totals_block = reporter.add_totals();
                if totals_block && self.profile.telling == Telling::OnlyAtOnce {
                    reporter.add(Event::TooLateToFail);
                }
            }
        }
        let summary = reporter.finish(state.failure.as_ref());
        tracing::debug!(verdict = ?summary.verdict, complete = summary.is_complete, "run ends");
        summary
    }
}

/// Whether the chart has a secret input, which Helm would make plain, and is in reach of steps that could mend that.
fn shows_secret(Outcome { resource: chart, steps, .. }: &Outcome) -> bool {
    let is_out_of_reach =
        !steps.is_empty() && steps.iter().all(|done| matches!(done.status, StepStatus::OutOfScope(_)));
    !is_out_of_reach && chart::is_traceable(&chart.type_token) && chart.props.contains(&Value::is_secret)
}
