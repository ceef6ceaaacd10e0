//! The configuration with which a private copy of a chart's provider is started.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Context, ensure};
use parking_lot::Mutex;
use tokio::runtime::Handle;

use super::engine;
use crate::kubernetes::chart::RELEASE;
use crate::model::Resource;
use crate::model::value::{Map, Value};

/// The key of a provider's configuration, and the option of a resource, that names the version of its plugin.
pub(super) const VERSION: &str = "version";

/// Where the configuration of each chart's provider comes from.
pub(super) enum Providers {
    /// A transform asks the engine.
    Engine {
        monitor_address: String,
        /// The stack's config, which holds that of the default provider.
        config: BTreeMap<String, String>,
    },
    /// A policy is shown it with each resource.
    Shown(ProviderNotes),
    /// State holds it too, but checking that must not reach a cluster or run what a kubeconfig names.
    Stored(ProviderNotes),
}

/// The inputs of each Release's provider, by the Release's URN. Clones share them.
#[derive(Clone, Default)]
pub struct ProviderNotes(Arc<Mutex<HashMap<String, Value>>>);

impl ProviderNotes {
    /// Keeps the inputs of the `provider` of `resource`, if that is a Release.
    pub fn add(&self, resource: &Resource, provider: impl FnOnce() -> Option<Value>) {
        if resource.type_token == RELEASE
            && let Some(inputs) = provider()
        {
            self.0.lock().insert(resource.urn.clone(), inputs);
        }
    }

    fn of(&self, release: &Resource) -> Option<Value> {
        self.0.lock().get(&release.urn).cloned()
    }
}

impl Providers {
    pub(super) fn reach_clusters(&self) -> bool {
        !matches!(self, Self::Stored(_))
    }

    /// The configuration for `chart`. This may block.
    pub(super) fn config(&self, chart: &Resource, runtime: &Handle) -> anyhow::Result<Map> {
        let config = match self {
            Self::Engine { monitor_address, config } => {
                let Some(urn) = provider_urn(chart) else {
                    let mut config = of_default_provider(config);
                    config.extend(chart.options.get(VERSION).map(|version| (VERSION.to_owned(), version.clone())));
                    return Ok(config);
                };
                runtime.block_on(engine::state_of(monitor_address, urn))?
            }
            Self::Shown(notes) => notes.of(chart).context("the engine did not show its provider")?,
            Self::Stored(notes) => return Ok(without_cluster(notes.of(chart).as_ref())),
        };
        ensure!(!config.contains(&Value::is_unknown), "its provider's configuration is unknown");
        config.as_map().cloned().context("its provider has no configuration")
    }
}

fn of_default_provider(stack_config: &BTreeMap<String, String>) -> Map {
    let own = stack_config.iter().filter_map(|(key, text)| Some((key.strip_prefix("kubernetes:")?, text)));
    own.map(|(key, text)| (key.to_owned(), text.as_str().into())).collect()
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

/// The URN of the provider of `chart`, unless that is the default one. The engine names a provider as `URN::ID`.
pub(super) fn provider_urn(chart: &Resource) -> Option<&str> {
    let named = chart.options.get("provider").or_else(|| chart.options.under(&["providers", "kubernetes"]))?;
    Some(named.as_text()?.rsplit_once("::")?.0)
}
