//! What tells the items of a Kubernetes object's lists apart.
//!
//! `merge_keys.txt` is made from an API server's OpenAPI. It has a row for each field on the way to a list with a key:
//!
//! | Column | Holds |
//! |---|---|
//! | 1 | the type that has the field, which for a kind is `GROUP/KIND` |
//! | 2 | the field, or `*` for any entry of a map |
//! | 3 | the type of its value or of its items, or `-` if no key lies below |
//! | 4 | the fields of its merge key, each with `=DEFAULT` if it may be absent; `=` for a set; or `-` |

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use super::text_fields::{ITEM, key_or_mark};
use crate::model::Resource;
use crate::model::value::{Alternatives, KeyField, MergeKey, MergeKeys, Segment};

/// The fields of each type, by name. The table is read when it is first asked.
static TYPES: LazyLock<HashMap<&str, HashMap<&str, Field>>> = LazyLock::new(read_table);

struct Field {
    inner: &'static str,
    key: Vec<KeyField>,
    is_set: bool,
}

fn read_table() -> HashMap<&'static str, HashMap<&'static str, Field>> {
    let mut types = HashMap::<_, HashMap<_, _>>::new();
    for row in include_str!("merge_keys.txt").lines() {
        let [holder, name, inner, key] = row.split(' ').collect::<Vec<_>>()[..] else { continue };
        let mut field = Field { inner, key: Vec::new(), is_set: key == "=" };
        if !matches!(key, "=" | "-") {
            field.key.extend(key.split(',').map(key_field));
        }
        types.entry(holder).or_default().insert(name, field);
    }
    types
}

fn key_field(text: &'static str) -> KeyField {
    match text.split_once('=') {
        Some((name, default)) => KeyField { name, default: Some(default) },
        None => KeyField { name: text, default: None },
    }
}

/// The merge keys of `resource`, if it is a Kubernetes object.
pub fn merge_keys(resource: &Resource) -> Option<Arc<dyn MergeKeys>> {
    let object = resource.object_type()?;
    Some(Arc::new(OfKind { kind: [object.group, object.kind].join("/"), pod_template: object.pod_template() }))
}

struct OfKind {
    /// As `GROUP/KIND`.
    kind: String,
    pod_template: Option<&'static [&'static str]>,
}

impl OfKind {
    /// The type of the map at `path`, if a list with a key lies below it.
    fn type_at(&self, path: &[Segment]) -> Option<&str> {
        // The table has no custom kinds, but their metadata and their pods are those of any other.
        let (mut holder, mut rest) = (self.kind.as_str(), path);
        if let Some(below) = below(path, &["metadata"]) {
            (holder, rest) = ("meta.ObjectMeta", below);
        } else if let Some(below) = self.pod_template.and_then(|template| below(path, template)) {
            // A Pod is its own template, and has more fields than one.
            if below.len() < path.len() {
                (holder, rest) = ("core.PodTemplateSpec", below);
            }
        }
        for segment in rest {
            if let Segment::Key(name) = segment {
                holder = field(holder, name)?.inner;
            }
        }
        Some(holder)
    }

    fn is_container(&self, path: &[Segment]) -> bool {
        matches!(self.type_at(path), Some("core.Container" | "core.EphemeralContainer"))
    }
}

fn field(holder: &str, name: &str) -> Option<&'static Field> {
    let fields = TYPES.get(holder)?;
    fields.get(name).or_else(|| fields.get("*"))
}

/// The rest of `path`, if it starts with `keys`.
fn below<'a>(path: &'a [Segment], keys: &[&str]) -> Option<&'a [Segment]> {
    let (start, rest) = path.split_at_checked(keys.len())?;
    start.iter().map(key_or_mark).eq(keys.iter().copied()).then_some(rest)
}

impl MergeKeys for OfKind {
    fn of_list(&self, list: &[Segment]) -> MergeKey {
        let [holder @ .., Segment::Key(name)] = list else { return MergeKey::Assumed };
        // Kubernetes has no key for these, and `name` would take the accounts of two namespaces for one.
        if name == "subjects" && self.kind.starts_with("rbac.authorization.k8s.io/") {
            return MergeKey::WholeItem;
        }
        match self.type_at(holder).and_then(|holder| field(holder, name)) {
            Some(Field { is_set: true, .. }) => MergeKey::WholeItem,
            Some(Field { key, .. }) if !key.is_empty() => MergeKey::Fields(key),
            _ => MergeKey::Assumed,
        }
    }

    /// OpenAPI does not tell these, but the API server refuses a pod that has two of them.
    fn alternatives(&self, map: &[Segment]) -> Option<Alternatives> {
        let keys: Vec<_> = map.iter().map(key_or_mark).collect();
        let (holder, alternatives) = match &keys[..] {
            [pod @ .., "volumes", ITEM] => {
                let is_pod = self.type_at(&map[..pod.len()]) == Some("core.PodSpec");
                return is_pod.then_some(Alternatives::AllBut(&["name"]));
            }
            [holder @ .., "env", ITEM] => (holder, Alternatives::Only(&["value", "valueFrom"])),
            [holder @ .., "env", ITEM, "valueFrom"] | [holder @ .., "lifecycle", "postStart" | "preStop"] => {
                (holder, Alternatives::AllBut(&[]))
            }
            [holder @ .., "livenessProbe" | "readinessProbe" | "startupProbe"] => {
                (holder, Alternatives::Only(&["exec", "grpc", "httpGet", "tcpSocket"]))
            }
            _ => return None,
        };
        self.is_container(&map[..holder.len()]).then_some(alternatives)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::value::{Map, Pattern};

    fn key(kind: &str, list: &str) -> String {
        let resource = Resource::new(format!("kubernetes:{kind}"), "a", Map::new().into());
        match merge_keys(&resource).unwrap().of_list(&list.parse::<Pattern>().unwrap().exact().unwrap()) {
            MergeKey::Fields(fields) => fields.iter().map(|field| field.name).collect::<Vec<_>>().join(" "),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn keys_hold_in_any_kinds_metadata_and_in_any_workloads_pod() {
        for (kind, list, expected) in [
            ("core/v1:Pod", "spec.containers[0].ports", "containerPort protocol"),
            ("core/v1:Pod", "status.podIPs", "ip"),
            ("core/v1:ServicePatch", "spec.ports", "port protocol"),
            ("batch/v1:CronJob", "spec.jobTemplate.spec.template.spec.hostAliases", "ip"),
            ("apps/v1:Deployment", "spec.template.spec.tolerations", "Assumed"),
            ("apps/v1:StatefulSet", "spec.volumeClaimTemplates[0].metadata.finalizers", "WholeItem"),
            ("argoproj.io/v1alpha1:Rollout", "spec.template.spec.initContainers[1].volumeMounts", "mountPath"),
            ("keda.sh/v1alpha1:ScaledJob", "spec.jobTargetRef.template.metadata.finalizers", "WholeItem"),
            ("example.test/v1:Widget", "metadata.ownerReferences", "uid"),
            ("example.test/v1:Service", "spec.ports", "Assumed"),
            ("rbac.authorization.k8s.io/v1:RoleBinding", "subjects", "WholeItem"),
            (
                "apiextensions.k8s.io/v1:CustomResourceDefinition",
                "spec.versions[0].schema.openAPIV3Schema.properties.spec.x-kubernetes-validations",
                "rule",
            ),
        ] {
            assert_eq!(key(kind, list), expected, "{kind} {list}");
        }
    }
}
