//! Whether objects of a kind lie in a namespace.

use std::collections::HashMap;

use crate::model::value::Value;
use crate::model::{ObjectType, Resource};

/// Each built-in group, with its kinds that lie in a namespace and those that do not. Many other groups end in `.k8s.io`.
const BUILT_IN: [(&str, &str, &str); 24] = [
    (
        "core",
        "Binding ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController \
         ResourceQuota Secret Service ServiceAccount",
        "ComponentStatus Namespace Node PersistentVolume",
    ),
    (
        "admissionregistration.k8s.io",
        "",
        "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration \
         ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
    ),
    ("apiextensions.k8s.io", "", "CustomResourceDefinition"),
    ("apiregistration.k8s.io", "", "APIService"),
    ("apps", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""),
    ("auditregistration.k8s.io", "", "AuditSink"),
    ("autoscaling", "HorizontalPodAutoscaler", ""),
    ("batch", "CronJob Job", ""),
    ("certificates.k8s.io", "PodCertificateRequest", "CertificateSigningRequest ClusterTrustBundle"),
    ("coordination.k8s.io", "Lease LeaseCandidate", ""),
    ("discovery.k8s.io", "EndpointSlice", ""),
    ("events.k8s.io", "Event", ""),
    ("extensions", "DaemonSet Deployment Ingress NetworkPolicy ReplicaSet", "PodSecurityPolicy"),
    ("flowcontrol.apiserver.k8s.io", "", "FlowSchema PriorityLevelConfiguration"),
    ("internal.apiserver.k8s.io", "", "StorageVersion"),
    ("networking.k8s.io", "Ingress NetworkPolicy", "IngressClass IPAddress ServiceCIDR"),
    ("node.k8s.io", "", "RuntimeClass"),
    ("policy", "PodDisruptionBudget", "PodSecurityPolicy"),
    ("rbac.authorization.k8s.io", "Role RoleBinding", "ClusterRole ClusterRoleBinding"),
    ("resource.k8s.io", "ResourceClaim ResourceClaimTemplate", "DeviceClass DeviceTaintRule ResourceSlice"),
    ("scheduling.k8s.io", "", "PriorityClass"),
    ("settings.k8s.io", "PodPreset", ""),
    ("storage.k8s.io", "CSIStorageCapacity", "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass"),
    ("storagemigration.k8s.io", "", "StorageVersionMigration"),
];

/// The built-in kinds of `group`, each with whether it lies in a namespace.
pub fn built_in_kinds(group: &str) -> impl Iterator<Item = (&'static str, bool)> {
    BUILT_IN.into_iter().filter(move |(listed, ..)| *listed == group).flat_map(|(_, namespaced, cluster_wide)| {
        let namespaced = namespaced.split_whitespace().map(|kind| (kind, true));
        namespaced.chain(cluster_wide.split_whitespace().map(|kind| (kind, false)))
    })
}

/// The scopes of the built-in kinds, and of the custom kinds whose definitions have come by.
#[derive(Clone, Default)]
pub struct Scopes {
    /// Whether each is namespaced, by group and kind.
    custom: HashMap<(String, String), bool>,
}

impl Scopes {
    /// Learns from the definitions among `objects`.
    pub fn learn(&mut self, objects: &[Resource]) {
        for object in objects {
            let text = |keys: &[&str]| object.props.under(keys).and_then(Value::as_text);
            if text(&["kind"]) == Some("CustomResourceDefinition")
                && let Some(group) = text(&["spec", "group"])
                && let Some(kind) = text(&["spec", "names", "kind"])
            {
                self.custom.insert((group.to_owned(), kind.to_owned()), text(&["spec", "scope"]) == Some("Namespaced"));
            }
        }
    }

    /// Whether a definition that has come by says that `object` lies in no namespace.
    pub fn is_custom_and_cluster_wide(&self, object: &Resource) -> bool {
        let scope_of = |it: ObjectType<'_>| self.custom.get(&(it.group.to_owned(), it.kind.to_owned()));
        object.object_type().and_then(scope_of) == Some(&false)
    }

    /// Whether such objects lie in a namespace, unless only the cluster knows.
    pub(super) fn is_namespaced(&self, ObjectType { group, kind, .. }: ObjectType<'_>) -> Option<bool> {
        if let Some(namespaced) = self.custom.get(&(group.to_owned(), kind.to_owned())) {
            return Some(*namespaced);
        }
        built_in_kinds(group).find(|(listed, _)| *listed == kind).map(|(_, is_namespaced)| is_namespaced)
    }
}

/// A guess from the name of a custom kind.
pub(super) fn looks_namespaced(kind: &str) -> bool {
    !kind.starts_with("Cluster") && !kind.ends_with("Class")
}
