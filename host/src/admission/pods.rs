//! The Pod that a workload's controller will make of its template.

use serde_json::json;

use super::request::map;
use crate::model::ObjectType;
use crate::model::value::{Data, Map, Path, Value};

pub(super) const POD: ObjectType<'static> = ObjectType { group: "core", version: "v1", kind: "Pod" };

/// The pod template of one workload.
pub(super) struct PodTemplate {
    /// Where it lies.
    pub path: Path,
    /// The Pod that it stands for.
    pub pod: Value,
}

impl PodTemplate {
    /// That of `workload`, if it has one. A Pod has none.
    pub(super) fn of(object_type: ObjectType<'_>, workload: &Value) -> Option<Self> {
        let path: Path = object_type.pod_template().filter(|keys| !keys.is_empty())?.iter().copied().collect();
        let part = |path: &Path| {
            let found = workload.at(path).or_else(|| workload.along(path).find(|value| value.is_unknown()));
            Some(found.filter(|found| !found.is_null())?.clone().marked(&workload.marks_along(path)))
        };
        let mut metadata = Map::new();
        for key in ["labels", "annotations"] {
            metadata.extend(part(&path.join("metadata").join(key)).map(|value| (key.to_owned(), value)));
        }
        metadata.extend(part(&Path::from_iter(["metadata", "namespace"])).map(|it| ("namespace".to_owned(), it)));
        if let Some(name) = part(&Path::from_iter(["metadata", "name"])) {
            // The controller ends it with random letters.
            let own = name.as_text().map_or_else(|| name.clone(), |text| format!("{text}-xxxxx").into());
            metadata.insert("name".to_owned(), own.marked(name.marks()));
            metadata.insert("ownerReferences".to_owned(), vec![owner(object_type, name)].into());
        }
        let pod = map([("metadata", metadata.into()), ("spec", part(&path.join("spec"))?)]);
        Some(Self { path, pod })
    }

    /// `workload` with a template that gives `mutated` in place of this one's Pod.
    pub(super) fn put_into(&self, workload: &Value, mutated: &Value) -> Value {
        let mut workload = workload.clone();
        for keys in [&["spec"][..], &["metadata", "labels"], &["metadata", "annotations"]] {
            let new = mutated.under(keys);
            if new != self.pod.under(keys)
                && let Some(template) = workload.at_mut(&self.path)
            {
                set(template, keys, new.cloned());
            }
        }
        workload
    }
}

fn set(holder: &mut Value, keys: &[&str], value: Option<Value>) {
    if holder.is_null() {
        *holder = Map::new().into();
    }
    match (holder.data_mut(), keys, value) {
        (Data::Map(entries), [key], Some(value)) => _ = entries.insert((*key).to_owned(), value),
        (Data::Map(entries), [key], None) => _ = entries.shift_remove(*key),
        (Data::Map(entries), [key, rest @ ..], value) => {
            set(entries.entry((*key).to_owned()).or_insert_with(|| Map::new().into()), rest, value);
        }
        _ => {}
    }
}

/// A Deployment and a CronJob own their pods through another object.
fn owner(workload: ObjectType<'_>, name: Value) -> Value {
    let (api_version, kind) = match workload.kind {
        "Deployment" | "Rollout" => ("apps/v1".to_owned(), "ReplicaSet"),
        "CronJob" | "ScaledJob" => ("batch/v1".to_owned(), "Job"),
        kind => (format!("{}/{}", workload.group, workload.version).replace("core/", ""), kind),
    };
    let mut owner = Value::from_marked_json(&json!({"apiVersion": api_version, "kind": kind, "controller": true}));
    set(&mut owner, &["name"], Some(name));
    owner
}
