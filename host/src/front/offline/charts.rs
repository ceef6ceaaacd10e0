//! The children of a Chart, a ConfigFile or a ConfigGroup, as the Kubernetes provider registers them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::helm::Helm;
use super::manifests::ManifestReader;
use super::props::drop_nulls;
use super::pull::pull;
use super::release;
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::chart::{
    CHART, ClusterFacts, Downloads, LocalChart, Render, Rendering, SecretTexts, Templating,
};
use crate::kubernetes::{Child, Children, Scopes};
use crate::model::Resource;
use crate::model::value::{Edit, Editor, Map, Marks, Pattern, Value};
use crate::project::WrittenProgram;

/// Renders charts without their provider.
pub(super) struct Charts {
    folder: PathBuf,
    helm: Helm,
    /// The project's name and the stack's config.
    stack: (String, BTreeMap<String, String>),
    downloads: Downloads,
    reader: Mutex<ManifestReader>,
    scopes: Mutex<Scopes>,
    /// By the chart's URN, the `namespace` of its provider, if that has one.
    provider_namespaces: Mutex<HashMap<String, Value>>,
}

/// Renders with the `helm` on PATH, for resources that come from no program. Their paths are relative to `folder`.
pub fn renderer(folder: &Path) -> Box<dyn Render> {
    Box::new(Arc::new(Charts::new(folder, None)))
}

impl Charts {
    /// For the program in `folder`.
    pub(super) fn new(folder: &Path, kube_version: Option<String>) -> Self {
        Self {
            folder: folder.to_owned(),
            helm: Helm { folder: folder.to_owned(), kube_version },
            stack: Default::default(),
            downloads: Downloads::default(),
            reader: Mutex::new(ManifestReader::new(folder)),
            scopes: Mutex::default(),
            provider_namespaces: Mutex::default(),
        }
    }

    /// The same, for a stack of `project` with this `config`.
    pub(super) fn with_config(self, project: &str, config: &BTreeMap<String, Value>) -> Self {
        let texts = config.iter().filter_map(|(key, value)| Some((key.clone(), value.spelling()?.into_owned())));
        Self { stack: (project.to_owned(), texts.collect()), ..self }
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

    /// The children of `chart`, among which are to be these `hooks`.
    pub(super) fn render(
        &self,
        chart: &Resource,
        namespace: &str,
        hooks: Vec<Resource>,
    ) -> Result<Vec<Child>, Diagnostic> {
        let mut children = self.children(chart, namespace, hooks, &mut self.reader.lock())?;
        // Under the engine a chart's secrets may come out plain, but here they are never shown.
        let secrets = SecretTexts::of(&chart.props);
        for child in &mut children {
            child.resource.props = secrets.mark(&child.resource.props);
        }
        Ok(children)
    }

    fn local_chart(&self, chart: &Resource) -> Result<LocalChart, String> {
        self.downloads.fetch(chart, &self.folder, "", |source, target| {
            pull(&self.helm, source, target).map_err(|error| error.cause().to_owned())
        })
    }

    fn template(&self, chart: &Resource, namespace: &str) -> Result<Vec<Resource>, Diagnostic> {
        // Without Helm, this error has the better hint.
        Helm::command()?;
        if chart.props.get("chart").and_then(Value::as_text).is_none() {
            return Err(Diagnostic::new("a Chart needs the property `chart`"));
        }
        let local = self.local_chart(chart).map_err(Diagnostic::new)?;
        self.helm.template(&Resource { props: local.in_place_of_source(&chart.props), ..chart.clone() }, namespace)
    }

    fn children(
        &self,
        chart: &Resource,
        namespace: &str,
        hooks: Vec<Resource>,
        reader: &mut ManifestReader,
    ) -> Result<Vec<Child>, Diagnostic> {
        let mut objects =
            if chart.type_token == CHART { self.template(chart, namespace)? } else { reader.read(&chart.props)? };
        objects.extend(hooks);
        let mut scopes = self.scopes.lock();
        scopes.learn(&objects);
        let children = Children::of(chart, Some(namespace), &scopes);
        objects.into_iter().map(|object| as_registered(object, chart, &children)).collect()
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

    fn cluster_facts(&self) -> ClusterFacts {
        if self.helm.kube_version.is_some() { ClusterFacts::Version } else { ClusterFacts::None }
    }

    fn fetch(&self, chart: &Resource) -> Result<LocalChart, String> {
        self.local_chart(chart)
    }

    fn open<'a>(&'a self, chart: &'a Resource) -> Result<Box<Rendering<'a>>, String> {
        if chart.type_token == CHART {
            Helm::command().map_err(|error| error.cause().to_owned())?;
        }
        Ok(Box::new(move |inputs| {
            let chart = Resource { props: inputs.clone(), ..chart.clone() };
            let namespace = self.namespace_of(&chart).ok_or("its provider's namespace is unknown")?;
            // These objects are dropped, so they do not count towards the program's.
            match self.children(&chart, &namespace, Vec::new(), &mut ManifestReader::new(&self.folder)) {
                Ok(children) => Ok(children.into_iter().map(|child| child.resource).collect()),
                Err(diagnostic) => Err(diagnostic.cause().to_owned()),
            }
        }))
    }

    fn open_template<'a>(&'a self, parent: &'a Resource) -> Result<Box<Templating<'a>>, String> {
        Helm::command().map_err(|error| error.cause().to_owned())?;
        let secrets = SecretTexts::of(&parent.props);
        Ok(Box::new(move |template| {
            release::render(&self.helm, template, &secrets).map_err(|error| error.cause().to_owned())
        }))
    }

    fn yaml_pieces(&self, group: &Resource) -> Option<Vec<String>> {
        let (project, config) = &self.stack;
        WrittenProgram { folder: &self.folder, project, config }.pieces_of(group, "yaml")
    }

    fn default_namespace(&self, parent: &Resource) -> Result<String, String> {
        self.provider_namespace(parent).ok_or_else(|| "its provider's namespace is unknown".to_owned())
    }
}
