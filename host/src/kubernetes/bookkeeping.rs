//! The annotations with which Helm and kustomize track an object while a step has it.
//!
//! Steps never see them, so they cannot lose them, and they act alike under every tool.

use crate::model::value::{Data, Map, Path, Value};

const PREFIXES: [&str; 2] = ["internal.config.kubernetes.io/", "postrenderer.helm.sh/"];
const NAMES: [&str; 4] =
    ["config.kubernetes.io/path", "config.kubernetes.io/index", "config.k8s.io/id", "kustomize.config.k8s.io/id"];

fn is_bookkeeping(key: &str) -> bool {
    NAMES.contains(&key) || PREFIXES.iter().any(|prefix| key.starts_with(prefix))
}

/// The annotations of `object`, if some of them are bookkeeping.
fn tracked(object: &Value) -> Option<&Map> {
    let annotations = object.get("metadata")?.get("annotations")?.as_map()?;
    annotations.keys().any(|key| is_bookkeeping(key)).then_some(annotations)
}

/// `object` as it was before the tool annotated it.
pub(super) fn hide(object: &Value) -> Value {
    let mut hidden = object.clone();
    if let Some(annotations) = tracked(object)
        && let Some(Data::Map(metadata)) = hidden.at_mut(&Path::from_iter(["metadata"])).map(Value::data_mut)
    {
        let mut own = annotations.clone();
        own.retain(|key, _| !is_bookkeeping(key));
        if own.is_empty() {
            metadata.shift_remove("annotations");
        } else {
            metadata.insert("annotations".to_owned(), own.into());
        }
    }
    hidden
}

/// `edited` with the bookkeeping of `original`, each annotation in its old place.
pub(super) fn restore(original: &Value, edited: Value) -> Value {
    let Some(before) = tracked(original) else { return edited };
    let entries = |value: Option<&Value>| value.and_then(Value::as_map).cloned().unwrap_or_default();
    let mut object = entries(Some(&edited));
    let mut metadata = entries(object.get("metadata"));
    let mut annotations = entries(metadata.get("annotations"));
    annotations.extend(before.clone().into_iter().filter(|(key, _)| is_bookkeeping(key)));
    metadata.insert("annotations".to_owned(), in_order_of(before, annotations));
    object.insert("metadata".to_owned(), in_order_of(&entries(original.get("metadata")), metadata));
    object.into()
}

/// Keys that `model` lacks come last.
fn in_order_of(model: &Map, mut entries: Map) -> Value {
    entries.sort_by_cached_key(|key, _| model.get_index_of(key).unwrap_or(usize::MAX));
    entries.into()
}
