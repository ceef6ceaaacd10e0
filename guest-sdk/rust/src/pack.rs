//! What a pack holds, and how the host's calls reach the author's functions.

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::host;
use crate::outputs::Outputs;
use crate::resource::Resource;
use crate::value::Value;

/// Type globs for every Kubernetes object, without the provider's Charts, Releases and file loaders.
pub const KUBERNETES_OBJECTS: [&str; 4] =
    ["kubernetes:*/*:*", "!kubernetes:helm.sh/*", "!kubernetes:yaml/*", "!kubernetes:kustomize/*"];

/// The settings of a transform that takes none.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoSettings {}

type Run = Box<dyn Fn(&Resource, &Value) -> Result<Outputs>>;

/// A function that the host calls for each resource, with its description.
#[must_use]
pub struct Transform {
    name: &'static str,
    summary: &'static str,
    types: Vec<&'static str>,
    rules: Vec<(&'static str, &'static str)>,
    needs: Vec<&'static str>,
    schema: fn() -> Json,
    run: Run,
}

impl Transform {
    /// A transform for every type of resource. The schema of its settings is derived from `S`.
    pub fn new<S: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        function: fn(&Resource, &S) -> Result<Outputs>,
    ) -> Self {
        let run = Box::new(move |resource: &Resource, settings: &Value| {
            let settings = settings.read().context("cannot read its settings")?.known();
            let unknown = "a setting is unknown, and the pack does not declare that setting as an `Output`";
            function(resource, &settings.context(unknown)?)
        });
        Self { name, summary: "", types: Vec::new(), rules: Vec::new(), needs: Vec::new(), schema: schema::<S>, run }
    }

    /// Says in one line what it does.
    pub fn summary(self, summary: &'static str) -> Self {
        Self { summary, ..self }
    }

    /// Limits it to the types that match these globs. One that starts with `!` excludes.
    pub fn types(mut self, globs: impl IntoIterator<Item = &'static str>) -> Self {
        self.types.extend(globs);
        self
    }

    /// Has it called only for cloud resources that take tags, for which it can then ask [`Resource::tags`].
    pub fn needs_tags(mut self) -> Self {
        self.needs.push("tags");
        self
    }

    /// Declares a rule that it may report, and what the rule demands.
    pub fn rule(mut self, id: &'static str, description: &'static str) -> Self {
        self.rules.push((id, description));
        self
    }
}

/// The schema of `S`, in which no struct takes a key that it does not know: a mistyped setting is an error.
fn schema<S: JsonSchema>() -> Json {
    fn close(schema: &mut Json) {
        let combined = ["oneOf", "anyOf", "allOf"].iter().any(|key| schema.get(key).is_some());
        if let Some(schema) = schema.as_object_mut().filter(|schema| !combined && schema.contains_key("properties")) {
            schema.entry("additionalProperties").or_insert(false.into());
        }
    }
    let mut root = schemars::schema_for!(S).to_value();
    close(&mut root);
    root.get_mut("$defs").and_then(Json::as_object_mut).into_iter().flat_map(|defs| defs.values_mut()).for_each(close);
    root
}

/// A named list of transforms. The [`pack!`](crate::pack!) macro makes it.
pub struct Pack {
    name: &'static str,
    version: &'static str,
    transforms: Vec<Transform>,
}

impl Pack {
    #[doc(hidden)]
    pub fn new(name: &'static str, version: &'static str, transforms: Vec<Transform>) -> Self {
        Self { name, version, transforms }
    }

    /// What the pack tells the host about itself.
    pub fn describe(&self) -> Json {
        let transforms = self.transforms.iter().map(|Transform { name, summary, types, rules, needs, schema, .. }| {
            let rules: Json = rules.iter().map(|(id, text)| json!({"id": id, "description": text})).collect();
            json!({"name": name, "summary": summary, "types": types, "rules": rules, "needs": needs, "settings": schema()})
        });
        json!({"name": self.name, "version": self.version, "transforms": transforms.collect::<Json>()})
    }

    pub(crate) fn run(
        &self,
        name: &str,
        target: host::Target,
        settings: host::Value,
    ) -> Result<Vec<host::Output>, String> {
        let transform = self.transforms.iter().find(|transform| transform.name == name);
        let transform = transform.ok_or_else(|| format!("the pack has no transform called `{name}`"))?;
        host::enter(target);
        let outputs = (transform.run)(&Resource::current(), &Value::from_host(settings));
        outputs.map(Outputs::into_host).map_err(|error| format!("{error:#}"))
    }
}
