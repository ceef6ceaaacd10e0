//! Real packs, through the pipeline. The `puppet` pack does whatever a test's script says.

mod guarantees;
mod helm_release;
mod host_costs;
mod limits;
mod oracles;
mod pod_security;
mod properties;
mod sandbox;
mod settings_schemas;
mod steps;

use std::path::Path;

use inlay::model::value::{Marks, Secrets, Value};
use inlay::model::{Deployment, Resource};
use inlay::steps::{Cause, Level, Outcome, Pipeline, StepFailure, StepSource, WayIn};
use serde_json::{Value as Json, json};

use crate::support;

const DEPLOYMENT: &str = "kubernetes:apps/v1:Deployment";

fn unknown() -> Json {
    json!({"fn::unknown": null})
}

fn secret(value: impl Into<Json>) -> Json {
    json!({"fn::secret": value.into()})
}

fn depending_on(urn: &str) -> Marks {
    Marks { secret: false, dependencies: [urn.into()].into() }
}

fn resource(props: Json) -> Resource {
    Resource::new(DEPLOYMENT, "web", Value::from_marked_json(&props))
}

/// A step in which the puppet follows `script`, with the keys of `more` added.
fn puppet(script: Json, more: Json) -> Json {
    let mut step = json!({"uses": support::pack("puppet"), "name": "puppet", "with": {}});
    step.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    step["with"]["script"] = script.to_string().into();
    step
}

fn load_value(steps: Value, preview: bool) -> Pipeline {
    let way_in = WayIn { default_level: Level::Remediate, options: Ok(()), omit: Ok(()), secrecy: Ok(()) };
    let deployment = Deployment { project: "test".into(), stack: "test".into(), preview };
    Pipeline::load(&StepSource::of_value(steps, Path::new("")), way_in, deployment).unwrap_or_else(|it| panic!("{it}"))
}

fn load(steps: &[Json], preview: bool) -> Pipeline {
    load_value(Value::from_marked_json(&json!(steps)), preview)
}

/// Runs one step in a preview.
fn run(step: Json, props: Json) -> Result<Outcome, Box<StepFailure>> {
    load(&[step], true).run(&resource(props))
}

fn props(outcome: &Outcome) -> Json {
    outcome.resource.props.to_json(Secrets::Mark)
}

#[track_caller]
fn failure(result: Result<Outcome, Box<StepFailure>>) -> inlay::pack::Failure {
    match result.map(|outcome| props(&outcome)).unwrap_err().cause {
        Cause::Pack(failure) => failure,
        other => panic!("{other:?}"),
    }
}

/// Everything that could be shown about a run.
fn shown(pipeline: &Pipeline, resource: &Resource) -> String {
    match pipeline.run(resource) {
        Err(failure) => format!("{failure} {failure:?}"),
        Ok(outcome) => {
            let mut reporter = inlay::steps::Reporter::default();
            reporter.expect(pipeline.steps());
            let lines = reporter.record(&outcome, None);
            let steps = outcome.steps.iter().map(|it| (&it.changes, &it.remarks, &it.findings, &it.notes, &it.logs));
            format!("{lines:?} {:?} {:?} {:?}", reporter.summary(), outcome.resource, steps.collect::<Vec<_>>())
        }
    }
}
