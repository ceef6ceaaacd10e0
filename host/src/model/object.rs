//! What inlay knows about kinds of Kubernetes object.

use serde::Serialize;

/// The built-in kinds that lie in no namespace.
const CLUSTER_KINDS: &str = "APIService CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle \
    CSIDriver CSINode CustomResourceDefinition DeviceClass FlowSchema IngressClass IPAddress MutatingAdmissionPolicy \
    MutatingAdmissionPolicyBinding MutatingWebhookConfiguration Namespace Node PersistentVolume PodSecurityPolicy \
    PriorityClass PriorityLevelConfiguration ResourceSlice RuntimeClass ServiceCIDR StorageClass \
    ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttachment \
    VolumeAttributesClass";

/// The group, version and kind of a Kubernetes object. The core group is called `core`, as in Pulumi.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ObjectType<'a> {
    /// Such as `apps`.
    pub group: &'a str,
    /// Such as `v1`.
    pub version: &'a str,
    /// Such as `Deployment`.
    pub kind: &'a str,
}

impl<'a> ObjectType<'a> {
    /// Reads a Pulumi type. Charts, Releases and the provider's other own types are not objects.
    pub fn parse(type_token: &'a str) -> Option<Self> {
        let (api_version, kind) = type_token.strip_prefix("kubernetes:")?.rsplit_once(':')?;
        let (group, version) = api_version.split_once('/')?;
        (!matches!(group, "helm.sh" | "yaml" | "kustomize")).then_some(Self { group, version, kind })
    }

    /// Reads a manifest's `apiVersion` and `kind`.
    pub fn of(api_version: &'a str, kind: &'a str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("core", api_version));
        Self { group, version, kind }
    }

    /// The Pulumi type.
    pub fn type_token(&self) -> String {
        format!("kubernetes:{}/{}:{}", self.group, self.version, self.kind)
    }

    /// Whether every cluster knows the group.
    pub fn is_built_in(&self) -> bool {
        !self.group.contains('.') || self.group.ends_with(".k8s.io") && !self.group.starts_with("gateway.")
    }

    /// Whether such objects lie in a namespace. For a custom kind this is a guess from its name.
    pub fn is_likely_namespaced(&self) -> bool {
        if self.is_built_in() {
            return !CLUSTER_KINDS.split_whitespace().any(|listed| listed == self.kind);
        }
        !self.kind.starts_with("Cluster") && !self.kind.ends_with("Class")
    }

    /// The keys that lead to the map that holds a workload's pod `metadata` and `spec`.
    pub(super) fn pod_template(&self) -> Option<&'static [&'static str]> {
        Some(match (self.group, self.kind) {
            ("core", "Pod") => &[],
            ("core", "PodTemplate") => &["template"],
            ("core", "ReplicationController")
            | ("apps" | "extensions", "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet")
            | ("batch", "Job")
            | ("argoproj.io", "Rollout")
            | ("apps.openshift.io", "DeploymentConfig")
            | ("apps.kruise.io", "CloneSet" | "StatefulSet" | "DaemonSet")
            | ("serving.knative.dev", "Service" | "Configuration") => &["spec", "template"],
            ("batch", "CronJob") => &["spec", "jobTemplate", "spec", "template"],
            ("keda.sh", "ScaledJob") => &["spec", "jobTargetRef", "template"],
            _ => return None,
        })
    }
}
