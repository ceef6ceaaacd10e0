//! Rendering charts under the engine, with the configuration of each chart's own provider.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use parking_lot::Mutex;
use serde_json::json;
use tokio::runtime::Handle;

use super::providers::{EngineProviders, Providers, VERSION, provider_urn};
use super::renderer::Renderer;
use super::{Plugins, template};
use crate::kubernetes::chart::{
    CHART, CONFIG_GROUP, ClusterFacts, Downloads, LocalChart, Render, Rendering, Templating,
};
use crate::model::value::{Data, Map, Secrets, Value};
use crate::model::{Deployment, Resource};
use crate::project::WrittenProgram;

const HELM_SETTINGS: &str = "helmReleaseSettings";

/// Renders with private copies of the Kubernetes provider. Its methods block, so no async thread may call them.
pub struct Charts {
    providers: Providers,
    deployment: Deployment,
    plugins: Plugins,
    runtime: Handle,
    downloads: Downloads,
    /// The default namespace of each provider that has been asked, by its URN.
    namespaces: Mutex<HashMap<Option<String>, String>>,
}

/// A copy of a provider, which is ended when this is dropped.
struct Running<'a> {
    renderer: Renderer,
    runtime: &'a Handle,
}

impl Running<'_> {
    fn render(&self, chart: &Resource, inputs: &Value) -> Result<Vec<Resource>, String> {
        self.runtime.block_on(self.renderer.render(chart, inputs))
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.runtime.block_on(self.renderer.stop());
    }
}

impl Charts {
    /// For a transform.
    pub(super) fn for_transform(providers: Arc<EngineProviders>, deployment: Deployment, plugins: Plugins) -> Self {
        Self::new(Providers::Engine(providers), deployment, plugins, Handle::current())
    }

    /// For the Releases of a stack's state.
    pub fn for_state(plugins: Plugins, runtime: Handle) -> Self {
        Self::new(Providers::Stored, Deployment::default(), plugins, runtime)
    }

    pub(super) fn new(providers: Providers, deployment: Deployment, plugins: Plugins, runtime: Handle) -> Self {
        Self { providers, deployment, plugins, runtime, downloads: Downloads::default(), namespaces: Mutex::default() }
    }

    fn provider_config(&self, chart: &Resource) -> anyhow::Result<Map> {
        self.providers.config(chart)
    }

    fn start_for(&self, chart: &Resource) -> Result<Running<'_>, String> {
        self.provider_config(chart).and_then(|config| self.start(&config)).map_err(|error| format!("{error:#}"))
    }

    fn start(&self, config: &Map) -> anyhow::Result<Running<'_>> {
        let program = self.plugins.find("resource", "kubernetes", config.get(VERSION).and_then(Value::as_text));
        let program = program.context("cannot find `pulumi-resource-kubernetes`")?;
        let renderer = self.runtime.block_on(Renderer::start(&program, config, &self.deployment))?;
        Ok(Running { renderer, runtime: &self.runtime })
    }

    /// Has a provider with `config` download the chart that `source` names, into `target` as its cache.
    fn download(&self, mut config: Map, source: &Value, target: &Path) -> anyhow::Result<()> {
        let mut settings = helm_settings(&config);
        let usual_cache = settings.get("repositoryCache").and_then(|it| it.as_str()).map(PathBuf::from);
        // Helm downloads nothing unless its cache has the index of every repository that the user has added.
        if let Some(Ok(entries)) = usual_cache.as_ref().or(self.plugins.helm_cache.as_ref()).map(std::fs::read_dir) {
            for entry in entries.flatten().filter(|entry| entry.file_name().to_string_lossy().ends_with("-index.yaml"))
            {
                std::fs::copy(entry.path(), target.join(entry.file_name())).context("cannot copy Helm's indexes")?;
            }
        }
        settings.insert("repositoryCache".to_owned(), json!(target));
        config.insert(HELM_SETTINGS.to_owned(), json!(settings).to_string().into());

        // Helm refuses this name once it has the chart, and before it renders anything.
        let mut inputs = source.clone();
        if let Data::Map(entries) = inputs.data_mut() {
            entries.insert("name".to_owned(), "?".into());
        }
        match self.start(&config)?.render(&Resource::new(CHART, "download", inputs.clone()), &inputs) {
            Err(why) if !why.contains("release name") => Err(anyhow!(why)),
            _ => Ok(()),
        }
    }

    /// A provider that states no namespace takes its kubeconfig's. It tells which by giving that to an object.
    fn ask_for_namespace(&self, parent: &Resource) -> anyhow::Result<String> {
        let config = self.provider_config(parent)?;
        if let Some(stated) = config.get("namespace").and_then(Value::as_text).filter(|stated| !stated.is_empty()) {
            return Ok(stated.to_owned());
        }
        let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "probe"}});
        let group = Resource::new(CONFIG_GROUP, "probe", Value::from_marked_json(&json!({"objs": [object]})));
        // Its message could quote a kubeconfig.
        let children = self.start(&config)?.render(&group, &group.props).map_err(|_| anyhow!("its provider failed"))?;
        let namespace = children.first().and_then(|child| child.props.under(&["metadata", "namespace"])?.as_text());
        Ok(namespace.context("its provider names none")?.to_owned())
    }
}

/// A provider's settings for Helm, which an SDK may have sent as JSON text.
fn helm_settings(config: &Map) -> serde_json::Map<String, serde_json::Value> {
    let Some(settings) = config.get(HELM_SETTINGS) else { return serde_json::Map::new() };
    let text = settings.as_text().map_or_else(|| settings.to_json(Secrets::Expose).to_string(), str::to_owned);
    serde_json::from_str(&text).unwrap_or_default()
}

impl Render for Charts {
    /// The engine starts every plugin in the program's folder.
    fn folder(&self) -> &Path {
        Path::new("")
    }

    fn cluster_facts(&self) -> ClusterFacts {
        if self.providers.reach_clusters() { ClusterFacts::VersionAndApis } else { ClusterFacts::None }
    }

    fn fetch(&self, chart: &Resource) -> Result<LocalChart, String> {
        let config = self.provider_config(chart).map_err(|error| format!("{error:#}"))?;
        let settings = json!(helm_settings(&config)).to_string();
        self.downloads.fetch(chart, self.folder(), &settings, |source, target| {
            self.download(config, source, target).map_err(|error| format!("{error:#}"))
        })
    }

    fn open<'a>(&'a self, chart: &'a Resource) -> Result<Box<Rendering<'a>>, String> {
        let running = self.start_for(chart)?;
        if chart.type_token != CHART {
            return Ok(Box::new(move |inputs| running.render(chart, inputs)));
        }
        let local = self.fetch(chart)?;
        Ok(Box::new(move |inputs| running.render(chart, &local.in_place_of_source(inputs))))
    }

    fn open_template<'a>(&'a self, parent: &'a Resource) -> Result<Box<Templating<'a>>, String> {
        let (running, has_cluster) = (self.start_for(parent)?, self.providers.reach_clusters());
        Ok(Box::new(move |template| {
            let Running { renderer, runtime } = &running;
            runtime.block_on(template::render(renderer, template, has_cluster))
        }))
    }

    fn yaml_pieces(&self, group: &Resource) -> Option<Vec<String>> {
        let Providers::Engine(providers) = &self.providers else { return None };
        let config = &providers.config;
        WrittenProgram { folder: self.folder(), project: &self.deployment.project, config }.pieces_of(group, "yaml")
    }

    fn default_namespace(&self, parent: &Resource) -> Result<String, String> {
        let provider = provider_urn(parent).map(str::to_owned);
        let mut namespaces = self.namespaces.lock();
        if let Some(known) = namespaces.get(&provider) {
            return Ok(known.clone());
        }
        let namespace = self.ask_for_namespace(parent).map_err(|error| format!("{error:#}"))?;
        namespaces.insert(provider, namespace.clone());
        Ok(namespace)
    }
}
