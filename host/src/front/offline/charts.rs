//! The children of a Chart, a ConfigFile or a ConfigGroup, as the Kubernetes provider registers them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::helm::Helm;
use super::manifests::ManifestReader;
use super::props::drop_nulls;
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::chart::{CHART, Render, Rendering, SecretTexts};
use crate::kubernetes::{Child, Children, Scopes};
use crate::model::Resource;
use crate::model::value::{Edit, Editor, Map, Marks, Pattern, Value};

/// Renders charts without their provider.
pub(super) struct Charts {
    folder: PathBuf,
    helm: Helm,
    reader: Mutex<ManifestReader>,
    scopes: Mutex<Scopes>,
    /// By the chart's URN, the `namespace` of its provider, if that has one.
    provider_namespaces: Mutex<HashMap<String, Value>>,
}

impl Charts {
    /// For the program in `folder`.
    pub(super) fn new(folder: &Path, kube_version: Option<String>) -> Self {
        Self {
            folder: folder.to_owned(),
            helm: Helm { folder: folder.to_owned(), kube_version },
            reader: Mutex::new(ManifestReader::new(folder)),
            scopes: Mutex::default(),
            provider_namespaces: Mutex::default(),
        }
    }

    pub(super) fn set_provider_namespace(&self, chart: &Resource, namespace: Option<Value>) {
        self.provider_namespaces.lock().extend(namespace.map(|namespace| (chart.urn.clone(), namespace)));
    }

    /// The namespace of those children of `chart` that state none, unless it is unknown.
    pub(super) fn namespace_of(&self, chart: &Resource) -> Option<String> {
        match Children::stated_namespace(chart) {
            Some(stated) => stated.as_text().map(str::to_owned),
            None => self.provider_namespace(chart),
        }
    }

    fn provider_namespace(&self, chart: &Resource) -> Option<String> {
        match self.provider_namespaces.lock().get(&chart.urn) {
            Some(namespace) => namespace.as_text().map(str::to_owned),
            None => Some("default".to_owned()),
        }
    }

    /// The children that `chart` has with these `inputs`.
    pub(super) fn render(&self, chart: &Resource, inputs: &Value, namespace: &str) -> Result<Vec<Child>, Diagnostic> {
        let mut children = self.children(chart, inputs, namespace, &mut self.reader.lock())?;
        // Under the engine a chart's secrets may come out plain, but here they are never shown.
        let secrets = SecretTexts::of(&chart.props);
        for child in &mut children {
            child.resource.props = secrets.mark(&child.resource.props);
        }
        Ok(children)
    }

    fn children(
        &self,
        chart: &Resource,
        inputs: &Value,
        namespace: &str,
        reader: &mut ManifestReader,
    ) -> Result<Vec<Child>, Diagnostic> {
        let chart = Resource { props: inputs.clone(), ..chart.clone() };
        let objects =
            if chart.type_token == CHART { self.helm.template(&chart, namespace)? } else { reader.read(inputs)? };
        let mut scopes = self.scopes.lock();
        scopes.learn(&objects);
        let children = Children::of(&chart, Some(namespace), &scopes);
        objects.into_iter().map(|object| as_registered(object, &chart, &children)).collect()
    }
}

/// `object` with what the provider does to it on its way to the engine.
fn as_registered(mut object: Resource, chart: &Resource, children: &Children<'_>) -> Result<Child, Diagnostic> {
    let text = |keys: &[&str]| object.props.under(keys).and_then(Value::as_text).unwrap_or_default();
    if text(&["metadata", "name"]).is_empty() {
        return Err(Diagnostic::new(format!("a {} has no `metadata.name`", text(&["kind"]))));
    }
    let is_kept = chart.type_token == CHART && text(&["metadata", "annotations", "helm.sh/resource-policy"]) == "keep";
    drop_nulls(&mut object.props);
    let mut child = children.child(&object);
    if chart.props.get("skipAwait").is_some_and(Value::is_true) {
        child.resource.props = annotated(&child.resource.props, "pulumi.com/skipAwait", "true");
    }
    if is_kept {
        child.resource.options = Map::from_iter([("retainOnDelete".to_owned(), true.into())]).into();
    }
    Ok(child)
}

fn annotated(object: &Value, key: &str, text: &str) -> Value {
    let pattern = Pattern::below(&["metadata".into(), "annotations".into(), key.into()], &[]);
    let mut editor = Editor::new(object.clone());
    let selection = editor.select(&pattern.selectors);
    // An object whose annotations are no map is the API server's to refuse.
    let _ = editor.apply(&pattern, selection, &Edit::Set(text.into()), &Marks::default());
    editor.finish().0
}

impl Render for Arc<Charts> {
    fn folder(&self) -> &Path {
        &self.folder
    }

    fn open<'a>(&'a self, chart: &'a Resource) -> Result<Box<Rendering<'a>>, String> {
        let namespace = self.namespace_of(chart).ok_or("its namespace is unknown")?;
        Ok(Box::new(move |inputs| {
            // These objects are dropped, so they do not count towards the program's.
            match self.children(chart, inputs, &namespace, &mut ManifestReader::new(&self.folder)) {
                Ok(children) => Ok(children.into_iter().map(|child| child.resource).collect()),
                Err(diagnostic) => Err(diagnostic.cause().to_owned()),
            }
        }))
    }

    fn default_namespace(&self, parent: &Resource) -> Result<String, String> {
        self.provider_namespace(parent).ok_or_else(|| "its provider's namespace is unknown".to_owned())
    }
}
