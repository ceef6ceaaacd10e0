//! Holding what inlay makes of admission policies against what the API server does.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use inlay::admission::{Library, Namespaces, Reviewer, Verdicts, review};
use inlay::kubernetes::objects_of;
use inlay::model::Resource;
use inlay::model::value::{Path, Secrets, Segment, Value};
use serde_json::{Value as Json, json};

use super::api::{Api, Reply, text};

/// What policies make of one object.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    /// Each validating policy that objects, and its message. That of an expression which fails is `error`.
    pub denials: BTreeSet<(String, String)>,
    /// The object as it would be stored, unless a mutation is refused or makes it invalid.
    pub stored: Option<Json>,
}

/// What both sides made of one object under one set of policies.
pub struct Comparison {
    /// The server's.
    pub theirs: Outcome,
    /// inlay's.
    pub ours: Outcome,
    /// The policies that inlay left unjudged.
    pub unjudged: BTreeSet<(String, String)>,
    /// How many policies matched it, as inlay has it.
    pub matched: usize,
    /// Whether inlay mutated it.
    pub is_mutated: bool,
}

/// The library of these `documents`, by way of a file.
pub fn library_of(documents: &[Json]) -> Result<Library> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, json!({"apiVersion": "v1", "kind": "List", "items": documents}).to_string())?;
    Ok(Library::read(&[file.path().to_owned()])?)
}

/// `object` as steps get it.
pub fn resource_of(object: &Json) -> Result<Resource> {
    objects_of(&Value::from_marked_json(object))?.pop().context("it is empty")
}

/// What the policies of `library` make of `resource`.
pub fn verdicts_on(resource: &Resource, library: &Library) -> Result<Verdicts> {
    let namespaces = &Namespaces::default();
    let reviewer = Reviewer { library, takes_workloads: false, namespaces, is_waived: &|_| false, may_go_on: &|| true };
    review(resource, &reviewer).ok().context("the review was stopped")
}

/// For each of `sets` of policies and bindings, a comparison for each of `objects`.
///
/// The server already has the objects in `context`, which inlay reads beside each set.
pub fn compare(api: &Api, sets: &[Vec<Json>], context: &[Json], objects: &[Json]) -> Result<Vec<Vec<Comparison>>> {
    let mut replies = Vec::new();
    for set in sets {
        api.set_policies(&set.iter().cloned().map(with_validations_on_one_line).collect::<Vec<_>>())?;
        replies.push(objects.iter().map(|object| api.create(object, true)).collect::<Result<Vec<_>>>()?);
    }
    // The server adds its defaults to what inlay has written, as it would in a deployment.
    api.set_policies(&[])?;
    let stored = |object: &Json| Ok::<_, anyhow::Error>(api.create(object, true)?.object.ok().map(comparable));
    let unchanged = objects.iter().map(stored).collect::<Result<Vec<_>>>()?;
    let mut all = Vec::new();
    for (set, replies) in sets.iter().zip(replies) {
        let library = library_of(&[set, context].concat())?;
        let is_mutating =
            |name: &str| set.iter().any(|it| it["kind"] == "MutatingAdmissionPolicy" && it["metadata"]["name"] == name);
        let mut comparisons = Vec::new();
        for ((object, reply), unchanged) in objects.iter().zip(replies).zip(&unchanged) {
            let verdicts = verdicts_on(&resource_of(object)?, &library)?;
            let mut ours = Outcome { denials: denials_in(&verdicts), stored: unchanged.clone() };
            if ours.denials.iter().any(|(policy, _)| is_mutating(policy)) {
                ours.stored = None;
            } else if let Some(mutated) = &verdicts.mutated {
                ours.stored = stored(&mutated.to_json(Secrets::Expose))?;
            }
            ours.denials.retain(|_| ours.stored.is_some());
            let (matched, is_mutated) = (BTreeSet::from_iter(&verdicts.matched).len(), verdicts.mutated.is_some());
            comparisons.push(Comparison {
                theirs: outcome_of(reply),
                ours,
                unjudged: verdicts.unjudged,
                matched,
                is_mutated,
            });
        }
        all.push(comparisons);
    }
    Ok(all)
}

/// `document` as the server must get it to tell of each validation that fails with an error.
///
/// Its warning quotes the expression, and it drops a warning that holds a line break. A variable means the same in one line.
fn with_validations_on_one_line(mut document: Json) -> Json {
    let mut variables = document["spec"]["variables"].as_array().cloned().unwrap_or_default();
    let Some(Json::Array(validations)) = document.pointer_mut("/spec/validations") else { return document };
    for (index, validation) in validations.iter_mut().enumerate() {
        let mut expression = text(&validation["expression"]).trim().to_owned();
        if expression.contains('\n') {
            let name = format!("validation{index}OnOneLine");
            variables.push(json!({"name": name, "expression": expression}));
            expression = format!("variables.{name}");
            if validation.get("message").is_none() {
                validation["message"] =
                    json!(format!("failed expression: {}", one_line(text(&validation["expression"]))));
            }
        }
        validation["expression"] = json!(expression);
    }
    document["spec"]["variables"] = json!(variables);
    document
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn denials_in(verdicts: &Verdicts) -> BTreeSet<(String, String)> {
    let denials = verdicts.denials.iter();
    denials
        .map(|it| (it.policy.clone(), shortened(if it.message.contains("` fails: ") { "error" } else { &it.message })))
        .collect()
}

fn outcome_of(Reply { object, warnings }: Reply) -> Outcome {
    let mut denials = BTreeSet::new();
    for warning in warnings.iter().filter_map(|it| it.strip_prefix("Validation failed for ValidatingAdmissionPolicy '"))
    {
        if let (Some((policy, _)), Some((_, message))) = (warning.split_once('\''), warning.split_once("': ")) {
            let is_error = message.contains("resulted in error") || message.starts_with("expression '");
            denials.insert((policy.to_owned(), shortened(if is_error { "error" } else { message })));
        }
    }
    Outcome { denials, stored: object.ok().map(comparable) }
}

/// A warning is one line, and the server cuts each short when there are many.
fn shortened(message: &str) -> String {
    one_line(message).chars().take(48).collect()
}

/// `stored` without what differs between any two requests, and without the items that the server adds to a Pod's lists.
fn comparable(mut stored: Json) -> Json {
    const VARYING: [&str; 7] =
        ["uid", "creationTimestamp", "managedFields", "clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort"];
    match &mut stored {
        Json::Object(entries) => {
            entries.retain(|key, _| !VARYING.contains(&key.as_str()) && !key.ends_with("controller-uid"));
            entries.values_mut().for_each(|entry| *entry = comparable(entry.take()));
            entries.retain(|_, entry| *entry != json!([]));
        }
        Json::Array(items) => {
            items.retain(|item| {
                !text(&item["name"]).starts_with("kube-api-access-") && item["tolerationSeconds"] != 300
            });
            items.iter_mut().for_each(|item| *item = comparable(item.take()));
        }
        _ => {}
    }
    stored
}

/// How verdicts fared when each field of an object was unknown in turn.
#[derive(Default)]
pub struct Hidden {
    /// One for each field and each policy that matches the object.
    pub verdicts: usize,
    /// Those that were given all the same.
    pub decided: usize,
    /// Each policy and field for which the verdict was another.
    pub wrong: Vec<String>,
}

impl Hidden {
    /// Hides each field of `object` but those that give its type.
    pub fn add(&mut self, object: &Json, library: &Library) -> Result<()> {
        let resource = resource_of(object)?;
        let known = verdicts_on(&resource, library)?;
        let mut paths = Vec::new();
        gather_paths(&resource.props, &Path::default(), &mut paths);
        for path in paths.iter().filter(|path| !["apiVersion", "kind"].contains(&path.to_string().as_str())) {
            let mut hidden = resource.clone();
            *hidden.props.at_mut(path).context("the path is there")? = Value::unknown();
            let verdicts = verdicts_on(&hidden, library)?;
            for policy in &known.matched {
                let (Some(right), verdict) = (denies(&known, policy), denies(&verdicts, policy)) else { continue };
                self.verdicts += 1;
                self.decided += usize::from(verdict.is_some());
                if verdict == Some(!right) {
                    self.wrong.push(format!("{policy} on {} with {path} hidden", resource.label()));
                }
            }
            let result =
                |verdicts: &Verdicts, original: &Resource| verdicts.mutated.clone().unwrap_or(original.props.clone());
            let is_sure = !verdicts.is_deferred && verdicts.unjudged.is_empty();
            if is_sure && !may_become(&result(&verdicts, &hidden), Some(&result(&known, &resource))) {
                self.wrong.push(format!("the mutation of {} with {path} hidden", resource.label()));
            }
        }
        Ok(())
    }
}

/// Nothing if that is undecided or unjudged.
fn denies(verdicts: &Verdicts, policy: &str) -> Option<bool> {
    let own: Vec<_> = verdicts.denials.iter().filter(|denial| denial.policy == policy).collect();
    let is_open = !own.is_empty() || verdicts.is_deferred || verdicts.unjudged.iter().any(|(name, _)| name == policy);
    if own.iter().any(|denial| denial.is_decided) { Some(true) } else { (!is_open).then_some(false) }
}

/// Whether the unknowns of `shown` can be filled in, or left out, so that it is `real`.
pub fn may_become(shown: &Value, real: Option<&Value>) -> bool {
    let Some(real) = real.filter(|_| !shown.is_unknown()) else { return shown.is_unknown() };
    match (shown.as_map().zip(real.as_map()), shown.as_list().zip(real.as_list())) {
        (Some((ours, theirs)), _) => {
            theirs.keys().all(|key| ours.contains_key(key))
                && ours.iter().all(|(key, it)| may_become(it, theirs.get(key)))
        }
        (_, Some((ours, theirs))) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| may_become(a, Some(b)))
        }
        _ => shown.to_json(Secrets::Expose) == real.to_json(Secrets::Expose),
    }
}

fn gather_paths(value: &Value, path: &Path, paths: &mut Vec<Path>) {
    let keys = value.as_map().into_iter().flatten().map(|(key, _)| Segment::Key(key.clone()));
    for (segment, member) in keys.chain((0..).map(Segment::Index)).zip(value.members()) {
        paths.push(path.join(segment.clone()));
        gather_paths(member, &path.join(segment), paths);
    }
}
