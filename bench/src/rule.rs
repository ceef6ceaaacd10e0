//! `inlay check` with a rule of one line, against conftest with the same rule in Rego.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use inlay::model::value::Value;
use inlay::model::{Deployment, ObjectType, Resource};
use inlay::pack::Cancellation;
use inlay::steps::{Capabilities, Conditions, StepSource, Steps, apply};
use serde_json::{Value as Json, json};

use crate::Bench;
use crate::manifest::describe;
use crate::rounds::{interleave, median};
use crate::table;
use crate::usage::Usage;

/// Both only warn, so that both end well.
const STEPS: &str = r#"transforms:
  - uses: require
    name: limits
    level: advisory
    match: {kind: [Deployment, StatefulSet, DaemonSet, Job]}
    each: $pod.containers[*]
    with:
      that: has(self.?resources.limits.memory)
      message: {$cel: "'no limit: ' + object.metadata.name + ' ' + self.name"}
"#;

const REGO: &str = r#"package main

warn contains message if {
	input.kind in {"Deployment", "StatefulSet", "DaemonSet", "Job"}
	some container in input.spec.template.spec.containers
	not container.resources.limits.memory
	message := sprintf("no limit: %s %s", [input.metadata.name, container.name])
}
"#;

const COMMANDS: [&[&str]; 2] =
    [&["inlay", "check", "objects.yaml"], &["conftest", "test", "--no-color", "objects.yaml"]];
const EVALUATIONS: u32 = 10_000;

pub fn measure(bench: &Bench) -> Result<()> {
    race(bench)?;
    compare_sizes(bench)
}

fn race(bench: &Bench) -> Result<()> {
    table::heading(format_args!("One rule on {}: time, processor time, peak memory", bench.manifest));
    let stack = bench.stack()?;
    stack.write("objects.yaml", &bench.manifest.text)?;
    stack.write("inlay.yaml", STEPS)?;
    stack.write("policy/limits.rego", REGO)?;
    let mut findings = [BTreeSet::new(), BTreeSet::new()];
    let runs = interleave(bench.rounds, |contender| {
        let (usage, output) = Usage::of(&stack, COMMANDS[contender])?;
        findings[contender] =
            output.lines().filter_map(|line| Some(line.split_once("no limit: ")?.1.to_owned())).collect();
        Ok(usage)
    })?;
    ensure!(findings[0] == findings[1], "inlay and conftest disagree: {findings:?}");
    let [ours, theirs] = runs.map(|runs| Usage::median(&runs));
    for (command, usage) in COMMANDS.iter().zip([ours, theirs]) {
        usage.show(&command[..2].join(" "));
    }
    println!("  both find the same {} containers", findings[0].len());
    table::at_least("times as fast", theirs.elapsed / ours.elapsed, 40.0);
    table::at_most("of the memory", ours.memory / theirs.memory, 0.25);
    Ok(())
}

/// Times one step in this process, from matching to its finding, on a small object and on a large one.
fn compare_sizes(bench: &Bench) -> Result<()> {
    table::heading("One rule on one object, by its size");
    let written =
        json!([{"uses": "require", "with": {"that": "has(object.metadata.?labels.team) && has(object.spec)"}}]);
    let source = StepSource::of_value(&Value::from_marked_json(&written), Path::new(""))?;
    let steps = Steps::load(&source, &Capabilities::ALL, Deployment::default())?;
    let (deployment, cancellation) = (steps.deployment.into(), Cancellation::default());
    let conditions = Conditions {
        deployment: &deployment,
        capabilities: &Capabilities::ALL,
        namespaces: &Default::default(),
        relations: None,
        cancellation: &cancellation,
    };
    let objects = [bench.manifest.deployment()?, bench.manifest.definition()?];
    let resources = [resource(&objects[0])?, resource(&objects[1])?];
    let times = interleave::<2, _>(bench.rounds, |size| {
        let start = Instant::now();
        for _ in 0..EVALUATIONS {
            let (outcome, _) = apply(&steps.list[0], &resources[size], conditions)?;
            ensure!(outcome.ran(), "the rule did not run");
        }
        Ok((start.elapsed() / EVALUATIONS).as_secs_f64())
    })?;
    let times = times.map(median);
    for (object, seconds) in objects.iter().zip(times) {
        table::row(&describe(object), &[format!("{:.2} µs", seconds * 1e6)]);
    }
    table::at_most("times as long on the large one", times[1] / times[0], 1.5);
    Ok(())
}

fn resource(object: &Json) -> Result<Resource> {
    let text = |key: &str| object[key].as_str().with_context(|| format!("an object has no `{key}`"));
    let type_token = ObjectType::of(text("apiVersion")?, text("kind")?).type_token();
    Ok(Resource::new(type_token, "object", Value::from_marked_json(object)))
}
