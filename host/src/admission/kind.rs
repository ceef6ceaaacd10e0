//! What is the same for all objects of one type, and so is worked out once.

use super::check::GROUP;
use super::policy::{POLICY_KINDS, Policy};
use crate::kubernetes::{Shape, built_in_kinds};
use crate::model::ObjectType;
use crate::model::value::Value;

pub(super) struct Kind {
    pub shape: Shape,
    /// What rules call it, the likeliest first. Without its definition, a custom kind has several guesses.
    pub resources: Vec<String>,
    /// Nothing for a custom kind without its definition.
    pub is_namespaced: Option<bool>,
    /// The position of each policy that has a rule for it.
    pub policies: Vec<usize>,
}

impl Kind {
    /// `definition` is the `spec` of a custom kind's CustomResourceDefinition, if that is at hand.
    pub(super) fn of(object_type: ObjectType<'_>, definition: Option<&Value>, policies: &[Policy]) -> Self {
        let built_in = built_in_kinds(object_type.group).find(|(kind, _)| *kind == object_type.kind).map(|it| it.1);
        let defined = definition.and_then(|spec| Some(spec.get("scope")?.as_text()? == "Namespaced"));
        let resources = resources_of(object_type, definition);
        // The server runs no policy on a policy or a binding.
        let is_exempt = object_type.group == GROUP && POLICY_KINDS.iter().any(|it| object_type.kind.starts_with(it));
        let has_rule = |position: &usize| policies[*position].constraints.name_kind(object_type, &resources);
        let policies = if is_exempt { Vec::new() } else { (0..policies.len()).filter(has_rule).collect() };
        Self { shape: shape_of(object_type, definition), resources, is_namespaced: built_in.or(defined), policies }
    }
}

fn shape_of(object_type: ObjectType<'_>, definition: Option<&Value>) -> Shape {
    Shape::of_kind(object_type).unwrap_or_else(|| {
        let versions = definition.and_then(|spec| spec.get("versions"));
        let is_own = |version: &&Value| version.get("name").and_then(Value::as_text) == Some(object_type.version);
        let own = versions.into_iter().flat_map(Value::members).find(is_own);
        Shape::CustomKind(own.and_then(|version| version.under(&["schema", "openAPIV3Schema"])).cloned())
    })
}

fn resources_of(object_type: ObjectType<'_>, definition: Option<&Value>) -> Vec<String> {
    if let Some(plural) = definition.and_then(|spec| spec.under(&["names", "plural"])?.as_text()) {
        return vec![plural.to_owned()];
    }
    let kind = object_type.kind.to_ascii_lowercase();
    let plural = match kind.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if kind == "endpoints" => kind.clone(),
        _ if kind.ends_with(['s', 'x', 'z']) || kind.ends_with("ch") || kind.ends_with("sh") => format!("{kind}es"),
        _ => format!("{kind}s"),
    };
    if built_in_kinds(object_type.group).next().is_some() {
        vec![plural]
    } else {
        vec![plural, format!("{kind}s"), kind]
    }
}
