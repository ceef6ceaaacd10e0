//! Whether objects of a kind lie in a namespace.

use std::collections::HashMap;

use crate::model::value::Value;
use crate::model::{ObjectType, Resource};

/// The built-in kinds that lie in no namespace.
const CLUSTER_KINDS: &str = "APIService CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle \
    CSIDriver CSINode CustomResourceDefinition DeviceClass FlowSchema IngressClass IPAddress MutatingAdmissionPolicy \
    MutatingAdmissionPolicyBinding MutatingWebhookConfiguration Namespace Node PersistentVolume PodSecurityPolicy \
    PriorityClass PriorityLevelConfiguration ResourceSlice RuntimeClass ServiceCIDR StorageClass \
    ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttachment \
    VolumeAttributesClass";

/// The scopes of the built-in kinds, and of the custom kinds whose definitions have come by.
#[derive(Default)]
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

    /// Whether such objects lie in a namespace, unless only the cluster knows.
    pub(super) fn is_namespaced(&self, ObjectType { group, kind, .. }: ObjectType<'_>) -> Option<bool> {
        if let Some(namespaced) = self.custom.get(&(group.to_owned(), kind.to_owned())) {
            return Some(*namespaced);
        }
        let is_built_in = !group.contains('.') || group.ends_with(".k8s.io") && !group.starts_with("gateway.");
        is_built_in.then(|| !CLUSTER_KINDS.split_whitespace().any(|listed| listed == kind))
    }
}

/// A guess from the name of a custom kind.
pub(super) fn looks_namespaced(kind: &str) -> bool {
    !kind.starts_with("Cluster") && !kind.ends_with("Class")
}
