//! Admission policies give what they give on the real API server.
//!
//! Each `.yaml` beside this but `context` and `objects` is a set of policies, and is tried on every object.

use std::sync::LazyLock;

use inlay::kubernetes::{Shape, as_mutated, as_validated, objects_in};
use inlay::model::value::{Secrets, Value};
use serde_json::{Value as Json, json};

use crate::support::admission::{Hidden, compare, library_of, may_become, resource_of};
use crate::support::api::{Api, binding_of, text};
use crate::support::cluster::Cluster;
use crate::support::{folder, tools};

const SETS: [&str; 7] =
    ["matching", "expressions", "params", "json-patch", "apply-configuration", "refusals", "reinvocation"];

static CONTEXT: LazyLock<Vec<Json>> = LazyLock::new(|| documents("context"));
static OBJECTS: LazyLock<Vec<Json>> = LazyLock::new(|| documents("objects"));

fn documents(name: &str) -> Vec<Json> {
    let text = std::fs::read_to_string(tools::root().join(format!("tests/engine/admission/{name}.yaml"))).unwrap();
    objects_in(name, &text).unwrap().iter().map(|object| object.props.to_json(Secrets::Expose)).collect()
}

/// The documents of `set`, with a binding for each policy that has none.
fn bound(set: &str) -> Vec<Json> {
    let mut all = documents(set);
    let is_unbound = |it: &&Json| !all.iter().any(|binding| binding["spec"]["policyName"] == it["metadata"]["name"]);
    let policies = all.iter().filter(|document| text(&document["kind"]).ends_with("Policy"));
    let bindings: Vec<_> = policies.filter(is_unbound).map(binding_of).collect();
    all.extend(bindings);
    all
}

fn server() -> Api {
    let api = Api::start().unwrap();
    for document in CONTEXT.iter() {
        api.establish(document).unwrap().object.unwrap();
    }
    // A Pod is refused until its namespace has a service account, and a custom kind until OpenAPI has it.
    for object in OBJECTS.iter() {
        let taken = (0..200).map(|_| api.create(object, true).unwrap().object).find(|reply| {
            std::thread::sleep(std::time::Duration::from_millis(if reply.is_ok() { 0 } else { 100 }));
            reply.is_ok()
        });
        assert!(taken.is_some(), "{:?}", api.create(object, true).unwrap().object);
    }
    api
}

#[test]
fn verdicts_messages_and_mutations_are_the_servers() {
    let api = server();
    // One mutating policy at a time, since the server runs them in no set order.
    let mut sets = Vec::new();
    for name in SETS {
        let set = bound(name);
        if set[0]["kind"] == "ValidatingAdmissionPolicy" || name == "reinvocation" {
            sets.push(set);
            continue;
        }
        for policy in set.iter().filter(|document| document["kind"] == "MutatingAdmissionPolicy") {
            let bindings = set.iter().filter(|binding| binding["spec"]["policyName"] == policy["metadata"]["name"]);
            sets.push([policy].into_iter().chain(bindings).cloned().collect());
        }
    }
    let mut differences = Vec::new();
    for (set, comparisons) in sets.iter().zip(compare(&api, &sets, &CONTEXT, &OBJECTS).unwrap()) {
        for policy in set.iter().filter(|document| text(&document["kind"]).ends_with("Policy")) {
            let name = text(&policy["metadata"]["name"]);
            let has_effect = comparisons.iter().any(|it| {
                it.is_mutated
                    || it.theirs.stored.is_none()
                    || it.theirs.denials.iter().any(|(policy, _)| policy == name)
            });
            assert_eq!(has_effect, !name.starts_with("never-"), "{name}");
        }
        for (object, it) in
            OBJECTS.iter().zip(comparisons).filter(|(_, it)| it.ours != it.theirs || !it.unjudged.is_empty())
        {
            let (first, own) = (&set[0]["metadata"]["name"], &object["metadata"]["name"]);
            differences
                .push(format!("{first} on {own}: {:?}\n  ours: {:?}\ntheirs: {:?}", it.unjudged, it.ours, it.theirs));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));

    for object in OBJECTS.iter() {
        assert_has_the_servers_defaults(object, api.create(object, true).unwrap().object.unwrap());
    }
}

fn assert_has_the_servers_defaults(object: &Json, stored: Json) {
    let resource = resource_of(object).unwrap();
    let Some(shape) = resource.object_type().and_then(Shape::of_kind) else { return };
    let unseen = &|_: &str| Value::unknown();
    let ours = as_validated(&as_mutated(&resource.props, &shape, unseen), &shape, unseen);
    let mut spelt =
        stored.to_string().replace(text(&stored["metadata"]["uid"]), "00000000-0000-4000-8000-000000000000");
    if let Some((_, rest)) = spelt.split_once("kube-api-access-") {
        spelt = spelt.replace(&format!("kube-api-access-{}", &rest[..5]), "kube-api-access-xxxxx");
    }
    let mut theirs: Json = serde_json::from_str(&spelt).unwrap();
    // No policy has a reason to ask for these.
    theirs["metadata"]
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["managedFields", "generation", "finalizers"].contains(&key.as_str()));
    if theirs["kind"] == "DaemonSet" {
        theirs["metadata"].as_object_mut().unwrap().shift_remove("annotations");
    }
    let shown = ours.to_json(Secrets::Expose);
    if shown.get("status").is_some() {
        theirs["status"] = shown["status"].clone();
    }
    assert!(may_become(&ours, Some(&Value::from_marked_json(&theirs))), "  ours: {shown}\ntheirs: {theirs}");
}

#[test]
fn no_verdict_is_wrong_for_an_unknown_and_most_are_still_given() {
    let mut hidden = Hidden::default();
    for set in SETS {
        let library = library_of(&[bound(set), CONTEXT.clone()].concat()).unwrap();
        for object in OBJECTS.iter() {
            hidden.add(object, &library).unwrap();
        }
    }
    assert_eq!(hidden.wrong, [""; 0]);
    assert!(hidden.decided * 100 >= hidden.verdicts * 75, "{} of {}", hidden.decided, hidden.verdicts);
}

#[test]
fn the_example_is_passed_by_pulumi_alone_and_blocked_by_inlay() {
    let cluster = Cluster::start().unwrap();
    let stack = folder(&[]).with_example("admission").with_cluster(&cluster);
    assert!(cluster.kubectl(&["create", "-f", "-"], &stack.read("policies/replicas.yaml")).unwrap().status.success());
    let denial = "a Deployment in production needs 2 replicas, and web has 1";
    for preview in [stack.preview(), stack.inlay(&["preview"])] {
        preview.fails().says(denial).says("breaks `two-replicas`").says("0 unjudged");
    }

    // What `kubectl get` writes does as well as the files.
    let kinds = "validatingadmissionpolicies,validatingadmissionpolicybindings";
    stack.write("policies/replicas.yaml", cluster.kubectl(&["get", kinds, "-oyaml"], "").unwrap().stdout).unwrap();
    stack.inlay(&["preview"]).fails().says(denial);

    stack.edit("Pulumi.yaml", "runtime: inlay", "runtime: yaml");
    stack.preview().succeeds();
    stack.up().fails().says(denial);
    assert_eq!(cluster.get("namespace", "", "shop").unwrap()["metadata"]["labels"]["stage"], json!("production"));
}
