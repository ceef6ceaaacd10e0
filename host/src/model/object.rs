//! The type of a Kubernetes object, and where a workload holds its pod.

use serde::Serialize;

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
