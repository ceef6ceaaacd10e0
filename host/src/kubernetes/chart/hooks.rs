//! The hooks of a Chart. Chart v3 creates them as ordinary objects, and v4 leaves them out.

use super::{LocalChart, Render, Template, Templating, chart_values};
use crate::kubernetes::children::Children;
use crate::kubernetes::objects::objects_of;
use crate::kubernetes::scope::Scopes;
use crate::model::Resource;
use crate::model::value::Value;

/// The annotation that makes an object a hook, and lists its events.
pub const HOOK: &str = "helm.sh/hook";

/// Renders the hooks of one Chart.
pub struct Hooks<'a> {
    chart: &'a Resource,
    renderer: &'a dyn Render,
    local: LocalChart,
    render: Box<Templating<'a>>,
}

impl<'a> Hooks<'a> {
    /// Gets ready for `chart`. The error holds no secret.
    pub fn open(chart: &'a Resource, renderer: &'a dyn Render) -> Result<Self, String> {
        Ok(Self { chart, renderer, local: renderer.fetch(chart)?, render: renderer.open_template(chart)? })
    }

    /// Those that v3 would create with these `inputs`. The error may hold a secret.
    pub fn objects(&mut self, inputs: &Value) -> Result<Vec<Resource>, String> {
        let values = chart_values(inputs, self.renderer.folder()).map_err(|error| error.cause().to_owned())?;
        let name = inputs.get("name").and_then(Value::as_text).filter(|name| !name.is_empty());
        let template = Template {
            chart: self.local.path(),
            name: name.unwrap_or(&self.chart.name),
            namespace: &self.namespace(inputs)?,
            values: &values,
            with_crds: false,
        };
        let mut hooks = Vec::new();
        for document in (self.render)(&template)? {
            // v3 takes any hook that has this word among its events for a test.
            let events = document.under(&["metadata", "annotations", HOOK]).and_then(Value::as_text);
            if events.is_some_and(|events| !events.contains("test")) {
                hooks.extend(objects_of(&document).map_err(|error| error.cause().to_owned())?);
            }
        }
        Ok(hooks)
    }

    /// The same, named as the Chart's children.
    pub fn children(&mut self, inputs: &Value) -> Result<Vec<Resource>, String> {
        let (namespace, scopes) = (self.namespace(inputs)?, Scopes::default());
        let children = Children::of(self.chart, Some(&namespace), &scopes);
        Ok(self.objects(inputs)?.iter().map(|hook| children.child(hook).resource).collect())
    }

    fn namespace(&self, inputs: &Value) -> Result<String, String> {
        match inputs.get("namespace").and_then(Value::as_text) {
            Some(stated) if !stated.is_empty() => Ok(stated.to_owned()),
            _ => self.renderer.default_namespace(self.chart),
        }
    }
}
