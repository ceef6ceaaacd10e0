//! The configuration of a resource's provider.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Context, ensure};
use parking_lot::Mutex;
use tokio::runtime::Handle;

use super::engine;
use crate::model::Resource;
use crate::model::value::{Map, Value};

/// The key of a provider's configuration, and the option of a resource, that names the version of its plugin.
pub(super) const VERSION: &str = "version";

/// The providers of a deployment, as a transform can learn of them. The engine shows it none.
pub(super) struct EngineProviders {
    monitor_address: String,
    /// The stack's config, which holds that of the default providers.
    pub config: BTreeMap<String, String>,
    secret_keys: Vec<String>,
    runtime: Handle,
    /// The inputs of each that has been asked for, by its URN.
    known: Mutex<HashMap<String, Value>>,
}

impl EngineProviders {
    pub(super) fn new(monitor_address: &str, config: &BTreeMap<String, String>, secret_keys: &[String]) -> Arc<Self> {
        let (monitor_address, config, secret_keys) = (monitor_address.to_owned(), config.clone(), secret_keys.to_vec());
        Arc::new(Self { monitor_address, config, secret_keys, runtime: Handle::current(), known: Mutex::default() })
    }

    /// The inputs of the provider of `resource`. This blocks.
    pub(super) fn inputs_for(&self, resource: &Resource) -> anyhow::Result<Value> {
        let Some(urn) = provider_urn(resource) else {
            let prefix = format!("{}:", package_of(resource));
            let mut inputs = Map::new();
            for (key, text) in &self.config {
                let Some(name) = key.strip_prefix(&prefix) else { continue };
                let text = Value::from(text.as_str());
                inputs.insert(name.to_owned(), if self.secret_keys.contains(key) { text.into_secret() } else { text });
            }
            inputs.extend(resource.options.get(VERSION).map(|version| (VERSION.to_owned(), version.clone())));
            return Ok(inputs.into());
        };
        if let Some(known) = self.known.lock().get(urn) {
            return Ok(known.clone());
        }
        let inputs = self.runtime.block_on(engine::state_of(&self.monitor_address, urn))?;
        self.known.lock().insert(urn.to_owned(), inputs.clone());
        Ok(inputs)
    }
}

/// Where the configuration comes from with which a private copy of a chart's provider is started.
pub(super) enum Providers {
    /// A transform asks the engine.
    Engine(Arc<EngineProviders>),
    /// A policy is shown it with each resource.
    Shown,
    /// State holds it too, but checking that must not reach a cluster or run what a kubeconfig names.
    Stored,
}

impl Providers {
    pub(super) fn reach_clusters(&self) -> bool {
        !matches!(self, Self::Stored)
    }

    /// The configuration for `chart`. This may block.
    pub(super) fn config(&self, chart: &Resource) -> anyhow::Result<Map> {
        let config = match self {
            Self::Engine(providers) => providers.inputs_for(chart)?,
            Self::Shown => chart.provider.clone().context("the engine did not show its provider")?,
            Self::Stored => return Ok(without_cluster(chart.provider.as_ref())),
        };
        ensure!(!config.contains(&Value::is_unknown), "its provider's configuration is unknown");
        config.as_map().cloned().context("its provider has no configuration")
    }
}

/// A provider that cannot read its kubeconfig connects to nothing. It then handles charts only if it has a folder to
/// write manifests to, which stays unused since it creates nothing.
fn without_cluster(stored: Option<&Value>) -> Map {
    let mut config = Map::new();
    config.insert("kubeconfig".to_owned(), "[none".into());
    config.insert("renderYamlToDirectory".to_owned(), "unused".into());
    for key in [VERSION, "namespace"] {
        config.extend(stored.and_then(|it| it.get(key)?.as_text()).map(|text| (key.to_owned(), text.into())));
    }
    config
}

fn package_of(resource: &Resource) -> &str {
    resource.type_token.split(':').next().unwrap_or_default()
}

/// The URN of the provider of `resource`, unless that is the default one. The engine names a provider as `URN::ID`.
pub(super) fn provider_urn(resource: &Resource) -> Option<&str> {
    let options = &resource.options;
    let named = options.get("provider").or_else(|| options.under(&["providers", package_of(resource)]))?;
    Some(named.as_text()?.rsplit_once("::")?.0)
}
