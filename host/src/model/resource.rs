//! A resource, as every way in presents it.

use serde::Serialize;
use serde_json::json;

use super::ObjectType;
use crate::model::value::{Anchor, Map, Path, Value};

/// The type of the resource at the root of every stack.
pub const STACK_TYPE: &str = "pulumi:pulumi:Stack";

/// The run that resources belong to.
#[derive(Clone, Debug, Default)]
pub struct Deployment {
    /// The Pulumi project, or nothing for a manifest stream.
    pub project: String,
    /// The Pulumi stack, or nothing for a manifest stream.
    pub stack: String,
    /// Whether values may be unknown.
    pub preview: bool,
}

impl Deployment {
    /// The URN that the engine gives a resource under `parent`, which is a URN or nothing.
    pub fn urn(&self, parent: &str, type_token: &str, name: &str) -> String {
        let above = split_urn(parent).map(|(types, _)| types).filter(|types| *types != STACK_TYPE);
        let above = above.map(|types| format!("{types}$")).unwrap_or_default();
        format!("urn:pulumi:{}::{}::{above}{type_token}::{name}", self.stack, self.project)
    }
}

/// A URN's types, from the topmost ancestor's to the resource's own and joined by `$`, and its name.
fn split_urn(urn: &str) -> Option<(&str, &str)> {
    let mut parts = urn.splitn(4, "::").skip(2);
    parts.next().zip(parts.next())
}

/// Which steps reach a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Something that a provider manages. Any step reaches it.
    Custom,
    /// A component, such as a Chart. Only a step that names its type reaches it.
    Component,
    /// An explicit provider. Only a step that names its type reaches it.
    Provider,
}

/// A resource above another.
#[derive(Clone, Debug, Serialize)]
pub struct Ancestor {
    /// Its Pulumi type.
    #[serde(rename = "type")]
    pub type_token: String,
    /// Its Pulumi name.
    pub name: String,
}

impl Ancestor {
    /// The resource that `urn` names, unless that is the stack.
    pub fn of_urn(urn: &str) -> Option<Self> {
        let (types, name) = split_urn(urn)?;
        let type_token = types.rsplit('$').next().filter(|own| *own != STACK_TYPE)?;
        Some(Self { type_token: type_token.to_owned(), name: name.to_owned() })
    }
}

/// A resource's identity, inputs and options.
#[derive(Clone, Debug)]
pub struct Resource {
    /// Its URN.
    pub urn: String,
    /// Its Pulumi type.
    pub type_token: String,
    /// Its Pulumi name.
    pub name: String,
    /// Which steps reach it.
    pub class: Class,
    /// The URN of its parent, which may be the stack.
    pub parent: Option<String>,
    /// The resources above it, the parent first, without the stack.
    pub ancestors: Vec<Ancestor>,
    /// Its input properties: a map.
    pub props: Value,
    /// Its options, under Pulumi YAML's names: a map.
    pub options: Value,
}

impl Resource {
    /// A resource with no URN yet, no ancestors and no options.
    pub fn new(type_token: impl Into<String>, name: impl Into<String>, props: Value) -> Self {
        let type_token = type_token.into();
        let class = Class::of(&type_token);
        let options = Map::new().into();
        Self {
            urn: String::new(),
            type_token,
            name: name.into(),
            class,
            parent: None,
            ancestors: Vec::new(),
            props,
            options,
        }
    }

    /// Its group, version and kind, if it is a Kubernetes object.
    pub fn object_type(&self) -> Option<ObjectType<'_>> {
        let mut object = ObjectType::parse(&self.type_token)?;
        // Pulumi's `DeploymentPatch` is a Deployment, but a custom kind may really end so.
        if self.props.get("kind").and_then(Value::as_text) != Some(object.kind) {
            object.kind = object.kind.strip_suffix("Patch").unwrap_or(object.kind);
        }
        Some(object)
    }

    /// Whether it is one of the Kubernetes provider's components, whose children are rendered from its inputs.
    pub fn renders_children(&self) -> bool {
        self.class == Class::Component && self.type_token.starts_with("kubernetes:")
    }

    /// The ancestors that a child of this resource has.
    pub fn ancestors_of_child(&self) -> Vec<Ancestor> {
        Ancestor::of_urn(&self.urn).into_iter().chain(self.ancestors.iter().cloned()).collect()
    }

    /// Where `$pod` or `$podMetadata` is, if this is a workload that has a pod spec.
    pub fn anchor(&self, anchor: Anchor) -> Option<Path> {
        let template: Path = self.object_type()?.pod_template()?.iter().copied().collect();
        let spec = template.join("spec");
        // What lies below an unknown or a secret may be there.
        let hidden = self.props.along(&spec).any(|value| value.is_unknown() || value.is_secret());
        (hidden || self.props.at(&spec).is_some_and(|spec| !spec.is_null())).then(|| match anchor {
            Anchor::Pod => spec.clone(),
            Anchor::PodMetadata => template.join("metadata"),
        })
    }

    pub(super) fn context(&self, deployment: &Deployment) -> Value {
        let Deployment { project, stack, preview } = deployment;
        let mut context = json!({"project": project, "stack": stack, "preview": preview, "ancestors": self.ancestors});
        if let Some(object) = self.object_type() {
            context["kubernetes"] = json!(object);
        }
        Value::from_marked_json(&context)
    }
}

impl Class {
    /// The class that a type alone tells. Other components look custom until the engine says otherwise.
    pub fn of(type_token: &str) -> Self {
        let packaged = ["kubernetes:yaml", "kubernetes:kustomize"]
            .iter()
            .any(|module| type_token.strip_prefix(module).is_some_and(|rest| rest.starts_with(['/', ':'])));
        let chart = type_token.starts_with("kubernetes:helm.sh/") && type_token.ends_with(":Chart");
        if type_token.starts_with("pulumi:providers:") {
            Self::Provider
        } else if packaged || chart || type_token.starts_with("inlay:") {
            Self::Component
        } else {
            Self::Custom
        }
    }
}
