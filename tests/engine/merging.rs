//! Merge keys and merges, against Kubernetes' own.

use serde_json::{Value as Json, json};

use crate::support::cluster::Cluster;
use crate::support::open_api::tables;
use crate::support::{folder, tools};

#[test]
fn the_tables_of_fields_and_merge_keys_are_the_api_servers() {
    // Other tests add custom kinds to the shared cluster.
    for (file, current) in tables(&Cluster::start().unwrap()).unwrap() {
        let kept = std::fs::read_to_string(tools::root().join(file)).unwrap();
        assert!(kept == current, "{file} is out of date: run `cargo xtask kubernetes-tables`");
    }
}

/// `object` after `set` with `setting` for each top-level key of `patch`.
fn edited(object: &Json, setting: &str, patch: &Json) -> Json {
    let steps = json!({"transforms": [{"uses": "set", "with": {setting: patch}}]});
    let stack = folder(&[("inlay.yaml", &steps.to_string()), ("in.json", &object.to_string())]);
    serde_json::from_str(&stack.inlay(&["apply", "in.json"]).succeeds().stdout).unwrap()
}

fn patched_by_kubectl(object: &Json, patch: &Json) -> Json {
    let stack = folder(&[("in.json", &object.to_string()), ("no-cluster", "")]);
    let mut kubectl = stack.command("kubectl");
    kubectl.args(["patch", "--local", "--kubeconfig=no-cluster", "--filename=in.json", "--output=json"]);
    serde_json::from_str(&stack.run(kubectl.arg(format!("--patch={patch}"))).unwrap().succeeds().stdout).unwrap()
}

/// kubectl puts new items first, and inlay last. The items of a command line stay in order.
fn sorted(mut value: Json) -> Json {
    value.sort_all_objects();
    match value {
        Json::Array(items) => {
            let mut items: Vec<_> = items.into_iter().map(sorted).collect();
            items.sort_by_key(Json::to_string);
            items.into()
        }
        Json::Object(entries) => {
            let entry = |(key, value): (String, Json)| if key == "args" { (key, value) } else { (key, sorted(value)) };
            entries.into_iter().map(entry).collect()
        }
        other => other,
    }
}

/// Every list has an item that other variants have too, with other values, and one of its own.
fn variant(number: u32) -> [Json; 2] {
    let (own, port) = (format!("own{number}"), 8000 + number);
    let metadata = json!({
        "name": "web",
        "labels": {"shared": own, &own: "yes"},
        "finalizers": ["a.test/shared", format!("a.test/{own}")],
        "ownerReferences": [{"uid": "shared", "name": own}, {"uid": own, "name": "same"}],
    });
    let container = json!({
        "name": "web",
        "image": own,
        "args": ["--mode", own],
        "env": [{"name": "SHARED", "value": own}, {"name": own, "value": "1"}],
        "ports": [{"containerPort": 80, "name": own}, {"containerPort": port, "name": "same"}],
        "volumeMounts": [{"mountPath": "/shared", "name": own}, {"mountPath": format!("/{own}"), "name": "same"}],
        "resources": {"limits": {"cpu": own, &own: "1"}},
    });
    let pod = json!({
        "containers": [container, {"name": own}],
        "initContainers": [{"name": own}],
        "imagePullSecrets": [{"name": "shared"}, {"name": own}],
        "hostAliases": [{"ip": "10.0.0.9", "hostnames": [own]}, {"ip": format!("10.0.0.{number}")}],
        "volumes": [{"name": "shared", "configMap": {"name": own}}, {"name": own, "emptyDir": {}}],
        "topologySpreadConstraints": [{"topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule", "maxSkew": number}],
    });
    let job = json!({"jobTemplate": {"spec": {"template": {"metadata": metadata, "spec": pod}}}});
    let service = json!({"ports": [{"port": 80, "name": own}, {"port": port, "name": "same"}]});
    [
        json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "spec": job}),
        json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": service}),
    ]
}

#[test]
fn a_merge_is_kubectls_patch_and_a_fill_is_that_patch_reversed() {
    for (object, other) in variant(1).iter().zip(&variant(2)) {
        assert_eq!(sorted(edited(object, "merge", other)), sorted(patched_by_kubectl(object, other)));
        assert_eq!(sorted(edited(object, "fill", other)), sorted(patched_by_kubectl(other, object)));
        let nulls = json!({"metadata": {"labels": {"shared": null, "never": null}, "finalizers": null}});
        assert_eq!(edited(object, "merge", &nulls), patched_by_kubectl(object, &nulls));
    }
}

#[test]
fn the_api_server_takes_a_pod_whose_alternatives_were_merged() {
    let pod = |variables: Json, handler: Json, volume: Json| {
        let container = json!({
            "name": "web", "image": "web", "env": variables, "livenessProbe": handler, "lifecycle": {"preStop": handler},
        });
        let spec = json!({"containers": [container], "volumes": [volume]});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "alternatives"}, "spec": spec})
    };
    let from_field = json!({"fieldRef": {"fieldPath": "metadata.name"}});
    let one = pod(
        json!([{"name": "A", "value": "a"}, {"name": "B", "valueFrom": from_field}]),
        json!({"exec": {"command": ["true"]}}),
        json!({"name": "data", "emptyDir": {}}),
    );
    let other = pod(
        json!([{"name": "A", "valueFrom": from_field}, {"name": "B", "valueFrom": {"secretKeyRef": {"name": "b", "key": "b"}}}]),
        json!({"httpGet": {"port": 80}}),
        json!({"name": "data", "configMap": {"name": "data"}}),
    );
    let is_taken = |pod: &Json| {
        let arguments = ["create", "--dry-run=server", "--filename=-"];
        Cluster::shared().kubectl(&arguments, &pod.to_string()).unwrap().status.success()
    };
    assert_eq!(edited(&one, "merge", &other), other);
    assert_eq!(edited(&one, "fill", &other), one);
    assert!(is_taken(&one) && is_taken(&other));
    assert!(!is_taken(&patched_by_kubectl(&one, &other)));
}
