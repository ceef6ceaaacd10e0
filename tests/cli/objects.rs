//! What counts as an object, and of which type.

use serde_json::{Value as Json, json};

use crate::support::folder;
use crate::support::stack::Run;

fn check(input: &Json) -> Run {
    let steps = "transforms: [{uses: pod-security, with: {profile: baseline}}]";
    folder(&[("inlay.yaml", steps), ("in.json", &input.to_string())]).inlay(&["check", "in.json"])
}

/// A pod that breaks the policy, with the entries of `top` beside its `spec`.
fn nosy(mut top: Json) -> Json {
    top["metadata"] = json!({"name": "nosy"});
    top["spec"] = json!({"hostPID": true});
    top
}

fn pod() -> Json {
    nosy(json!({"apiVersion": "v1", "kind": "Pod"}))
}

#[test]
fn a_pod_is_found_however_it_is_wrapped_or_spelt() {
    let inputs = [
        json!({"apiVersion": "v1", "kind": "Service", "items": [pod()]}),
        json!({"kind": "List", "items": [{"items": [{"apiVersion": "a.test/v1", "kind": "Box", "items": [pod()]}]}]}),
        json!({"apiVersion": "v1", "kind": "Pod", "items": [nosy(json!({}))]}),
        json!({"apiVersion": "v1", "kind": "PodList", "items": [nosy(json!({"kind": "Pod"}))]}),
        nosy(json!({"apiVersion": "/v1", "kind": "Pod"})),
        nosy(json!({"apiVersion": "v1", "kind": "Pod", "items": null})),
        nosy(json!({"apiVersion": "v1", "kind": "Pod", "Kind": "Service", "Items": []})),
        nosy(json!({"version": 3, "deployment": {"urn": "a"}, "apiVersion": "v1", "kind": "Pod"})),
    ];
    let steps = "transforms: [{uses: pod-security, with: {profile: baseline}}]";
    let stack = folder(&[("inlay.yaml", steps)]);
    for input in inputs {
        stack.write("in.json", input.to_string()).unwrap();
        assert_eq!(stack.inlay(&["check", "in.json"]).says("spec.hostPID").code, 1, "{input}");
    }
}

#[test]
fn a_type_that_only_the_cluster_can_complete_is_refused() {
    let other_kind = json!({"apiVersion": "v1", "kind": "ServiceList", "items": [nosy(json!({"kind": "Pod"}))]});
    assert_eq!(check(&other_kind).says("it has no `apiVersion`").code, 2);
    assert_eq!(check(&nosy(json!({"apiVersion": "/", "kind": "Pod"}))).says("names no version").code, 2);
}

#[test]
fn an_export_is_told_by_its_keys_and_judged_by_its_inputs() {
    let type_token = "kubernetes:core/v1:Service";
    let urn = format!("urn:pulumi:dev::shop::{type_token}::nosy");
    let stored = json!({"urn": urn, "type": type_token, "custom": true, "inputs": pod()});
    let export = json!({"note": " ".repeat(5000), "version": 3, "deployment": {"resources": [stored]}});
    assert_eq!(check(&export).says("spec.hostPID").code, 1);
    for (key, other) in [("resources", "Resources"), ("inputs", "Inputs")] {
        let export = serde_json::from_str(&export.to_string().replace(key, other)).unwrap();
        assert_eq!(check(&export).says("not a whole stack export").code, 2);
    }

    check(&json!({"data": {"deployment": "a", "urn": "b"}, "apiVersion": "v1", "kind": "ConfigMap"})).succeeds();
}
