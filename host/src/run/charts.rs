//! What a run remembers of each chart and Release, until its objects come by.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::kubernetes::chart::{self, CHART, Carried, Hooks, Render, SecretTexts, Sources};
use crate::model::Resource;
use crate::model::value::{Marks, Value};
use crate::report::{Event, Failure, Gap, NotRendered};
use crate::steps::{CHART_OUTPUTS, TRANSFORMS_TYPE};

/// Charts and Releases, by URN.
#[derive(Default)]
pub(super) struct Charts {
    /// Those whose inputs `chart-outputs` has traced.
    carried: HashMap<String, Arc<Carried>>,
    /// Those of which an `omit` step could leave a child out.
    omitting: HashSet<String>,
    /// What to say at the end of each whose objects never come.
    awaited: BTreeMap<String, Event>,
    /// The resources in reach of a `Transforms` resource that has `chart-outputs`, which another process carries out.
    carried_later: HashSet<String>,
    /// Whether the stack's own steps, which another process runs first, have `chart-outputs`.
    pub is_carried_earlier: bool,
}

impl Charts {
    /// Notes that `resource` has come by. Returns what its parent's inputs mean for it, if those were traced.
    pub(super) fn arrive(&mut self, resource: &Resource, parent: &str) -> Option<Arc<Carried>> {
        self.awaited.remove(parent);
        let is_in_reach = self.carried_later.contains(parent)
            || resource.depends_on().any(|urn| self.carried_later.contains(urn) && urn.contains(TRANSFORMS_TYPE));
        if is_in_reach || has_chart_outputs(resource) {
            self.carried_later.insert(resource.urn.clone());
        }
        self.carried(parent)
    }

    pub(super) fn carried(&self, chart: &str) -> Option<Arc<Carried>> {
        self.carried.get(chart).cloned()
    }

    /// Whether another of inlay's processes has `chart-outputs` for `chart`. That one then warns of its secrets, if need be.
    pub(super) fn is_carried_elsewhere(&self, chart: &Resource) -> bool {
        self.is_carried_earlier || self.carried_later.contains(&chart.urn)
    }

    pub(super) fn set_carried(&mut self, chart: &Resource, carried: Carried) {
        self.carried.insert(chart.urn.clone(), Arc::new(carried));
    }

    pub(super) fn set_omitting(&mut self, chart: &Resource) {
        self.omitting.insert(chart.urn.clone());
    }

    pub(super) fn is_omitting(&self, chart: &str) -> bool {
        self.omitting.contains(chart)
    }

    /// Keeps `event` for the end of the run, unless an object of `parent` comes by before.
    pub(super) fn expect_objects(&mut self, parent: &Resource, event: Event) {
        self.awaited.insert(parent.urn.clone(), event);
    }

    /// Notes that `parent` has been rendered, though perhaps to nothing, or else why it has not.
    pub(super) fn set_rendered(&mut self, parent: &Resource, rendered: Result<(), NotRendered>) {
        match (rendered, self.awaited.get_mut(&parent.urn)) {
            (Err(why), Some(Event::Unjudged(unjudged))) => unjudged.gap = Gap::Children(why),
            _ => _ = self.awaited.remove(&parent.urn),
        }
    }

    /// The events for those whose objects never came, by their URNs.
    pub(super) fn take_unrendered(&mut self) -> BTreeMap<String, Event> {
        std::mem::take(&mut self.awaited)
    }
}

/// Whether `resource` is a `Transforms` resource that names `chart-outputs` itself, and not through a shared file.
fn has_chart_outputs(resource: &Resource) -> bool {
    resource.type_token == TRANSFORMS_TYPE && {
        let mut steps = resource.props.get("transforms").into_iter().flat_map(Value::members);
        steps.any(|step| step.get("uses").and_then(Value::as_text) == Some(CHART_OUTPUTS))
    }
}

/// Traces the inputs of `chart` to its children, which include its hooks if it `keeps_hooks`. This blocks.
pub(super) fn carry(chart: &Resource, renderer: &dyn Render, keeps_hooks: bool) -> Carried {
    let has_unknown = chart.props.contains(&Value::is_unknown);
    if chart.props.marks_within() == Marks::default() && !has_unknown {
        return Carried::default();
    }
    let traced = || -> Result<Carried, String> {
        let mut render = renderer.open(chart)?;
        let mut hooks = keeps_hooks.then(|| Hooks::open(chart, renderer)).transpose()?;
        let mut sources = Sources::default();
        if has_unknown && chart.type_token == CHART {
            sources.files = Some(renderer.fetch(chart)?.files()?);
        } else if has_unknown {
            sources.yaml_pieces = renderer.yaml_pieces(chart);
        }
        Ok(chart::carry(&chart.props, sources, &mut |inputs| {
            let mut children = render(inputs)?;
            if let Some(hooks) = &mut hooks {
                children.extend(hooks.children(inputs)?);
            }
            Ok(children)
        }))
    };
    traced().unwrap_or_else(|why| Carried::by_search(&chart.props, &why))
}

/// The hooks that `chart` has with these `inputs`. Going on without them would delete them. This blocks.
pub(super) fn hooks_of(chart: &Resource, inputs: &Value, renderer: &dyn Render) -> Result<Vec<Resource>, Failure> {
    let failure = |why| Failure::Other(format!("migrate-chart: cannot render the hooks of `{}`: {why}", chart.name));
    let mut hooks = Hooks::open(chart, renderer).map_err(failure)?;
    hooks.objects(inputs).map_err(|message| failure(SecretTexts::complaint(&chart.props, &message)))
}
