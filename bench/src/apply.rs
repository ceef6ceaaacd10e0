//! `inlay apply` against `kustomize build`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use crate::job::{self, ANNOTATION, MIRROR};
use crate::manifest::Manifest;
use crate::rounds::interleave;
use crate::support::stack::Stack;
use crate::table::{self, time};
use crate::usage::Usage;
use crate::{Bench, generate};

const OURS: &[&str] = &["inlay", "apply", "objects.yaml"];
const THEIRS: &[&str] = &["kustomize", "build", "."];
const WITH_LEAST_STEPS: &[&str] = &["inlay", "apply", "--config=least.yaml", "objects.yaml"];
/// The two that do the job, and then what is left with the least job, without any, and without any work at all.
const CONTENDERS: [(&str, &[&str]); 5] = [
    ("inlay apply", OURS),
    ("kustomize build", THEIRS),
    ("inlay, patch-force alone", WITH_LEAST_STEPS),
    ("inlay, if no step applies", &["inlay", "apply", "--config=idle.yaml", "objects.yaml"]),
    ("inlay --version", &["inlay", "--version"]),
];
const COPIES: usize = 10;
/// They come to about 10 KB.
const SMALL_OBJECTS: usize = 8;

pub fn measure(bench: &Bench) -> Result<()> {
    let stack = project(bench, &bench.manifest)?;
    let [ours, theirs] = race(&stack, &bench.manifest, bench.rounds)?;
    table::at_least("times as fast", theirs.elapsed / ours.elapsed, 40.0);
    Ok(())
}

pub fn measure_small(bench: &Bench) -> Result<()> {
    let manifest = Manifest::new("a small manifest", generate::stream(generate::applications().take(SMALL_OBJECTS)))?;
    let stack = project(bench, &manifest)?;
    let [ours, theirs] = race(&stack, &manifest, 3 * bench.rounds)?;
    table::at_most("of kustomize's time", ours.elapsed / theirs.elapsed, 0.4);
    let runs = interleave(bench.rounds, |contender| {
        let command = [OURS, WITH_LEAST_STEPS, THEIRS][contender];
        if command[0] == "inlay" {
            Bench::forget_compiled(&stack)?;
        }
        Ok(Usage::of(&stack, command)?.0)
    })?;
    let [cold, smallest, theirs] = runs.map(|runs| Usage::median(&runs));
    cold.show("with an empty cache");
    smallest.show("the same, patch-force alone");
    theirs.show("kustomize build");
    table::at_most("times kustomize's time", cold.elapsed / theirs.elapsed, 4.0);
    Ok(())
}

pub fn measure_at_scale(bench: &Bench) -> Result<()> {
    let repeated = bench.manifest.repeated(COPIES)?;
    let stacks = [project(bench, &bench.manifest)?, project(bench, &repeated)?];
    // kustomize takes about half a minute for each.
    let [ours, theirs] = race(&stacks[1], &repeated, bench.rounds.min(3))?;
    table::at_most("of the memory", ours.memory / theirs.memory, 0.25);
    let by_size = interleave(bench.rounds, |size| Ok(Usage::of(&stacks[size], OURS)?.0))?;
    let [once, tenfold] = by_size.map(|runs| Usage::median(&runs).elapsed);
    // A tenth is left for noise.
    table::at_most("times inlay's time for one copy", tenfold / once, (COPIES + 1) as f64);
    Ok(())
}

pub fn measure_everywhere(bench: &Bench) -> Result<()> {
    table::heading(format_args!("Patching {} with and without `everywhere`: processor time", bench.manifest));
    let stacks = [project(bench, &bench.manifest)?, project(bench, &bench.manifest)?];
    stacks[1].write("inlay.yaml", job::STEPS.replace("mirror:", "everywhere: true, mirror:"))?;
    let runs = interleave(bench.rounds, |contender| Ok(Usage::of(&stacks[contender], OURS)?.0))?;
    let [without, with] = runs.map(|runs| Usage::median(&runs).processor);
    table::row("without", &[time(without)]);
    table::row("with", &[time(with)]);
    table::at_most("times as long", with / without, 1.5);
    Ok(())
}

/// A folder in which both commands do the job, with inlay's cache warm.
fn project(bench: &Bench, manifest: &Manifest) -> Result<Stack> {
    let stack = bench.warm_stack()?;
    stack.write("objects.yaml", &manifest.text)?;
    stack.write("inlay.yaml", job::STEPS)?;
    stack.write("least.yaml", job::LEAST_STEPS)?;
    stack.write("idle.yaml", job::IDLE_STEPS)?;
    stack.write("kustomization.yaml", kustomization(manifest).to_string())?;
    let images = json!({"images": [{"path": "spec/image"}, {"path": "spec/thanos/image"}]});
    stack.write("more-images.yaml", images.to_string())?;
    Ok(stack)
}

fn race(stack: &Stack, manifest: &Manifest, rounds: usize) -> Result<[Usage; 2]> {
    table::heading(format_args!("Patching {manifest}: time, processor time, peak memory"));
    let mut outputs = CONTENDERS.map(|_| String::new());
    let runs: [_; CONTENDERS.len()] = interleave(rounds, |contender| {
        let usage;
        (usage, outputs[contender]) = Usage::of(stack, CONTENDERS[contender].1)?;
        Ok(usage)
    })?;
    let [ours, theirs, ..] = outputs;
    let (ours, theirs) = (by_identity(ours)?, by_identity(theirs)?);
    ensure!(ours.len() == manifest.objects.len() && theirs.len() == ours.len(), "an object was lost");
    for (identity, object) in &ours {
        let other = theirs.get(identity).with_context(|| format!("kustomize lost {identity}"))?;
        job::check_agreement(object, other, "kustomize")?;
    }
    let medians = runs.map(|runs| Usage::median(&runs));
    for ((name, _), usage) in CONTENDERS.iter().zip(medians) {
        usage.show(name);
    }
    Ok([medians[0], medians[1]])
}

/// kustomize puts objects in an order of its own.
fn by_identity(output: String) -> Result<BTreeMap<String, Json>> {
    let identity = |it: &Json| format!("{} {} {}", it["kind"], it["metadata"]["namespace"], it["metadata"]["name"]);
    Ok(Manifest::new("the output", output)?.objects.into_iter().map(|object| (identity(&object), object)).collect())
}

/// The job for kustomize, which has no wildcard for images and so is told each one.
fn kustomization(manifest: &Manifest) -> Json {
    // `commonAnnotations` would reach pod templates too.
    let annotate = json!({
        "apiVersion": "builtin", "kind": "AnnotationsTransformer", "metadata": {"name": "force"},
        "annotations": {ANNOTATION: "true"}, "fieldSpecs": [{"path": "metadata/annotations", "create": true}],
    });
    let mut names = Vec::new();
    manifest.objects.iter().for_each(|object| gather_image_names(object, &mut names));
    names.sort_unstable();
    names.dedup();
    let images: Json = names.iter().map(|name| json!({"name": name, "newName": mirrored(name)})).collect();
    json!({
        "resources": ["objects.yaml"], "transformers": [annotate.to_string()],
        "images": images, "configurations": ["more-images.yaml"],
    })
}

fn gather_image_names<'a>(value: &'a Json, names: &mut Vec<&'a str>) {
    if let Some(image) = value.get("image").and_then(Json::as_str) {
        let tagged = image.split('@').next().unwrap_or(image);
        names.push(tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(tagged, |(name, _)| name));
    }
    let members =
        value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|it| it.values()));
    members.for_each(|member| gather_image_names(member, names));
}

fn mirrored(name: &str) -> String {
    match name.split_once('/') {
        None => format!("{MIRROR}/docker.io/library/{name}"),
        Some((first, _)) if first.contains(['.', ':']) => format!("{MIRROR}/{name}"),
        Some(_) => format!("{MIRROR}/docker.io/{name}"),
    }
}
