//! What the API server adds to an object beside its defaults, as it does when it is set up the usual way.

use serde_json::json;

use super::decoding::decoded;
use super::entries::{append, fill, has, is_one_of, map_at, maps_in, value};
use crate::kubernetes::shape::Shape;
use crate::model::value::{Data, Map, Truth, Value};

/// The server ends these with random letters, which no policy can count on.
const TOKEN_VOLUME: &str = "kube-api-access-xxxxx";
const UID: &str = "00000000-0000-4000-8000-000000000000";
const TOKEN_FOLDER: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// Gives an unknown that stands for something which only the cluster knows, by its name.
type Unseen<'a> = dyn Fn(&str) -> Value + 'a;

/// `object`, which has this `shape`, as mutating policies see it.
pub fn as_mutated(object: &Value, shape: &Shape, unseen: &Unseen<'_>) -> Value {
    let mut object = decoded(object, shape.clone());
    if shape.name() == "core/Pod"
        && let Data::Map(entries) = object.data_mut()
        && let Some(spec) = map_at(entries, &["spec"])
    {
        add_account(spec);
        add_tolerations(spec);
        let has_class = has(spec, "priorityClassName");
        for (key, usual) in [("priority", json!(0)), ("preemptionPolicy", json!("PreemptLowerPriority"))] {
            fill(
                spec,
                key,
                Truth::Yes,
                if has_class == Truth::No { value(usual) } else { unseen("its priority class") },
            );
        }
    }
    object
}

/// What [`as_mutated`] gave, as validating policies see it.
pub fn as_validated(object: &Value, shape: &Shape, unseen: &Unseen<'_>) -> Value {
    let mut object = object.clone();
    let Data::Map(entries) = object.data_mut() else { return object };
    let mut name = Value::unknown();
    if let Some(metadata) = map_at(entries, &["metadata"]) {
        fill(metadata, "uid", Truth::Yes, UID.into());
        fill(metadata, "creationTimestamp", Truth::Yes, unseen("the time of its creation"));
        name = metadata.get("name").cloned().unwrap_or(name);
    }
    match shape.name() {
        "batch/Job" => add_job_labels(entries, &name),
        "core/Service" => add_addresses(entries, unseen),
        "core/Namespace" => {
            if let Some(spec) = map_at(entries, &["spec"]) {
                fill(spec, "finalizers", Truth::Yes, value(json!(["kubernetes"])));
            }
        }
        _ => {}
    }
    object
}

/// This takes it that the service account itself does not turn its token off.
fn add_account(spec: &mut Map) {
    for key in ["serviceAccountName", "serviceAccount"] {
        fill(spec, key, Truth::Yes, "default".into());
    }
    let wants_token = !is_one_of(spec, "automountServiceAccountToken", &["false"]);
    let mut is_mounted = Truth::No;
    for list in ["initContainers", "containers"] {
        if has(spec, list) == Truth::Undecided {
            is_mounted = is_mounted.max(wants_token.min(Truth::Undecided));
        }
        for container in maps_in(spec, list) {
            let mounts = maps_in(container, "volumeMounts");
            // A mount whose path is unknown is hardly ever the token's.
            let has_own = mounts.iter().any(|mount| is_one_of(mount, "mountPath", &[TOKEN_FOLDER]) == Truth::Yes);
            let needs_mount = wants_token.min((!has_own).into());
            let mount = json!({"name": TOKEN_VOLUME, "readOnly": true, "mountPath": TOKEN_FOLDER});
            append(container, "volumeMounts", needs_mount, value(mount));
            is_mounted = is_mounted.max(needs_mount);
        }
    }
    let namespace = json!({"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}});
    let sources = json!([
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
        {"downwardAPI": {"items": [namespace]}},
    ]);
    let volume = json!({"name": TOKEN_VOLUME, "projected": {"sources": sources, "defaultMode": 0o644}});
    append(spec, "volumes", is_mounted, value(volume));
}

fn add_tolerations(spec: &mut Map) {
    for taint in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
        let tolerates = |toleration: &&mut Map| {
            let is = |key, text| is_one_of(toleration, key, &[text]).max(!has(toleration, key));
            is("key", taint).min(is("effect", "NoExecute"))
        };
        let is_tolerated = Truth::any(maps_in(spec, "tolerations").iter().map(tolerates));
        let toleration = json!({"key": taint, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300});
        append(spec, "tolerations", !is_tolerated, value(toleration));
    }
}

/// A Job without labels shares the map of its template's, and so gets these too.
fn add_job_labels(job: &mut Map, name: &Value) {
    let own_labels = job.get("metadata").and_then(|metadata| metadata.get("labels")).cloned();
    let Some(spec) = map_at(job, &["spec"]) else { return };
    let is_generated = !is_one_of(spec, "manualSelector", &["true"]);
    fill(spec, "selector", is_generated, value(json!({"matchLabels": {"batch.kubernetes.io/controller-uid": UID}})));
    let Some(labels) = map_at(spec, &["template", "metadata", "labels"]) else { return };
    for prefix in ["", "batch.kubernetes.io/"] {
        fill(labels, &format!("{prefix}controller-uid"), is_generated, UID.into());
        fill(labels, &format!("{prefix}job-name"), is_generated, name.clone());
    }
    let labels = labels.clone();
    if let (None, Some(metadata)) = (own_labels, map_at(job, &["metadata"])) {
        metadata.insert("labels".to_owned(), labels.into());
    }
}

fn add_addresses(service: &mut Map, unseen: &Unseen<'_>) {
    let Some(spec) = map_at(service, &["spec"]) else { return };
    let has_address = !is_one_of(spec, "type", &["ExternalName"]);
    for key in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
        fill(spec, key, has_address, unseen("the addresses that the cluster gives a Service"));
    }
    let has_node_ports = is_one_of(spec, "type", &["NodePort", "LoadBalancer"]);
    for port in maps_in(spec, "ports") {
        fill(port, "nodePort", has_node_ports, unseen("the node ports that the cluster gives a Service"));
    }
}
