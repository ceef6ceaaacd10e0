//! The places in an object where Kubernetes takes only text, and where YAML makes it easy to write something else.

use crate::model::Resource;
use crate::model::value::{Anchor, Segment};

/// Whether the API server refuses a number or a boolean at `path` in `resource`.
pub fn takes_only_text(resource: &Resource, path: &[Segment]) -> bool {
    let Some(object) = resource.object_type() else { return false };
    let keys: Vec<&str> = path.iter().map(key_or_mark).collect();
    let is_in_pod = resource.anchor(Anchor::Pod).is_some_and(|pod| path.starts_with(&pod));
    let is_in_pod_metadata = resource.anchor(Anchor::PodMetadata).is_some_and(|metadata| path.starts_with(&metadata));
    match keys[..] {
        ["metadata", "name" | "namespace"] | ["metadata", "labels" | "annotations", _] => true,
        [.., "metadata", "labels" | "annotations", _] => is_in_pod_metadata,
        ["data", _] => (object.group, object.kind) == ("core", "ConfigMap"),
        ["stringData", _] => (object.group, object.kind) == ("core", "Secret"),
        ["spec", "selector", _] => (object.group, object.kind) == ("core", "Service"),
        ["spec", "selector", "matchLabels", _] => true,
        [.., "nodeSelector" | "matchLabels", _]
        | [.., "env" | "tolerations", ITEM, "value"]
        | [.., "args" | "command", ITEM] => is_in_pod,
        _ => false,
    }
}

/// Stands for any item of a list.
pub(super) const ITEM: &str = "[]";

pub(super) fn key_or_mark(segment: &Segment) -> &str {
    match segment {
        Segment::Key(key) => key,
        Segment::Index(_) => ITEM,
    }
}
