//! Rendering charts under the engine, with the configuration of each chart's own provider.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use parking_lot::Mutex;
use serde_json::json;
use tokio::runtime::Handle;

use super::renderer::Renderer;
use super::{Plugins, engine};
use crate::kubernetes::chart::{CONFIG_GROUP, Render, Rendering};
use crate::model::value::{Map, Value};
use crate::model::{Deployment, Resource};

/// Renders with private copies of the Kubernetes provider. Its methods block, so no async thread may call them.
pub struct Charts {
    monitor_address: String,
    /// The default Kubernetes provider's inputs.
    default_config: Map,
    deployment: Deployment,
    plugins: Plugins,
    runtime: Handle,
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
    /// `config` is the stack's.
    pub fn new(
        monitor_address: &str,
        config: &BTreeMap<String, String>,
        deployment: Deployment,
        plugins: Plugins,
    ) -> Self {
        let mut default_config = Map::new();
        for (key, text) in config {
            if let Some(own_key) = key.strip_prefix("kubernetes:") {
                default_config.insert(own_key.to_owned(), text.as_str().into());
            }
        }
        let (monitor_address, runtime) = (monitor_address.to_owned(), Handle::current());
        Self { monitor_address, default_config, deployment, plugins, runtime, namespaces: Mutex::default() }
    }

    fn provider_config(&self, chart: &Resource) -> anyhow::Result<Map> {
        let Some(urn) = provider_urn(chart) else { return Ok(self.default_config.clone()) };
        let config = self.runtime.block_on(engine::state_of(&self.monitor_address, urn))?;
        ensure!(!config.contains(&Value::is_unknown), "its provider's configuration is unknown");
        config.as_map().cloned().context("its provider has no configuration")
    }

    fn start(&self, config: &Map) -> anyhow::Result<Running<'_>> {
        let program =
            self.plugins.find("resource", "kubernetes").context("cannot find `pulumi-resource-kubernetes`")?;
        let renderer = self.runtime.block_on(Renderer::start(&program, config, &self.deployment))?;
        Ok(Running { renderer, runtime: &self.runtime })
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

/// The URN of the provider of `chart`, unless that is the default one. The engine names a provider as `URN::ID`.
fn provider_urn(chart: &Resource) -> Option<&str> {
    let named = chart.options.get("provider").or_else(|| chart.options.under(&["providers", "kubernetes"]))?;
    Some(named.as_text()?.rsplit_once("::")?.0)
}

impl Render for Charts {
    /// The engine starts every plugin in the program's folder.
    fn folder(&self) -> &Path {
        Path::new("")
    }

    fn open<'a>(&'a self, chart: &'a Resource) -> Result<Box<Rendering<'a>>, String> {
        let running = self.provider_config(chart).and_then(|config| self.start(&config));
        let running = running.map_err(|error| format!("{error:#}"))?;
        Ok(Box::new(move |inputs| running.render(chart, inputs)))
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
