//! A policy pack from its start to its first answer, against CrossGuard for Python.

use std::time::Instant;

use anyhow::{Context, Result};
use inlay::front::pulumi::wire::properties;
use inlay::front::pulumi::wire::proto::{
    AnalyzeRequest, AnalyzerInfo, AnalyzerProviderResource, AnalyzerStackConfigureRequest, ConfigureAnalyzerRequest,
    Empty, PolicyConfig, RemediateResponse,
};
use inlay::model::value::{Secrets, Value};
use serde_json::Value as Json;

use crate::engine::{Engine, type_of};
use crate::rounds::{interleave, median};
use crate::support::engine_role::{PROJECT, STACK, Started, start_policy, urn};
use crate::support::stack::Stack;
use crate::support::tools::root;
use crate::table::{self, size, time};
use crate::{Bench, job};

const NAMES: [&str; 2] = ["inlay", "CrossGuard for Python"];

/// One life of a policy pack.
struct Life {
    seconds: f64,
    peak_memory: f64,
    own_memory: f64,
    remediated: Json,
}

pub fn measure(bench: &Bench) -> Result<()> {
    table::heading(
        "A policy pack, from its start to its first remediation, with warm caches: time, peak memory, own memory",
    );
    let (engine, stack, object) = (Engine::start()?, bench.warm_stack()?, bench.manifest.deployment()?);
    stack.write("PulumiPolicy.yaml", format!("name: bench\nruntime: inlay\n{}", job::STEPS))?;
    let live = |contender: usize| [of_inlay, of_python][contender](&engine, &stack, &object);
    // This also fills Python's cache.
    job::check_agreement(&live(0)?.remediated, &live(1)?.remediated, NAMES[1])?;
    let figures: [fn(&Life) -> f64; 3] = [|life| life.seconds, |life| life.peak_memory, |life| life.own_memory];
    let medians = interleave(3 * bench.rounds, live)?.map(|lives| figures.map(|it| median(lives.iter().map(it))));
    for (name, [seconds, peak, own]) in NAMES.iter().zip(medians) {
        table::row(name, &[time(seconds), size(peak), size(own)]);
    }
    let [ours, theirs] = medians;
    table::at_least("times as fast", theirs[0] / ours[0], 40.0);
    table::at_most("of the peak memory", ours[1] / theirs[1], 0.5);
    Ok(())
}

fn of_inlay(engine: &Engine, stack: &Stack, object: &Json) -> Result<Life> {
    let start = Instant::now();
    let (process, address) = engine.role.start_inlay(stack, "language")?;
    let (address, _alive) = engine.client.block_on(start_policy(&address, stack))?;
    ask(engine, &process, &address, object, start)
}

/// Started directly. Under Pulumi, Python's language host would start first.
fn of_python(engine: &Engine, stack: &Stack, object: &Json) -> Result<Life> {
    let start = Instant::now();
    let mut python = job::python(stack);
    python.args(["-m", "pulumi.policy", &engine.role.address]).arg(root().join("bench/peers/policy.py"));
    let (process, address) = Started::serving(&mut python)?;
    ask(engine, &process, &address, object, start)
}

/// Makes the engine's calls, in its order, up to the first about a resource.
fn ask(engine: &Engine, process: &Started, address: &str, object: &Json, start: Instant) -> Result<Life> {
    let channel = engine.connect(address)?;
    let stack = AnalyzerStackConfigureRequest {
        stack: STACK.to_owned(),
        project: PROJECT.to_owned(),
        dry_run: true,
        ..Default::default()
    };
    engine.call::<Empty>(&channel, "/pulumirpc.Analyzer/ConfigureStack", stack)?;
    let info: AnalyzerInfo = engine.call(&channel, "/pulumirpc.Analyzer/GetAnalyzerInfo", Empty {})?;
    let configs = info.policies.into_iter().map(|policy| {
        (policy.name, PolicyConfig { enforcement_level: policy.enforcement_level, ..PolicyConfig::default() })
    });
    let configure = ConfigureAnalyzerRequest { policy_config: configs.collect() };
    engine.call::<Empty>(&channel, "/pulumirpc.Analyzer/Configure", configure)?;
    let request = AnalyzeRequest {
        r#type: type_of(object),
        urn: urn(&type_of(object), "object"),
        name: "object".to_owned(),
        properties: properties::encode(&Value::from_marked_json(object)),
        options: None,
        provider: Some(AnalyzerProviderResource::default()),
    };
    let answer: RemediateResponse = engine.call(&channel, "/pulumirpc.Analyzer/Remediate", request)?;
    let seconds = start.elapsed().as_secs_f64();
    let last = answer.remediations.last().context("the policy changed nothing")?;
    let remediated = properties::decode(&last.properties)?.to_json(Secrets::Expose);
    Ok(Life {
        seconds,
        peak_memory: process.peak_memory()? as f64,
        own_memory: process.own_memory()? as f64,
        remediated,
    })
}
