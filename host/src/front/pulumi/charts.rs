//! `uses: chart-outputs` under the engine.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, ensure};

use super::engine;
use super::renderer::Renderer;
use crate::kubernetes::chart::{self, Carried};
use crate::model::value::{Map, Marks, Value};
use crate::model::{Deployment, Resource};

/// The charts whose inputs have been traced to their children.
pub struct Charts {
    monitor_address: String,
    /// The default Kubernetes provider's inputs.
    default_config: Map,
    /// By the chart's URN.
    carried: Mutex<HashMap<String, Arc<Carried>>>,
}

impl Charts {
    /// `config` is the stack's.
    pub fn new(monitor_address: &str, config: &BTreeMap<String, String>) -> Self {
        let ours = config
            .iter()
            .filter_map(|(key, text)| Some((key.strip_prefix("kubernetes:")?.to_owned(), text.as_str().into())));
        Self { monitor_address: monitor_address.to_owned(), default_config: ours.collect(), carried: Mutex::default() }
    }

    /// The resource monitor's address.
    pub fn monitor_address(&self) -> &str {
        &self.monitor_address
    }

    fn carried(&self) -> MutexGuard<'_, HashMap<String, Arc<Carried>>> {
        self.carried.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The properties of `child` with what its chart's inputs mean for them, if its parent is such a chart.
    pub fn mark(&self, child: &Resource) -> Option<Value> {
        let carried = self.carried().get(child.parent.as_ref()?)?.clone();
        Some(carried.mark(child))
    }

    /// Traces the inputs of `chart`, before its children arrive. This blocks while it renders.
    pub fn carry(&self, chart: &Resource, deployment: &Deployment) -> Arc<Carried> {
        let runtime = tokio::runtime::Handle::current();
        let is_plain = chart.props.marks_within() == Marks::default() && !chart.props.contains(&Value::is_unknown);
        let carried = match (!is_plain).then(|| runtime.block_on(self.renderer(chart, deployment))) {
            None => Carried::default(),
            Some(Err(error)) => Carried::by_search(&chart.props, &format!("{error:#}")),
            Some(Ok(renderer)) => {
                let defaults = chart::defaults(&chart.props, Path::new(""));
                let render = &mut |inputs: &Value| runtime.block_on(renderer.render(chart, inputs));
                let carried = chart::carry(&chart.props, defaults.as_ref(), render);
                runtime.block_on(renderer.stop());
                carried
            }
        };
        self.carried().entry(chart.urn.clone()).insert_entry(Arc::new(carried)).get().clone()
    }

    async fn renderer(&self, chart: &Resource, deployment: &Deployment) -> anyhow::Result<Renderer> {
        let named = chart.options.get("provider").or_else(|| chart.options.get("providers")?.get("kubernetes"));
        let config = match named.and_then(Value::as_text).and_then(|reference| reference.rsplit_once("::")) {
            Some((urn, _id)) => engine::state_of(&self.monitor_address, urn).await?,
            None => self.default_config.clone().into(),
        };
        ensure!(!config.contains(&Value::is_unknown), "its provider's configuration is unknown");
        Renderer::start(config.as_map().context("its provider has no configuration")?, deployment).await
    }
}
