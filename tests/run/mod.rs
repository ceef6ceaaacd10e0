//! Real packs, through a run. The `puppet` pack does whatever a test's script says.

mod each;
mod expression_properties;
mod expressions;
mod guarantees;
mod helm_release;
mod host_costs;
mod limits;
mod merging;
mod oracles;
mod pod_security;
mod properties;
mod sandbox;
mod settings_schemas;
mod steps;

use std::path::Path;
use std::sync::Arc;

use inlay::model::value::{Marks, Secrets, Value};
use inlay::model::{Deployment, Resource};
use inlay::report::{Failure as RunFailure, Line, Reporter};
use inlay::run::{Profile, Run};
use inlay::steps::{Capabilities, Cause, Outcome, StepFailure, StepSource, Steps};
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

/// Gives this process the cache that the tests' own `inlay` commands use.
fn use_pack_cache() {
    inlay::cache::keep_in(support::tools::root().join("target/pack-cache"));
}

/// A run in which every effect can be carried out.
struct Loaded(Run);

impl Loaded {
    fn new(steps: Steps) -> Self {
        Self(Run::new(steps, Profile::DRY_RUN, None, Reporter::default().with_report()))
    }

    fn run(&self, resource: &Resource) -> Result<Outcome, Arc<StepFailure>> {
        match self.0.admit(resource.clone()) {
            Ok(decision) => Ok(decision.outcome),
            Err(RunFailure::Step(failure, _)) => Err(failure),
            Err(other) => panic!("{other}"),
        }
    }
}

fn load_value(steps: Value, preview: bool) -> Loaded {
    use_pack_cache();
    let deployment = Deployment { project: "test".into(), stack: "test".into(), preview, ..Deployment::default() };
    let steps = StepSource::of_value(&steps, Path::new(""))
        .and_then(|source| Steps::load(&source, &Capabilities::ALL, deployment));
    Loaded::new(steps.unwrap_or_else(|error| panic!("{error}")))
}

fn load(steps: &[Json], preview: bool) -> Loaded {
    load_value(Value::from_marked_json(&json!(steps)), preview)
}

/// Runs one step in a preview.
fn run(step: Json, props: Json) -> Result<Outcome, Arc<StepFailure>> {
    load(&[step], true).run(&resource(props))
}

fn props(outcome: &Outcome) -> Json {
    outcome.resource.props.to_json(Secrets::Mark)
}

#[track_caller]
fn failure(result: Result<Outcome, Arc<StepFailure>>) -> inlay::pack::Failure {
    match result.map(|outcome| props(&outcome)).unwrap_err().cause.clone() {
        Cause::Pack(failure) => failure,
        other => panic!("{other:?}"),
    }
}

/// Everything that could be shown about a run.
fn shown(loaded: &Loaded, resource: &Resource) -> String {
    let held = match loaded.run(resource) {
        Err(failure) => format!("{failure:?}"),
        Ok(outcome) => {
            let steps = outcome.steps.iter().map(|it| (&it.changes, &it.remarks, &it.findings, &it.notes, &it.logs));
            format!("{:?} {:?}", outcome.resource, steps.collect::<Vec<_>>())
        }
    };
    let summary = loaded.0.finish_once().unwrap();
    let lines: Vec<_> = summary.events.iter().map(|event| Line::of(event).text).collect();
    format!("{held} {lines:?} {}", summary.report.unwrap().to_json())
}
