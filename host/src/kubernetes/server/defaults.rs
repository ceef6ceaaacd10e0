//! The defaults that the API server gives the built-in types.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustc_hash::FxHashMap;
use serde_json::json;

use super::entries::{fill, has, is_one_of, map_at, maps_in, value};
use crate::model::value::{Data, Map, Truth, Value};

/// Those that hang on nothing, by type.
static FIXED: LazyLock<FxHashMap<&str, Value>> = LazyLock::new(|| {
    let container = json!({"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"});
    let (tcp, mode) = (json!({"protocol": "TCP"}), json!({"defaultMode": 0o644}));
    let rolling = json!({"type": "RollingUpdate"});
    let retained = json!({"whenDeleted": "Retain", "whenScaled": "Retain"});
    let table = [
        ("apps.DaemonSetSpec", json!({"revisionHistoryLimit": 10})),
        ("apps.DaemonSetUpdateStrategy", rolling.clone()),
        ("apps.DeploymentSpec", json!({"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600})),
        ("apps.DeploymentStrategy", rolling.clone()),
        ("apps.ReplicaSetSpec", json!({"replicas": 1})),
        ("apps.RollingUpdateDaemonSet", json!({"maxUnavailable": 1, "maxSurge": 0})),
        ("apps.RollingUpdateDeployment", json!({"maxUnavailable": "25%", "maxSurge": "25%"})),
        ("apps.RollingUpdateStatefulSetStrategy", json!({"partition": 0})),
        ("apps.StatefulSetPersistentVolumeClaimRetentionPolicy", retained.clone()),
        (
            "apps.StatefulSetSpec",
            json!({"replicas": 1, "revisionHistoryLimit": 10, "podManagementPolicy": "OrderedReady",
                "persistentVolumeClaimRetentionPolicy": retained}),
        ),
        ("apps.StatefulSetUpdateStrategy", rolling),
        ("autoscaling.HorizontalPodAutoscalerSpec", json!({"minReplicas": 1})),
        (
            "batch.CronJobSpec",
            json!({"concurrencyPolicy": "Allow", "suspend": false, "successfulJobsHistoryLimit": 3,
                "failedJobsHistoryLimit": 1}),
        ),
        ("core.ConfigMapVolumeSource", mode.clone()),
        ("core.Container", container.clone()),
        ("core.ContainerPort", tcp.clone()),
        ("core.DownwardAPIVolumeSource", mode.clone()),
        ("core.EndpointPort", tcp.clone()),
        ("core.EphemeralContainer", container),
        ("core.HTTPGetAction", json!({"path": "/", "scheme": "HTTP"})),
        ("core.HostPathVolumeSource", json!({"type": ""})),
        ("core.NamespaceStatus", json!({"phase": "Active"})),
        ("core.ObjectFieldSelector", json!({"apiVersion": "v1"})),
        ("core.PersistentVolumeClaimSpec", json!({"volumeMode": "Filesystem"})),
        ("core.PersistentVolumeClaimStatus", json!({"phase": "Pending"})),
        ("core.PersistentVolumeSpec", json!({"volumeMode": "Filesystem", "persistentVolumeReclaimPolicy": "Retain"})),
        (
            "core.PodSpec",
            json!({"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
                "securityContext": {}, "terminationGracePeriodSeconds": 30}),
        ),
        ("core.Probe", json!({"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3})),
        ("core.ProjectedVolumeSource", mode.clone()),
        ("core.ReplicationControllerSpec", json!({"replicas": 1})),
        ("core.ResourceFieldSelector", json!({"divisor": "0"})),
        ("core.SecretVolumeSource", mode),
        ("core.ServiceAccountTokenProjection", json!({"expirationSeconds": 3600})),
        ("core.ServicePort", tcp.clone()),
        ("core.ServiceSpec", json!({"type": "ClusterIP", "sessionAffinity": "None"})),
        ("core/Secret", json!({"type": "Opaque"})),
        ("discovery.EndpointPort", json!({"name": "", "protocol": "TCP"})),
        ("networking.NetworkPolicyPort", tcp),
        ("rbac.RoleRef", json!({"apiGroup": RBAC})),
        ("storage.k8s.io/StorageClass", json!({"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"})),
    ];
    let webhook = json!({"failurePolicy": "Fail", "matchPolicy": "Equivalent", "namespaceSelector": {},
        "objectSelector": {}, "timeoutSeconds": 10});
    let of_webhooks = [
        ("admissionregistration.MutatingWebhook", webhook.clone()),
        ("admissionregistration.RuleWithOperations", json!({"scope": "*"})),
        ("admissionregistration.ServiceReference", json!({"port": 443})),
        ("admissionregistration.ValidatingWebhook", webhook),
    ];
    table.into_iter().chain(of_webhooks).map(|(type_name, defaults)| (type_name, value(defaults))).collect()
});

const RBAC: &str = "rbac.authorization.k8s.io";

/// Adds the defaults of the type called `type_name` to its own `entries`. Those of its parts come with their types.
pub(super) fn fill_in(type_name: &str, entries: &mut Map) {
    if type_name == "apps.StatefulSetUpdateStrategy" {
        fill(entries, "rollingUpdate", !has(entries, "type"), Map::new().into());
    }
    for (key, default) in FIXED.get(type_name).and_then(Value::as_map).into_iter().flatten() {
        fill(entries, key, Truth::Yes, default.clone());
    }
    match type_name {
        "admissionregistration.MutatingWebhook" => fill(entries, "reinvocationPolicy", Truth::Yes, "Never".into()),
        "apps.DaemonSetUpdateStrategy" | "apps.DeploymentStrategy" => {
            fill(entries, "rollingUpdate", is_one_of(entries, "type", &["RollingUpdate"]), Map::new().into());
        }
        "batch/Job" => job(entries),
        "core.Container" | "core.EphemeralContainer" => pull_policy(entries),
        "core.PodSpec" => service_account(entries),
        "core.ServicePort" => copy(entries, "port", "targetPort"),
        "core.ServiceSpec" => service(entries),
        "core.Volume" => fill(entries, "emptyDir", (entries.len() == 1).into(), Map::new().into()),
        "core/Namespace" => name_label(entries),
        "core/Pod" => pod(entries),
        "core/Secret" => string_data(entries),
        "networking.NetworkPolicySpec" => policy_types(entries),
        "rbac.Subject" => fill(entries, "apiGroup", is_one_of(entries, "kind", &["User", "Group"]), RBAC.into()),
        _ => {}
    }
}

fn copy(entries: &mut Map, from: &str, to: &str) {
    if let Some(value) = entries.get(from).cloned() {
        fill(entries, to, Truth::Yes, value);
    }
}

fn pull_policy(container: &mut Map) {
    let Some(image) = container.get("image") else { return };
    let policy = image.as_text().map_or_else(Value::unknown, |image| {
        let (name, digest) = image.split_once('@').unwrap_or((image, ""));
        let tag = name.rsplit_once(':').map(|(_, tag)| tag).filter(|tag| !tag.contains('/'));
        if tag == Some("latest") || tag.is_none() && digest.is_empty() { "Always" } else { "IfNotPresent" }.into()
    });
    let policy = policy.marked(image.marks());
    fill(container, "imagePullPolicy", Truth::Yes, policy);
}

/// The old name of the field and the new one are kept equal.
fn service_account(spec: &mut Map) {
    copy(spec, "serviceAccount", "serviceAccountName");
    spec.shift_remove("serviceAccount");
    copy(spec, "serviceAccountName", "serviceAccount");
}

/// These hold for a Pod, and not for a template.
fn pod(pod: &mut Map) {
    let Some(spec) = map_at(pod, &["spec"]) else { return };
    fill(spec, "enableServiceLinks", Truth::Yes, true.into());
    let is_on_host = is_one_of(spec, "hostNetwork", &["true"]);
    for list in ["containers", "initContainers"] {
        for container in maps_in(spec, list) {
            for port in maps_in(container, "ports") {
                let number = port.get("containerPort").cloned().unwrap_or_else(Value::unknown);
                fill(port, "hostPort", is_on_host, number);
            }
            if let Some(resources) = map_at(container, &["resources"]) {
                requests_from_limits(resources);
            }
        }
    }
}

fn requests_from_limits(resources: &mut Map) {
    let Some(limits) = resources.get("limits").cloned() else { return };
    if limits.is_unknown() {
        let requests = resources.get("requests").map(Value::marks_within).unwrap_or_default();
        resources.insert("requests".to_owned(), limits.marked(&requests));
    } else if let (Some(entries), Some(requests)) = (limits.as_map(), map_at(resources, &["requests"])) {
        for (key, limit) in entries {
            fill(requests, key, Truth::Yes, limit.clone().marked(limits.marks()));
        }
    }
}

/// These hold for a Job, and not for a CronJob's template.
fn job(job: &mut Map) {
    let labels = job.get("spec").and_then(|spec| {
        let path = ["template".into(), "metadata".into(), "labels".into()];
        spec.at(&path).or_else(|| spec.along(&path).find(|value| value.is_unknown())).cloned()
    });
    if let (Some(labels), Some(metadata)) = (labels, map_at(job, &["metadata"])) {
        fill(metadata, "labels", Truth::Yes, labels);
    }
    let Some(spec) = map_at(job, &["spec"]) else { return };
    fill(spec, "completions", !has(spec, "parallelism"), value(json!(1)));
    fill(spec, "backoffLimit", has(spec, "backoffLimitPerIndex"), value(json!(i32::MAX)));
    fill(spec, "podReplacementPolicy", has(spec, "podFailurePolicy"), "Failed".into());
    let fixed = value(json!({"parallelism": 1, "backoffLimit": 6, "completionMode": "NonIndexed", "suspend": false,
        "manualSelector": false, "podReplacementPolicy": "TerminatingOrFailed"}));
    for (key, default) in fixed.as_map().into_iter().flatten() {
        fill(spec, key, Truth::Yes, default.clone());
    }
}

fn service(spec: &mut Map) {
    let has_external_addresses = is_one_of(spec, "type", &["ClusterIP"]).min(has(spec, "externalIPs"));
    let is_external = is_one_of(spec, "type", &["NodePort", "LoadBalancer"]).max(has_external_addresses);
    fill(spec, "externalTrafficPolicy", is_external, "Cluster".into());
    fill(spec, "internalTrafficPolicy", !is_one_of(spec, "type", &["ExternalName"]), "Cluster".into());
    fill(spec, "allocateLoadBalancerNodePorts", is_one_of(spec, "type", &["LoadBalancer"]), true.into());
    let affinity = value(json!({"clientIP": {"timeoutSeconds": 10_800}}));
    fill(spec, "sessionAffinityConfig", is_one_of(spec, "sessionAffinity", &["ClientIP"]), affinity);
}

fn name_label(namespace: &mut Map) {
    let name = namespace.get("metadata").and_then(|metadata| metadata.get("name")).cloned();
    if let (Some(name), Some(labels)) = (name, map_at(namespace, &["metadata", "labels"])) {
        labels.insert("kubernetes.io/metadata.name".to_owned(), name);
    }
}

fn string_data(secret: &mut Map) {
    let Some(texts) = secret.shift_remove("stringData") else { return };
    let (Some(entries), Some(data)) = (texts.as_map(), map_at(secret, &["data"])) else {
        secret.insert("data".to_owned(), Value::unknown().into_secret());
        return;
    };
    for (key, text) in entries {
        let encoded = text.spelling().map_or(Data::Unknown, |text| Data::Text(STANDARD.encode(text.as_bytes())));
        data.insert(key.clone(), Value::new(encoded, text.marks().clone()));
    }
    secret["data"].mark(texts.marks());
}

fn policy_types(spec: &mut Map) {
    fill(spec, "policyTypes", has(spec, "egress"), value(json!(["Ingress", "Egress"])));
    fill(spec, "policyTypes", Truth::Yes, value(json!(["Ingress"])));
}
