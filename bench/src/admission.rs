//! Whether a library of admission policies gives in inlay what it gives on the API server, and how fast.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use inlay::model::value::Secrets;
use inlay::yaml::stream;
use serde_json::{Value as Json, json};

use crate::rounds::{interleave, median};
use crate::support::admission::{Comparison, Hidden, compare, library_of, resource_of, verdicts_on};
use crate::support::api::{Api, binding_of, in_served_version, text};
use crate::support::stack::Stack;
use crate::table::{self, time};
use crate::usage::Usage;

/// The server drops warnings beyond 4,096 characters, so it gets only this many validating policies at once.
const POLICIES_PER_SET: usize = 6;
/// Each field is hidden in this many objects, spread over all.
const OBJECTS_TO_HIDE_IN: usize = 100;

pub fn measure(inlay: &Path, policies: &[PathBuf], objects: &[PathBuf], rounds: usize) -> Result<()> {
    let (api, documents) = (Api::start()?, documents_in(policies)?);
    let mut context = establish_definitions(&api, &documents)?;
    let objects = admissible(&api, documents_in(objects)?, &mut context)?;
    let mut pairs = Vec::new();
    for policy in documents.iter().filter_map(as_native_policy) {
        let is_new = |pair: &Vec<Json>| pair[0]["metadata"] != policy["metadata"] || pair[0]["kind"] != policy["kind"];
        if pairs.iter().all(is_new) && api.create(&policy, true)?.object.is_ok() {
            pairs.push(bound(&api, policy, &documents, &mut context)?);
        }
    }
    let (mutating, validating): (Vec<_>, Vec<_>) =
        pairs.into_iter().partition(|it| it[0]["kind"] == "MutatingAdmissionPolicy");
    let (counts, count) = ([validating.len(), mutating.len()], objects.len());
    table::heading(format_args!(
        "The server takes {} validating and {} mutating policies, and {count} objects",
        counts[0], counts[1]
    ));

    let sets: Vec<_> = validating.chunks(POLICIES_PER_SET).map(<[_]>::concat).collect();
    let wrong = report("validating", &sets, &objects, compare(&api, &sets, &context, &objects)?);
    report("mutating", &mutating, &objects, compare(&api, &mutating, &context, &objects)?);
    if !validating.is_empty() {
        let all = [validating.concat(), context].concat();
        hide_fields(&all, &objects)?;
        api.set_policies(&validating.concat())?;
        // A turn of inlay's is over in milliseconds, so a few of them would tell more of the machine's other load.
        let rounds = 3 * rounds;
        race_judging(&api, &all, &objects, rounds)?;
        // For a while the server checks the types in its new policies, on the cores that loading would use.
        drop(api);
        race_loading(inlay, &all, rounds)?;
    }
    ensure!(wrong == 0, "{wrong} verdicts differ");
    Ok(())
}

/// Each document that has a kind. A file that is no YAML is passed over.
fn documents_in(paths: &[PathBuf]) -> Result<Vec<Json>> {
    let mut documents = Vec::new();
    for entry in paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name()) {
        let file = entry?.into_path();
        if file.extension().is_some_and(|ending| ending == "yaml" || ending == "yml" || ending == "json") {
            let content = std::fs::read_to_string(&file)?;
            let parsed =
                stream::split("", &content).into_iter().filter_map(|chunk| chunk.parse().ok()?.value().cloned());
            documents.extend(parsed.map(|it| it.to_json(Secrets::Expose)).filter(|it| it["kind"].is_string()));
        }
    }
    Ok(documents)
}

/// Kyverno's newer kinds are Kubernetes' own under another name, with some keys more.
fn as_native_policy(document: &Json) -> Option<Json> {
    let sort = text(&document["kind"]).strip_suffix("Policy")?.trim_end_matches("Admission");
    let own_keys: &[&str] = match sort {
        "Validating" => &["validations", "auditAnnotations"],
        "Mutating" => &["mutations", "reinvocationPolicy"],
        _ => return None,
    };
    let mut spec = document["spec"].as_object()?.clone();
    let shared_keys = ["failurePolicy", "matchConditions", "matchConstraints", "paramKind", "variables"];
    spec.retain(|key, _| shared_keys.iter().chain(own_keys).any(|known| known == key));
    if sort == "Mutating" {
        spec.entry("reinvocationPolicy").or_insert(json!("Never"));
    }
    let metadata = json!({"name": document["metadata"]["name"]});
    Some(in_served_version(json!({"kind": format!("{sort}AdmissionPolicy"), "metadata": metadata, "spec": spec})))
}

fn establish_definitions(api: &Api, documents: &[Json]) -> Result<Vec<Json>> {
    let mut established = Vec::new();
    for definition in documents.iter().filter(|document| document["kind"] == "CustomResourceDefinition") {
        established.extend(api.establish(definition)?.object.is_ok().then(|| definition.clone()));
    }
    Ok(established)
}

/// Those of `objects` that the server takes without any policy, each in a namespace if it needs one.
fn admissible(api: &Api, mut objects: Vec<Json>, context: &mut Vec<Json>) -> Result<Vec<Json>> {
    let stated = objects.iter().filter_map(|object| object["metadata"]["namespace"].as_str());
    for name in stated.chain(["default"]).collect::<BTreeSet<_>>() {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        api.create(&namespace, false)?;
        context.push(namespace);
    }
    objects.retain(|object| object["kind"] != "CustomResourceDefinition" && object["metadata"]["name"].is_string());
    let mut taken = Vec::new();
    for object in objects {
        if let Ok(stored) = api.create(&object, true)?.object {
            let object = in_namespace_of(&stored, object);
            if !taken.contains(&object) {
                taken.push(object);
            }
        }
    }
    Ok(taken)
}

/// `policy` and a binding for it, to the first of `documents` that can be its params.
fn bound(api: &Api, policy: Json, documents: &[Json], context: &mut Vec<Json>) -> Result<Vec<Json>> {
    let mut binding = binding_of(&policy);
    if let Some(params) = documents.iter().find(|document| document["kind"] == policy["spec"]["paramKind"]["kind"]) {
        let params = created_once(api, params, context)?;
        binding["spec"]["paramRef"] = json!({"name": params["metadata"]["name"], "parameterNotFoundAction": "Deny"});
        if let Some(namespace) = params["metadata"].get("namespace") {
            binding["spec"]["paramRef"]["namespace"] = namespace.clone();
        }
    }
    Ok(vec![policy, binding])
}

/// Adds `object` to the server and to the `context`, and returns it with the namespace in which the server has put it.
fn created_once(api: &Api, object: &Json, context: &mut Vec<Json>) -> Result<Json> {
    let is_same =
        |known: &&Json| known["kind"] == object["kind"] && known["metadata"]["name"] == object["metadata"]["name"];
    if let Some(known) = context.iter().find(is_same) {
        return Ok(known.clone());
    }
    let stored = api.create(object, false)?.object.map_err(anyhow::Error::msg)?;
    let object = in_namespace_of(&stored, object.clone());
    context.push(object.clone());
    Ok(object)
}

/// `object`, with the namespace that the server has given its `stored` form, if it has one.
fn in_namespace_of(stored: &Json, mut object: Json) -> Json {
    if let Some(namespace) = stored["metadata"].get("namespace") {
        object["metadata"]["namespace"] = namespace.clone();
    }
    object
}

/// Prints how many results are equal. There is one for each policy and each object that either side takes it to match.
fn report(sort: &str, sets: &[Vec<Json>], objects: &[Json], comparisons: Vec<Vec<Comparison>>) -> usize {
    let (mut results, mut unjudged, mut wrong) = (0, 0, 0);
    for (set, comparisons) in sets.iter().zip(comparisons) {
        for (object, Comparison { theirs, ours, unjudged: open, matched, .. }) in objects.iter().zip(comparisons) {
            let mut differing: BTreeSet<_> =
                theirs.denials.symmetric_difference(&ours.denials).map(|it| it.0.as_str()).collect();
            differing.extend((theirs.stored != ours.stored).then(|| text(&set[0]["metadata"]["name"])));
            results += matched.max(differing.len());
            let open: BTreeSet<_> = open.iter().map(|(policy, _)| policy.as_str()).collect();
            unjudged += open.len();
            for policy in differing.difference(&open) {
                wrong += 1;
                println!("      differs: {policy} on {} {}", text(&object["kind"]), object["metadata"]["name"]);
                for (side, outcome) in [("server", &theirs), ("inlay", &ours)] {
                    let messages: Vec<_> =
                        outcome.denials.iter().filter(|it| it.0 == *policy).map(|it| &it.1).collect();
                    let stored = outcome.stored.as_ref().filter(|_| theirs.stored != ours.stored);
                    println!("        {side}: {messages:?} {}", stored.map(Json::to_string).unwrap_or_default());
                }
            }
        }
    }
    if results > 0 {
        let equal = results - unjudged - wrong;
        println!("  {sort}: {results} results, {equal} equal, {unjudged} unjudged, {wrong} different");
        table::at_least(
            "percent are equal",
            100.0 * equal as f64 / results as f64,
            if sort == "mutating" { 98.0 } else { 100.0 },
        );
    }
    wrong
}

fn hide_fields(documents: &[Json], objects: &[Json]) -> Result<()> {
    let (library, mut hidden) = (library_of(documents)?, Hidden::default());
    for object in objects.iter().step_by(objects.len().div_ceil(OBJECTS_TO_HIDE_IN)) {
        hidden.add(object, &library)?;
    }
    println!("  with each field hidden in turn: {} verdicts, {} wrong", hidden.verdicts, hidden.wrong.len());
    table::at_least("percent are still decided", 100.0 * hidden.decided as f64 / hidden.verdicts as f64, 75.0);
    ensure!(hidden.wrong.is_empty(), "these are wrong: {:#?}", hidden.wrong);
    Ok(())
}

fn race_loading(inlay: &Path, documents: &[Json], rounds: usize) -> Result<()> {
    table::heading("Loading all the validating policies");
    let stack = Stack::new(inlay)?;
    stack.write("policies.json", json!({"apiVersion": "v1", "kind": "List", "items": documents}).to_string())?;
    stack.write("inlay.yaml", "transforms: [{uses: admission, level: advisory, with: {policies: [policies.json]}}]")?;
    stack.write("small.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: small}}")?;
    stack.write("kustomization.yaml", "resources: [small.yaml]")?;
    let commands: [&[&str]; 2] = [&["inlay", "check", "small.yaml"], &["kustomize", "build"]];
    let [load, kustomize] = interleave(rounds, |it| Ok(Usage::of(&stack, commands[it])?.0.elapsed))?.map(median);
    table::row("inlay check", &[time(load)]);
    table::row("kustomize build", &[time(kustomize)]);
    table::at_most("builds of one small object", load / kustomize, 3.0);
    Ok(())
}

fn race_judging(api: &Api, documents: &[Json], objects: &[Json], rounds: usize) -> Result<()> {
    table::heading("Judging one object by all the validating policies");
    let (library, resources) = (library_of(documents)?, objects.iter().map(resource_of).collect::<Result<Vec<_>>>()?);
    let [ours, theirs] = interleave(rounds, |contender| {
        let start = Instant::now();
        for (object, resource) in objects.iter().zip(&resources) {
            if contender == 0 { _ = verdicts_on(resource, &library)? } else { _ = api.create(object, true)? }
        }
        Ok(start.elapsed().as_secs_f64() / objects.len() as f64)
    })?
    .map(median);
    table::row("inlay", &[time(ours)]);
    table::row("a dry run", &[time(theirs)]);
    table::at_least("times as fast", theirs / ours, 100.0);
    Ok(())
}
