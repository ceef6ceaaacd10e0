//! A whole `pulumi preview` with the real engine, against `runtime: yaml` with no steps.

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use crate::job::{self, ANNOTATION, MIRROR};
use crate::rounds::interleave;
use crate::support::stack::Stack;
use crate::table::{self, time};
use crate::usage::Usage;
use crate::{Bench, generate};

const CHILDREN: usize = 100;
const NAMES: [&str; 4] =
    ["runtime: inlay", "runtime: yaml, no steps", "inlay, patch-force alone", "inlay, if no step applies"];

const RESOURCES: &str = "resources:
  folder:
    type: pulumi:providers:kubernetes
    properties: {renderYamlToDirectory: rendered}
  apps:
    type: kubernetes:helm.sh/v4:Chart
    properties: {chart: ./chart}
    options: {providers: ['${folder}']}
";

pub fn measure(bench: &Bench) -> Result<()> {
    table::heading(format_args!("`pulumi preview` of a chart with {CHILDREN} children: time, processor time"));
    let with_steps = |steps| project(bench, &format!("runtime: inlay\n{steps}"));
    let stacks = [
        with_steps(job::STEPS)?,
        project(bench, "runtime: yaml\n")?,
        with_steps(job::LEAST_STEPS)?,
        with_steps(job::IDLE_STEPS)?,
    ];
    // These also fill inlay's caches.
    children(&stacks[2])?;
    children(&stacks[3])?;
    check_agreement(&children(&stacks[0])?, &children(&stacks[1])?)?;
    let preview = ["pulumi", "preview", "--non-interactive", "--color=never"];
    let runs = interleave(2 * bench.rounds, |contender| Ok(Usage::of(&stacks[contender], &preview)?.0))?;
    let medians: [_; 4] = runs.map(|runs| Usage::median(&runs));
    NAMES.iter().zip(medians).for_each(|(name, usage)| table::row(name, &[time(usage.elapsed), time(usage.processor)]));
    table::at_most("times the processor time", medians[0].processor / medians[1].processor, 1.12);
    Ok(())
}

fn project(bench: &Bench, runtime: &str) -> Result<Stack> {
    let stack = bench.warm_stack()?;
    stack.write("Pulumi.yaml", format!("name: bench\n{runtime}{RESOURCES}"))?;
    stack.write("chart/Chart.yaml", "apiVersion: v2\nname: apps\nversion: 1.0.0\n")?;
    stack.write("chart/templates/apps.yaml", generate::stream(generate::applications().take(CHILDREN)))?;
    Ok(stack)
}

/// The inputs of the chart's children, in order of URN.
fn children(stack: &Stack) -> Result<Vec<Json>> {
    let preview: Json = serde_json::from_str(&stack.pulumi(&["preview", "--json"])?.ok()?.stdout)?;
    let mut steps: Vec<_> = preview["steps"].as_array().context("the preview has no steps")?.iter().collect();
    steps.sort_by_key(|step| step["urn"].as_str());
    Ok(steps.iter().map(|step| step["newState"]["inputs"].clone()).filter(|it| it["kind"].is_string()).collect())
}

/// The peer has no steps, so the job is all that may differ.
fn check_agreement(ours: &[Json], plain: &[Json]) -> Result<()> {
    ensure!(ours.len() == CHILDREN && plain.len() == CHILDREN, "a preview does not have {CHILDREN} children");
    for (our, plain) in ours.iter().zip(plain) {
        let mut patched = plain.clone();
        patched["metadata"]["annotations"][ANNOTATION] = "true".into();
        let containers = patched.pointer_mut("/spec/template/spec/containers").and_then(Json::as_array_mut);
        for container in containers.into_iter().flatten() {
            container["image"] = format!("{MIRROR}/{}", container["image"].as_str().unwrap_or_default()).into();
        }
        job::check_agreement(our, &patched, "the plain preview")?;
    }
    Ok(())
}
