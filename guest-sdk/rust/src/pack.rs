//! What a pack holds, and how the host's calls reach the author's functions.

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::host;
use crate::outputs::Outputs;
use crate::resource::Resource;
use crate::rule::{self, Check, Severity};
use crate::value::Value;

/// Type globs for every Kubernetes object, without the provider's Charts, Releases and file loaders.
pub const KUBERNETES_OBJECTS: [&str; 4] =
    ["kubernetes:*/*:*", "!kubernetes:helm.sh/*", "!kubernetes:yaml/*", "!kubernetes:kustomize/*"];

/// What a transform can ask to be told, beyond a resource's own inputs and options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Need {
    /// [`Resource::related`], where the step names those.
    Related,
    /// [`Resource::provider`].
    Provider,
    /// [`Resource::stack_tags`].
    StackTags,
    /// [`Resource::outputs`].
    Outputs,
    /// [`Resource::tags`].
    Tags,
}

type Run = Box<dyn Fn(&Resource, &Value) -> Result<Outputs>>;

/// A function that the host calls for each resource, with its description.
#[must_use]
pub struct Transform {
    name: &'static str,
    summary: &'static str,
    types: Vec<&'static str>,
    rules: Vec<Json>,
    needs: Vec<Need>,
    related: serde_json::Map<String, Json>,
    adds: Vec<&'static str>,
    schema: fn() -> Json,
    run: Run,
}

/// A plain rule called `id`, which `demands` what `function` checks. That returns nothing, or what is wrong.
///
/// ```
/// use inlay_sdk::{Resource, Result, Severity, rule};
///
/// fn private(bucket: &Resource) -> Result<Option<String>> {
///     let acl = bucket.prop::<Option<String>>("acl")?.get()?;
///     Ok(acl.filter(|acl| acl != "private").map(|acl| format!("it is {acl}")))
/// }
///
/// inlay_sdk::pack!("storage", [rule("private", "Buckets are private", private).severity(Severity::High)]);
/// ```
pub fn rule<S: DeserializeOwned + JsonSchema + 'static, Form>(
    id: &'static str,
    demands: &'static str,
    function: impl Check<S, Form>,
) -> Transform {
    let judge = move |resource: &Resource, settings: &S| {
        rule::judge(id, resource, || function.check(resource, settings)).map(|()| Outputs::new())
    };
    Transform::of(id, judge).summary(demands).rule(id, demands)
}

impl Transform {
    /// A transform for every type of resource. The schema of its settings is derived from `S`.
    pub fn new<S: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        function: fn(&Resource, &S) -> Result<Outputs>,
    ) -> Self {
        Self::of(name, function)
    }

    fn of<S: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        function: impl Fn(&Resource, &S) -> Result<Outputs> + 'static,
    ) -> Self {
        let run = Box::new(move |resource: &Resource, settings: &Value| {
            let settings = settings.read().context("cannot read its settings")?.known();
            let unknown = "a setting is unknown, and the pack does not declare that setting as an `Output`";
            function(resource, &settings.context(unknown)?)
        });
        let (types, rules, needs, related, adds) = Default::default();
        Self { name, summary: "", types, rules, needs, related, adds, schema: schema::<S>, run }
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

    /// Has it told of something more.
    pub fn needs(mut self, need: Need) -> Self {
        if !self.needs.contains(&need) {
            self.needs.push(need);
        }
        self
    }

    /// Has it called only for cloud resources that take tags, for which it can then ask [`Resource::tags`].
    pub fn needs_tags(self) -> Self {
        self.needs(Need::Tags)
    }

    /// Has it see, under `name`, the resources that match as in a step: `matching!({"kind": "NetworkPolicy"})`.
    ///
    /// It then runs once all resources are seen, and can make no edit.
    pub fn related(mut self, name: &str, matching: Json) -> Self {
        self.related.insert(name.to_owned(), matching);
        self.needs(Need::Related)
    }

    /// Lets it add this top-level property even after it has read a secret.
    pub fn adds(mut self, key: &'static str) -> Self {
        self.adds.push(key);
        self
    }

    /// Declares a rule that it may report, and what the rule demands.
    pub fn rule(mut self, id: &'static str, description: &'static str) -> Self {
        self.rules.push(json!({"id": id, "description": description}));
        self
    }

    /// Says how much a finding of the rule before this matters.
    pub fn severity(self, severity: Severity) -> Self {
        self.of_last_rule("severity", json!(severity))
    }

    /// Says where to read more of the rule before this.
    pub fn url(self, url: &str) -> Self {
        self.of_last_rule("url", url.into())
    }

    /// Says what to do about a finding of the rule before this.
    pub fn remediation(self, text: &str) -> Self {
        self.of_last_rule("remediation", text.into())
    }

    fn of_last_rule(mut self, key: &str, value: Json) -> Self {
        self.rules.last_mut().expect("a rule is declared before its severity, url and remediation")[key] = value;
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
        let transforms = self.transforms.iter().map(|transform| {
            let Transform { name, summary, types, rules, needs, related, adds, schema, .. } = transform;
            json!({
                "name": name, "summary": summary, "types": types, "rules": rules,
                "needs": needs, "related": related, "adds": adds, "settings": schema(),
            })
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
