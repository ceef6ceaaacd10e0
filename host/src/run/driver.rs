//! The run itself.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::charts::Charts;
use super::decision::Judged;
use super::gaps::Strictness;
use super::last::Kept;
use super::lineage::Lineage;
use super::profile::{Order, Sight, Telling};
use super::remediations::Remediations;
use super::transforms::{AllTransforms, Stage};
use super::{Decision, PostRendering, Profile, Remediation, sequence};
use crate::admission::Namespaces;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::kubernetes::chart::{RELEASE, Render};
use crate::model::value::Value;
use crate::model::{Deployment, Resource, STACK_TYPE};
use crate::pack::Cancellation;
use crate::report::{Affected, Event, Failure, Gap, NotRendered, Reporter, Subject, Unjudged};
use crate::steps::{Conditions, Level, Outcome, Step, StepFailure, Steps};

/// One run of steps over many resources.
pub struct Run {
    pub(super) steps: Vec<Arc<Step>>,
    /// Those of them that wait until every resource has come by.
    pub(super) last_steps: Vec<Arc<Step>>,
    deployment: Arc<Deployment>,
    pub(super) profile: Profile,
    pub(super) strictness: Strictness,
    pub(super) renderer: Option<Box<dyn Render>>,
    cancellation: Cancellation,
    namespaces: Namespaces,
    /// It is never held while a pack runs or a chart is rendered.
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub reporter: Reporter,
    lineage: Lineage,
    pub transforms: AllTransforms,
    pub charts: Charts,
    pub remediations: Remediations,
    pub kept: Kept,
    pub failure: Option<Failure>,
    pub is_finished: bool,
}

impl Run {
    /// A run of `steps`. Without a `renderer`, `chart-outputs` has no effect and a Release's objects are unjudged.
    pub fn new(steps: Steps, profile: Profile, renderer: Option<Box<dyn Render>>, mut reporter: Reporter) -> Self {
        let Steps { list: steps, deployment, .. } = steps;
        tracing::debug!(steps = steps.len(), preview = deployment.preview, strict = reporter.is_strict(), "run starts");
        reporter.expect(&steps);
        let update_decides = profile.update_follows && deployment.preview;
        Self {
            last_steps: steps.iter().filter(|step| step.runs_last()).cloned().collect(),
            steps,
            deployment: Arc::new(deployment),
            profile,
            strictness: Strictness { is_strict: reporter.is_strict(), update_decides },
            renderer,
            cancellation: Cancellation::default(),
            namespaces: Namespaces::default(),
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

    /// Whether a way in should give `resource` the inputs of its provider.
    pub fn needs_provider_of(&self, resource: &Resource) -> bool {
        self.any_step(|step| step.needs_provider_of(&resource.type_token))
    }

    fn any_step(&self, test: impl Fn(&Step) -> bool) -> bool {
        self.steps.iter().any(|step| test(step)) || self.state.lock().transforms.steps().any(|step| test(step))
    }

    /// Whether a step reads the Namespaces of the run, so that a way in should have it [`foresee`](Self::foresee) them.
    pub fn reads_namespaces(&self) -> bool {
        self.any_step(|step| step.policies().is_some())
    }

    /// Learns what the steps will make of `resource`, if it is a Namespace, ahead of objects that come in no set order.
    pub fn foresee(&self, resource: &Resource) {
        if resource.type_token == Namespaces::TYPE && self.reads_namespaces() {
            // A step that fails here does so again when the Namespace has its turn.
            let outcome = self.run_in_order(resource, true);
            self.namespaces.learn(outcome.as_ref().map_or(resource, |outcome| &outcome.resource));
        }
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

    /// The same for a resource of the state that a preview foresees.
    pub fn admit_planned(&self, resource: Resource, location: &Location) -> Result<Decision, Failure> {
        self.admit_from(resource, Sight::Plan, Some(location))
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
        let mut outcome = self.outcome_of(&resource).map_err(|failure| self.fail_step(failure, at))?;
        if is_marked {
            outcome.props.get_or_insert(resource.props);
        }
        self.decide(outcome, sight, at)
    }

    pub(super) fn outcome_of(&self, resource: &Resource) -> Result<Outcome, Box<StepFailure>> {
        match self.profile.order {
            Order::AsWritten => self.run_in_order(resource, false),
            Order::RemediationsFirst => sequence::as_policy(&self.steps, resource.clone(), self.conditions()),
        }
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
        self.decide(outcome, self.profile.sight, None)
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

    pub(super) fn conditions(&self) -> Conditions<'_> {
        let capabilities = &self.profile.capabilities;
        Conditions {
            deployment: &self.deployment,
            capabilities,
            namespaces: &self.namespaces,
            relations: None,
            cancellation: &self.cancellation,
        }
    }

    pub(super) fn run_in_order(&self, resource: &Resource, is_in_helm: bool) -> Result<Outcome, Box<StepFailure>> {
        self.with_steps_for(resource, is_in_helm, |steps, stages, it| sequence::in_order(steps, stages, resource, it))
    }

    /// Gives `sequence` the run's own steps, those of `Transforms` resources, and the conditions for `resource`.
    ///
    /// An object can be left out for as long as it is not registered, so while it `is_in_helm`.
    pub(super) fn with_steps_for<T>(
        &self,
        resource: &Resource,
        is_in_helm: bool,
        sequence: impl FnOnce(&[Arc<Step>], &[Stage], Conditions<'_>) -> T,
    ) -> T {
        let (mut capabilities, mut stages) = (self.profile.capabilities, Vec::new());
        if let Some(parent) = &resource.parent {
            let state = &mut *self.state.lock();
            stages = state.transforms.stages(resource, &mut state.reporter);
            if is_in_helm || self.profile.renders_charts && state.charts.is_omitting(parent) {
                capabilities.omit = Ok(());
            }
        }
        sequence(&self.steps, &stages, Conditions { capabilities: &capabilities, ..self.conditions() })
    }

    /// Does all that follows once the steps have run on a resource.
    fn decide(&self, mut outcome: Outcome, sight: Sight, location: Option<&Location>) -> Result<Decision, Failure> {
        let mut events = self.strictness.review(&mut outcome, sight, location);
        self.keep(&outcome, location, sight);
        let (mut post_rendering, mut objects) = (PostRendering::default(), Vec::new());
        if outcome.resource.type_token == RELEASE {
            (post_rendering, objects) = self.look_below_release(&outcome.resource, location, &mut events)?;
        } else if outcome.resource.renders_children() {
            post_rendering = self.look_below_chart(&mut outcome, location, &mut events)?;
        }
        Ok(Decision { post_rendering, ..self.record_with_objects(outcome, objects, events, location) })
    }

    /// Tells the reporter of `outcome`, and of the `events` that came with it.
    pub(super) fn record(&self, outcome: Outcome, events: Vec<Event>, location: Option<&Location>) -> Decision {
        self.record_with_objects(outcome, Vec::new(), events, location)
    }

    /// The same, for a resource that may be a Release with `objects`. Any of them can stop it.
    fn record_with_objects(
        &self,
        mut outcome: Outcome,
        objects: Vec<Judged>,
        events: Vec<Event>,
        location: Option<&Location>,
    ) -> Decision {
        self.namespaces.learn(&outcome.resource);
        outcome.hide_secret_changes();
        let mut blocks = outcome.is_blocked() || events.iter().any(Event::blocks);
        let reporter = &mut self.state.lock().reporter;
        reporter.record(&outcome, location, false);
        for object in &objects {
            blocks |= object.outcome.is_blocked();
            reporter.record(&object.outcome, location, object.is_hook);
        }
        for event in events {
            reporter.add(event);
        }
        let (events, stops) = match self.profile.telling {
            Telling::AtTheEnd => (Vec::new(), false),
            Telling::AtOnce => (reporter.take_events(), blocks && !self.deployment.preview),
            Telling::OnlyAtOnce => (reporter.take_events(), blocks),
        };
        let objects = objects.into_iter().map(|object| object.outcome).collect();
        Decision { outcome, objects, events, stops, post_rendering: PostRendering::default() }
    }

    /// Notes that `parent` has been rendered, though perhaps to nothing, or else why it has not.
    pub fn set_rendered(&self, parent: &Resource, rendered: Result<(), NotRendered>) {
        self.state.lock().charts.set_rendered(parent, rendered);
    }

    /// Whether `object`, which was rendered for `chart`, exists whatever the chart's unknown inputs turn out to be.
    pub fn is_sure(&self, chart: &Resource, object: &Resource) -> bool {
        self.state.lock().charts.carried(&chart.urn).is_none_or(|carried| carried.is_sure(object))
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
}
