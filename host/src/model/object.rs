//! The type of a Kubernetes object, and where a workload holds its pod.

use serde::Serialize;

use super::value::Value;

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

    /// Reads a manifest's `apiVersion` and `kind`. To Kubernetes, `/v1` is `v1`.
    pub fn of(api_version: &'a str, kind: &'a str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group: if group.is_empty() { "core" } else { group }, version, kind }
    }

    /// What the Kubernetes provider creates for a custom resource with `inputs`, if `type_token` says something else.
    ///
    /// It goes by the inputs' `apiVersion` and `kind`, for every type of its own but a Release.
    pub(super) fn in_place_of(type_token: &'a str, inputs: &'a Value) -> Option<Self> {
        if !type_token.starts_with("kubernetes:") || type_token == "kubernetes:helm.sh/v3:Release" {
            return None;
        }
        let text = |key| inputs.get(key).and_then(Value::as_text).filter(|text| !text.is_empty());
        let (declared, kind) = (Self::parse(type_token), text("kind")?);
        let is_declared_kind =
            declared.is_some_and(|it| it.kind == kind || it.kind.strip_suffix("Patch") == Some(kind));
        let in_core = Self::of("v1", kind);
        let created = match text("apiVersion") {
            Some(api_version) => Self::of(api_version, kind),
            None if inputs.get("apiVersion").is_some_and(Value::is_unknown) => Self { kind, ..declared? },
            // Without an `apiVersion` it looks in the core group, and fails if the kind is not there.
            None if is_declared_kind && in_core.pod_template().is_none() => return None,
            None => in_core,
        };
        let is_declared =
            is_declared_kind && declared.is_some_and(|it| (it.group, it.version) == (created.group, created.version));
        (!is_declared && ObjectType::parse(&created.type_token()).is_some()).then_some(created)
    }

    /// The group as Kubernetes spells it, to which the core group has no name.
    pub fn api_group(&self) -> &'a str {
        if self.group == "core" { "" } else { self.group }
    }

    /// The Pulumi type.
    pub fn type_token(&self) -> String {
        format!("kubernetes:{}/{}:{}", self.group, self.version, self.kind)
    }

    /// The keys that lead to the map that holds a workload's pod `metadata` and `spec`.
    pub fn pod_template(&self) -> Option<&'static [&'static str]> {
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
