//! A resource, as every way in presents it.

use serde_json::json;

use super::urn::Urn;
use super::value::{Anchor, Map, Marks, Path, Pattern, Value};
use super::{Ancestor, Deployment, Hidden, ObjectType};

/// Where a Kubernetes Secret holds its data. kubectl keeps a copy of the whole object in the annotation.
const SECRET_DATA: [&[&str]; 3] =
    [&["data"], &["stringData"], &["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"]];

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

/// A resource's identity, inputs and options.
#[derive(Clone, Debug)]
pub struct Resource {
    /// Its URN.
    pub urn: String,
    /// Its Pulumi type.
    pub type_token: String,
    /// Its Pulumi name, fit to show.
    pub name: String,
    /// Its real name, if that holds a secret and `name` only stands in for it.
    pub secret_name: Option<Value>,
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
    /// The inputs of its provider, where a step needs them.
    pub provider: Option<Value>,
    /// Its outputs, where a way in has them and a step may read them.
    pub outputs: Option<Value>,
    /// What cannot be seen of it here.
    pub hidden: Hidden,
}

impl Resource {
    /// A resource with no URN yet, no ancestors and no options.
    pub fn new(type_token: impl Into<String>, name: impl Into<String>, props: Value) -> Self {
        let type_token = type_token.into();
        Self {
            urn: String::new(),
            class: Class::of(&type_token),
            type_token,
            name: name.into(),
            secret_name: None,
            parent: None,
            ancestors: Vec::new(),
            props,
            options: Map::new().into(),
            provider: None,
            outputs: None,
            hidden: Hidden::default(),
        }
    }

    /// This custom resource with the type of what its provider creates. Its URN keeps the type that was registered.
    ///
    /// A type is shown everywhere, so one that a secret gives is an error.
    pub fn typed_as_created(self) -> Result<Self, String> {
        let Some(created) = ObjectType::in_place_of(&self.type_token, &self.props) else { return Ok(self) };
        if ["apiVersion", "kind"].iter().any(|key| self.props.get(key).is_some_and(Value::is_secret)) {
            return Err(format!("{} has a secret `apiVersion` or `kind`, and they differ from its type", self.label()));
        }
        Ok(Self { type_token: created.type_token(), class: Class::Custom, ..self })
    }

    /// How messages name it.
    pub fn label(&self) -> String {
        let kind = self.object_type().map_or(self.type_token.as_str(), |object| object.kind);
        format!("{kind} `{}`", self.name)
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

    /// The URNs in its option `dependsOn`.
    pub fn depends_on(&self) -> impl Iterator<Item = &str> {
        self.options.get("dependsOn").into_iter().flat_map(Value::members).filter_map(Value::as_text)
    }

    /// This resource as packs and reports see it: a Kubernetes Secret's data is secret, however it arrived.
    #[must_use]
    pub fn with_secret_data_marked(&self) -> Self {
        let mut marked = self.clone();
        if self.object_type().is_some_and(|object| (object.group, object.kind) == ("core", "Secret")) {
            for object in [&mut marked.props].into_iter().chain(&mut marked.outputs) {
                for keys in SECRET_DATA {
                    if let Some(data) = object.at_mut(&keys.iter().copied().collect::<Path>()) {
                        data.mark(&Marks::SECRET);
                    }
                }
            }
        }
        marked
    }

    /// Where `$pod` or `$podMetadata` is, if this is a workload that has a pod spec.
    pub fn anchor(&self, anchor: Anchor) -> Option<Path> {
        let template: Path = self.object_type()?.pod_template()?.iter().copied().collect();
        let spec = template.join("spec");
        // What lies below an unknown or a secret may be there.
        let may_be_there = self.props.along(&spec).any(|value| value.is_unknown() || value.is_secret());
        if !may_be_there && self.props.at(&spec).is_none_or(Value::is_null) {
            return None;
        }
        match anchor {
            Anchor::Pod => Some(spec),
            Anchor::PodMetadata => Some(template.join("metadata")),
            Anchor::Place => None,
        }
    }

    /// `pattern` from the top of the properties, unless it starts at a pod that this resource lacks.
    pub fn resolve(&self, pattern: &Pattern) -> Option<Pattern> {
        let start = pattern.anchor.map_or(Some(Path::default()), |anchor| self.anchor(anchor))?;
        Some(Pattern::below(&start, &pattern.selectors))
    }

    /// The names of its project and its stack, or empty texts. One export may hold several stacks, so the URN decides.
    pub fn project_and_stack<'a>(&'a self, deployment: &'a Deployment) -> (&'a str, &'a str) {
        match Urn::parse(&self.urn) {
            Some(urn) => (urn.project, urn.stack),
            None => (&deployment.project, &deployment.stack),
        }
    }

    /// What a pack is told of the run.
    pub(super) fn context(&self, deployment: &Deployment) -> Value {
        let (project, stack) = self.project_and_stack(deployment);
        let mut context = json!({
            "urn": self.urn, "project": project, "stack": stack, "preview": deployment.preview, "ancestors": self.ancestors,
        });
        if let Some(object) = self.object_type() {
            context["kubernetes"] = json!(object);
        }
        Value::from_marked_json(&context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_secrets_data_is_marked() {
        let props = Value::from_marked_json(&json!({"data": {"a": "b"}, "stringData": {}, "type": "Opaque"}));
        let marked = |type_token| {
            let props = Resource::new(type_token, "r", props.clone()).with_secret_data_marked().props;
            props.members().map(Value::is_secret).collect::<Vec<_>>()
        };
        assert_eq!(marked("kubernetes:core/v1:Secret"), [true, true, false]);
        assert_eq!(marked("kubernetes:core/v1:SecretPatch"), [true, true, false]);
        assert_eq!(marked("kubernetes:core/v1:ConfigMap"), [false; 3]);
    }

    #[test]
    fn an_object_has_the_type_that_its_inputs_give() {
        let typed = |declared: &str, inputs| {
            Resource::new(format!("kubernetes:{declared}"), "r", Value::from_marked_json(&inputs)).typed_as_created()
        };
        let pod = || json!({"apiVersion": "v1", "kind": "Pod"});
        for (declared, inputs, created) in [
            ("core/v1:ConfigMap", pod(), "core/v1:Pod"),
            ("a.test/v1:Pod", pod(), "core/v1:Pod"),
            ("/v1:Pod", pod(), "core/v1:Pod"),
            ("yaml/v2:ConfigFile", pod(), "core/v1:Pod"),
            ("helm.sh/v3:Other", pod(), "core/v1:Pod"),
            ("helm.sh/v3:Release", pod(), "helm.sh/v3:Release"),
            ("core/v1:PodPatch", pod(), "core/v1:PodPatch"),
            ("core/v1:Pod", json!({"apiVersion": "/v1", "kind": "Pod"}), "core/v1:Pod"),
            ("a.test/v1:Pod", json!({"kind": "Pod"}), "core/v1:Pod"),
            ("apps/v1:Deployment", json!({"kind": "Deployment"}), "apps/v1:Deployment"),
            ("core/v1:Pod", json!({"apiVersion": "v1", "kind": {"fn::unknown": null}}), "core/v1:Pod"),
            ("core/v1:Pod", json!({"apiVersion": "v1", "kind": {"fn::secret": "Pod"}}), "core/v1:Pod"),
        ] {
            let resource = typed(declared, inputs).unwrap();
            assert_eq!((resource.type_token, resource.class), (format!("kubernetes:{created}"), Class::Custom));
        }
        let refusal = typed("core/v1:ConfigMap", json!({"apiVersion": "v1", "kind": {"fn::secret": "Pod"}}));
        assert!(!refusal.unwrap_err().contains("Pod"));
    }

    #[test]
    fn the_context_names_the_stack_of_the_urn() {
        let context = |urn: &str| {
            let resource = Resource { urn: urn.into(), ..Resource::new("a:b:C", "r", Map::new().into()) };
            let context = resource.context(&Deployment::default());
            ["project", "stack"].map(|key| context.get(key).unwrap().as_text().unwrap().to_owned())
        };
        assert_eq!(context("urn:pulumi:prod::shop::a:b:C::r"), ["shop", "prod"]);
        assert_eq!(context("urn:inlay:manifest::a:b:C::r::s"), ["", ""]);
    }
}
