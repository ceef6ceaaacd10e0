//! The children of a Chart, a ConfigFile or a ConfigGroup, as the Kubernetes provider registers them.

use super::manifests::ManifestReader;
use super::resource::drop_nulls;
use super::{Error, Evaluator};
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::chart::{self, CHART, Carried, SecretTexts};
use crate::model::value::{Edit, Editor, Map, Marks, Path, Pattern, Value};
use crate::model::{ObjectType, Resource};

fn text<'a>(value: &'a Value, keys: &[&str]) -> Option<&'a str> {
    value.under(keys)?.as_text()
}

fn set(object: &mut Value, keys: &[&str], text: &str) {
    let pattern = Pattern::below(&keys.iter().copied().collect::<Path>(), &[]);
    let mut editor = Editor::new(object.clone());
    let selection = editor.select(&pattern.selectors);
    // An object whose metadata is no map is the API server's to refuse.
    let _ = editor.apply(&pattern, selection, &Edit::Set(text.into()), &Marks::default());
    *object = editor.finish().0;
}

impl Evaluator<'_> {
    /// Registers the children of the resource at `place`, if it has any.
    pub(super) fn expand(&mut self, place: usize, path: &Path) -> Result<(), Error> {
        let component = self.resources[place].resource.clone();
        let Resource { type_token, name, props, .. } = &component;
        if !chart::TYPES.contains(&type_token.as_str()) {
            if component.renders_children() {
                self.warn(&format!("children not evaluated: `{name}` is a `{type_token}`, which needs its provider"));
            }
            return Ok(());
        }
        let provided = match self.provider_of(&component) {
            Some(provider) => provider.props.get("namespace").cloned(),
            None => self.config.get("kubernetes:namespace"),
        };
        let namespace = props.get("namespace").cloned().or(provided).unwrap_or_else(|| "default".into());
        let Some(namespace) = namespace.as_text() else {
            self.warn(&format!("children not evaluated: the namespace of `{name}`'s provider is unknown"));
            return Ok(());
        };
        let mut carried = Carried::default();
        if self.resources[place].carries_outputs() {
            let defaults = chart::defaults(props, &self.folder);
            let render = &mut |inputs: &Value| {
                // A trial's objects are dropped, so they do not count towards the program's.
                let reader = std::mem::replace(&mut self.manifest_reader, ManifestReader::new());
                let children = self.children(&component, inputs, namespace);
                self.manifest_reader = reader;
                children.map_err(|error| error.cause().to_owned())
            };
            carried = chart::carry(props, defaults.as_ref(), render);
            self.reporter.warn(crate::steps::shortfalls(&component, &carried));
        }
        let inputs = carried.inputs.as_ref().unwrap_or(props);
        // The provider renders nothing then, which the user has been warned of.
        if inputs.contains(&Value::is_unknown) {
            return Ok(());
        }
        // Under the engine a chart's secrets may come out plain, but here they are never shown.
        let secrets = SecretTexts::of(props);
        for mut child in
            self.children(&component, inputs, namespace).map_err(|it| it.at(self.program.locate_key(path)))?
        {
            child.props = secrets.mark(&carried.mark(&child));
            self.register(child, Some(place), false, path)?;
        }
        Ok(())
    }

    /// The children that `component` would have with these `inputs`.
    fn children(&mut self, component: &Resource, inputs: &Value, namespace: &str) -> Result<Vec<Resource>, Diagnostic> {
        let component = Resource { props: inputs.clone(), ..component.clone() };
        let objects = if component.type_token == CHART {
            self.render_chart(&component, namespace)
        } else {
            self.manifests(inputs)
        }?;
        self.learn_scopes(&objects);
        objects.into_iter().map(|object| self.child(&component, object, namespace)).collect()
    }

    fn learn_scopes(&mut self, objects: &[Value]) {
        for definition in objects.iter().filter(|object| text(object, &["kind"]) == Some("CustomResourceDefinition")) {
            if let Some((group, kind)) =
                text(definition, &["spec", "group"]).zip(text(definition, &["spec", "names", "kind"]))
            {
                let namespaced = text(definition, &["spec", "scope"]) == Some("Namespaced");
                self.custom_scopes.insert((group.to_owned(), kind.to_owned()), namespaced);
            }
        }
    }

    fn is_namespaced(&mut self, object @ ObjectType { group, kind, .. }: ObjectType<'_>) -> bool {
        if let Some(namespaced) = self.custom_scopes.get(&(group.to_owned(), kind.to_owned())) {
            return *namespaced;
        }
        let namespaced = object.is_likely_namespaced();
        if object.is_built_in() {
            return namespaced;
        }
        let guess = if namespaced { "namespaced" } else { "cluster-wide" };
        self.warn(&format!("only the cluster knows the scope of `{kind}`, which is part of its URN; taken as {guess}"));
        namespaced
    }

    fn child(&mut self, component: &Resource, object: Value, namespace: &str) -> Result<Resource, Diagnostic> {
        let field = |keys| text(&object, keys).filter(|text| !text.is_empty());
        let (api_version, kind) = (field(&["apiVersion"]).unwrap_or_default(), field(&["kind"]).unwrap_or_default());
        let object_type = ObjectType::of(api_version, kind);
        let own_name =
            field(&["metadata", "name"]).ok_or_else(|| Diagnostic::new(format!("a {kind} has no `metadata.name`")))?;
        let mut props = object.clone();
        drop_nulls(&mut props);
        let mut own_namespace = field(&["metadata", "namespace"]);
        if own_namespace.is_none() && self.is_namespaced(object_type) {
            set(&mut props, &["metadata", "namespace"], namespace);
            own_namespace = Some(namespace);
        }
        if component.props.get("skipAwait").is_some_and(Value::is_true) {
            set(&mut props, &["metadata", "annotations", "pulumi.com/skipAwait"], "true");
        }
        let prefix = text(&component.props, &["resourcePrefix"]).unwrap_or(&component.name);
        let name = own_namespace.map_or(own_name.to_owned(), |namespace| format!("{namespace}/{own_name}"));
        let name = if prefix.is_empty() { name } else { format!("{prefix}:{name}") };
        let mut child = Resource::new(object_type.type_token(), name, props);
        if component.type_token == CHART
            && field(&["metadata", "annotations", "helm.sh/resource-policy"]) == Some("keep")
        {
            child.options = Map::from_iter([("retainOnDelete".to_owned(), true.into())]).into();
        }
        Ok(child)
    }
}
