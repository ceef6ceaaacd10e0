//! A resource as a rule sees it, apart from its properties: as `resource`, and as an item of `related`.

use std::collections::BTreeSet;

use serde_json::json;

use crate::kubernetes::built_in_kinds;
use crate::model::value::{Map, Value};
use crate::model::{Ancestor, Resource, Unseen};

/// The fields of `resource`.
pub(super) const FIELDS: [&str; 8] = ["type", "name", "urn", "kind", "namespaced", "options", "provider", "ancestors"];

/// The value of each of [`FIELDS`].
pub(super) fn identity(resource: &Resource) -> Map {
    let values = [
        resource.type_token.as_str().into(),
        resource.secret_name.clone().unwrap_or_else(|| resource.name.as_str().into()),
        resource.urn.as_str().into(),
        resource.object_type().map_or("", |object| object.kind).into(),
        is_namespaced(resource),
        options(resource),
        provider(resource),
        Value::from_marked_json(&json!(resource.ancestors)),
    ];
    FIELDS.into_iter().map(str::to_owned).zip(values).collect()
}

/// `resource` as an item of `related`.
pub(super) fn related_item(resource: &Resource) -> Value {
    let mut item = identity(resource);
    item.insert("object".to_owned(), inputs(resource));
    item.insert("dependencies".to_owned(), dependencies(resource));
    item.insert("outputs".to_owned(), outputs(resource));
    item.into()
}

pub(super) fn inputs(resource: &Resource) -> Value {
    if resource.hidden.inputs { Unseen::Inputs.stand_in() } else { resource.props.clone() }
}

pub(super) fn outputs(resource: &Resource) -> Value {
    resource.outputs.clone().unwrap_or_else(|| Unseen::Need("outputs").stand_in())
}

/// The URNs that it names in `dependsOn`, and those that its inputs come from.
fn dependencies(resource: &Resource) -> Value {
    match options(resource).get("dependsOn") {
        Some(unknown) if unknown.contains(&Value::is_unknown) => unknown.clone(),
        _ => {
            let marks = resource.props.marks_within();
            let urns: BTreeSet<&str> =
                resource.depends_on().chain(marks.dependencies.iter().map(|urn| &**urn)).collect();
            urns.into_iter().map(Value::from).collect::<Vec<_>>().into()
        }
    }
}

/// Only the cluster knows the scope of a custom kind, unless the object names its namespace.
fn is_namespaced(resource: &Resource) -> Value {
    let Some(object) = resource.object_type() else { return false.into() };
    match built_in_kinds(object.group).find(|(kind, _)| *kind == object.kind) {
        Some((_, is_namespaced)) => is_namespaced.into(),
        None if resource.props.under(&["metadata", "namespace"]).is_some_and(|it| !it.is_null()) => true.into(),
        None => Unseen::Fact("resource.namespaced").stand_in(),
    }
}

fn options(Resource { options, hidden, .. }: &Resource) -> Value {
    let mut all = options.as_map().cloned().unwrap_or_default();
    for name in hidden.options.names() {
        all.entry(name.to_owned()).or_insert_with(|| Unseen::Options(hidden.options.only(name)).stand_in());
    }
    Value::from(all).marked(options.marks())
}

/// Whether a provider with this `name` is one that the engine has made. It adds the version, if there is one.
pub fn is_default_provider_name(name: &str) -> bool {
    name == "default" || name.starts_with("default_")
}

/// A default provider is named with its version in state, and not at all to a transform. Here it reads the same in both.
pub(super) fn provider(resource: &Resource) -> Value {
    let options = options(resource);
    let reference = options.get("provider");
    if let Some(unknown) = reference.filter(|reference| reference.is_unknown()) {
        return unknown.clone();
    }
    let urn = reference.and_then(Value::as_text).and_then(|text| text.rsplit_once("::")).map_or("", |(urn, _)| urn);
    let explicit = Ancestor::of_urn(urn).filter(|it| !is_default_provider_name(&it.name));
    let package = resource.type_token.split(':').next().unwrap_or_default();
    Value::from_marked_json(&match explicit {
        Some(Ancestor { type_token, name }) => json!({"urn": urn, "type": type_token, "name": name}),
        None => json!({"urn": "", "type": format!("pulumi:providers:{package}"), "name": "default"}),
    })
}
