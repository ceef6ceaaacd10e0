//! Steps, and running a list of them over a resource. Every way in calls this.

mod below;
mod components;
mod editor;
mod exception;
mod explain;
mod fill;
mod interpolation;
mod load;
mod matcher;
mod outcome;
mod parse;
mod reach;
mod report;
mod report_file;
mod reporter;
mod schema;
mod shared;
mod source;
mod spec;
mod step;
mod summary;
mod transforms;
mod trial;
mod uses;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use components::Components;
pub use components::TRANSFORMS_TYPE;
pub use editor::editor_schema;
pub use interpolation::{NoScope, Reference, Scope, Template};
pub use outcome::{Cause, Exemption, Fate, Finding, Outcome, StepFailure, StepOutcome};
pub use reach::{not_previewed, out_of_reach, shortfalls};
pub use report::{FindingEntry, Report};
pub use reporter::Reporter;
pub use source::StepSource;
pub use spec::{Level, step_schema};
pub use step::Step;
pub use summary::{Line, Severity};
pub use trial::Trial;

use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Marks, Path, Value};
use crate::model::{Deployment, Resource};
use crate::pack::{Cancellation, Failure};

/// What a way in can carry out. For an effect that it cannot, it names the alternative.
#[derive(Clone, Copy, Debug)]
pub struct WayIn {
    /// The level of a step that names none.
    pub default_level: Level,
    /// Changing options.
    pub options: Result<(), &'static str>,
    /// Leaving a resource out.
    pub omit: Result<(), &'static str>,
    /// Storing a value as a secret.
    pub secrecy: Result<(), &'static str>,
}

/// A list of steps whose packs are loaded and whose settings have been checked.
pub struct Pipeline {
    steps: Vec<Arc<Step>>,
    components: Arc<Mutex<Components>>,
    way_in: WayIn,
    deployment: Arc<Deployment>,
    cancellation: Cancellation,
}

impl Pipeline {
    /// Loads the steps in `source`. Whatever is wrong with them shows here, before any resource is seen.
    pub fn load(source: &StepSource, way_in: WayIn, deployment: Deployment) -> Result<Self, Diagnostic> {
        let (steps, _) = load::steps(source, None, way_in.default_level, &deployment)?;
        Ok(Self { steps, ..Self::empty(way_in, deployment) })
    }

    /// A pipeline of one step.
    pub fn of_step(step: Arc<Step>, way_in: WayIn, deployment: Deployment) -> Self {
        Self { steps: vec![step], ..Self::empty(way_in, deployment) }
    }

    /// A pipeline with no steps of its own.
    pub fn empty(way_in: WayIn, deployment: Deployment) -> Self {
        let (steps, components, cancellation) = Default::default();
        Self { steps, components, way_in, deployment: Arc::new(deployment), cancellation }
    }

    /// Loads the steps of an `inlay:index:Transforms` resource, whose paths are relative to `folder`.
    ///
    /// They run after the pipeline's own steps, and after those of components whose names sort earlier.
    pub fn add_component(&self, component: &Resource, folder: &std::path::Path) -> Result<Vec<Arc<Step>>, Diagnostic> {
        let written =
            component.props.get("transforms").ok_or_else(|| Diagnostic::new("the input `transforms` is missing"))?;
        let source = StepSource::of_value(written.clone(), folder);
        let (steps, warnings) =
            load::steps(&source, Some(&component.name), self.way_in.default_level, &self.deployment)?;
        self.components().add(component, steps.clone(), warnings);
        Ok(steps)
    }

    /// Warnings about components, such as one that nothing depends on. They hold once the program has ended.
    pub fn warnings(&self) -> Vec<Line> {
        self.components().warnings()
    }

    fn components(&self) -> MutexGuard<'_, Components> {
        self.components.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The steps, in order.
    pub fn steps(&self) -> &[Arc<Step>] {
        &self.steps
    }

    /// The run that this pipeline serves.
    pub fn deployment(&self) -> &Deployment {
        &self.deployment
    }

    /// Stops every call under way, and fails those to come.
    pub fn cancel(&self) {
        self.cancellation.cancel();
    }

    /// Runs each step in turn. A failure cancels the pipeline, since the run is lost anyway.
    pub fn run(&self, original: &Resource) -> Result<Outcome, Box<StepFailure>> {
        let shown = hide_secret_data(original);
        let mut resource = Resource { props: shown.clone(), ..original.clone() };
        let mut steps: Vec<StepOutcome> = Vec::with_capacity(self.steps.len());
        let of_components = self.components().stages(original);
        let stages = of_components.iter().map(|stage| (&stage.steps, stage.ancestors.ok_or(&stage.component)));
        let mut is_omitted = false;
        for (stage, ancestors) in [(&self.steps, Ok(original.ancestors.len()))].into_iter().chain(stages) {
            resource.ancestors = original.ancestors.iter().take(ancestors.unwrap_or(0)).cloned().collect();
            for step in stage {
                let outcome = match ancestors {
                    Err(component) => StepOutcome::new(step, Fate::OutOfScope(component.clone())),
                    Ok(_) if is_omitted => StepOutcome::new(step, Fate::AlreadyOmitted),
                    Ok(_) => step.run(self, &mut resource).inspect_err(|_| self.cancel())?,
                };
                is_omitted |= outcome.omits;
                steps.push(outcome);
            }
        }
        resource.ancestors.clone_from(&original.ancestors);
        steps
            .iter_mut()
            .flat_map(|step| &mut step.changes)
            .for_each(|(_, change)| change.hide_if_secret_in(&resource.props));
        let props = (!resource.props.is(&shown)).then(|| restore_untouched(&original.props, &shown, &resource.props));
        let options = (!resource.options.is(&original.options)).then(|| resource.options.clone());
        Ok(Outcome { resource, props, options, steps })
    }
}

impl StepFailure {
    /// Whether this call only stopped because of another's failure, which is the one to report.
    pub fn is_cancelled(&self) -> bool {
        self.cause == Cause::Pack(Failure::Cancelled)
    }
}

/// A Kubernetes Secret's data is secret to packs and reports, whether or not it arrived marked so.
pub fn hide_secret_data(resource: &Resource) -> Value {
    let mut props = resource.props.clone();
    if resource.object_type().is_some_and(|object| (object.group, object.kind) == ("core", "Secret")) {
        let last_applied = ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];
        for keys in [&["data"][..], &["stringData"], &last_applied] {
            if let Some(value) = props.at_mut(&keys.iter().copied().collect::<Path>()) {
                value.mark(&Marks::SECRET);
            }
        }
    }
    props
}

/// Undoes [`hide_secret_data`] for the properties that no step changed.
fn restore_untouched(original: &Value, shown: &Value, edited: &Value) -> Value {
    let entries = edited.as_map().into_iter().flatten().map(|(key, value)| {
        let untouched = original.get(key).filter(|_| shown.get(key).is_some_and(|shown| shown.is(value)));
        (key.clone(), untouched.unwrap_or(value).clone())
    });
    entries.collect::<crate::model::value::Map>().into()
}
