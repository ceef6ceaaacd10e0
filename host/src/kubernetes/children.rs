//! The one naming of children: the resource that the Kubernetes provider registers for an object.
//!
//! It is called `PREFIX:NAMESPACE/NAME`, or `PREFIX:NAME` if it lies in no namespace. A Release's objects are never
//! registered, but steps see them in the same way.

use super::objects::own_name;
use super::scope::{Scopes, looks_namespaced};
use crate::model::value::{Data, Map, Value};
use crate::model::{ObjectType, Resource};

/// Names the children of one Chart, Release, ConfigFile or ConfigGroup.
pub struct Children<'a> {
    prefix: &'a str,
    namespace: Option<&'a str>,
    scopes: &'a Scopes,
}

/// An object as a child. It has no URN or parent yet.
pub struct Child {
    /// The resource.
    pub resource: Resource,
    /// Whether it was given the default namespace, for want of its own.
    pub has_default_namespace: bool,
    /// Whether its kind was taken to be namespaced, if that is a guess.
    pub guessed_scope: Option<bool>,
}

impl<'a> Children<'a> {
    /// The namespace that `parent` states for objects without one. Otherwise its provider's holds.
    pub fn stated_namespace(parent: &Resource) -> Option<&Value> {
        parent.props.get("namespace").filter(|namespace| !namespace.is_null() && namespace.as_text() != Some(""))
    }

    /// For the children of `parent`. Those without a namespace get `namespace`.
    pub fn of(parent: &'a Resource, namespace: Option<&'a str>, scopes: &'a Scopes) -> Self {
        let prefix = parent.props.get("resourcePrefix").and_then(Value::as_text).unwrap_or(&parent.name);
        Self { prefix, namespace, scopes }
    }

    /// The child for an object, as a stream gives it.
    pub fn child(&self, object: &Resource) -> Child {
        let mut props = object.props.clone();
        let (mut has_default_namespace, mut guessed_scope) = (false, None);
        let own_namespace = object.props.under(&["metadata", "namespace"]).and_then(Value::spelling);
        if own_namespace.is_none_or(|namespace| namespace.is_empty())
            && let Some(object_type) = ObjectType::parse(&object.type_token)
        {
            let known_scope = self.scopes.is_namespaced(object_type);
            let is_namespaced = known_scope.unwrap_or_else(|| looks_namespaced(object_type.kind));
            if known_scope.is_none() {
                guessed_scope = Some(is_namespaced);
            }
            if is_namespaced
                && let Some(namespace) = self.namespace
                && let Some(metadata) = metadata_of(&mut props)
            {
                metadata.insert("namespace".to_owned(), namespace.into());
                has_default_namespace = true;
            }
        }
        let resource = Resource::new(&object.type_token, self.prefixed(&own_name(&props)), props);
        Child { resource, has_default_namespace, guessed_scope }
    }

    /// The name of a child that is called `name` among its siblings.
    pub fn prefixed(&self, name: &str) -> String {
        if self.prefix.is_empty() { name.to_owned() } else { format!("{}:{name}", self.prefix) }
    }

    /// Takes the default namespace out of a child's `props` again, unless a step has changed it.
    pub fn remove_default_namespace(&self, props: &mut Value) {
        if let Some(metadata) = metadata_of(props)
            && metadata.get("namespace").and_then(Value::as_text) == self.namespace
        {
            metadata.shift_remove("namespace");
        }
    }
}

/// An object whose metadata is no map is the API server's to refuse.
fn metadata_of(object: &mut Value) -> Option<&mut Map> {
    match object.at_mut(&["metadata".into()])?.data_mut() {
        Data::Map(entries) => Some(entries),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_child_is_named_by_its_prefix_its_scope_and_its_namespace() {
        let mut scopes = Scopes::default();
        let spec = json!({"group": "a.test", "names": {"kind": "Zone"}, "scope": "Cluster"});
        let definition = Value::from_marked_json(&json!({"kind": "CustomResourceDefinition", "spec": spec}));
        scopes.learn(&[Resource::new("", "", definition)]);
        for (inputs, (api_version, kind), metadata, name) in [
            (json!({}), ("v1", "ConfigMap"), json!({"name": "x"}), "web:demo/x"),
            (json!({}), ("v1", "ConfigMap"), json!({"name": "x", "namespace": "own"}), "web:own/x"),
            (json!({}), ("v1", "Namespace"), json!({"name": "x"}), "web:x"),
            (json!({}), ("a.test/v1", "Zone"), json!({"name": "x"}), "web:x"),
            (json!({"resourcePrefix": "p"}), ("a.test/v1", "Other"), json!({"name": "x"}), "p:demo/x"),
            (json!({"resourcePrefix": ""}), ("v1", "ConfigMap"), json!({"name": "x"}), "demo/x"),
        ] {
            let parent = Resource::new("a:b:C", "web", Value::from_marked_json(&inputs));
            let object = Value::from_marked_json(&json!({"metadata": metadata}));
            let object = Resource::new(ObjectType::of(api_version, kind).type_token(), "", object);
            let child = Children::of(&parent, Some("demo"), &scopes).child(&object);
            assert_eq!(child.resource.name, name);
            assert_eq!(child.guessed_scope.is_some(), kind == "Other");
        }
    }
}
