//! The resource that a transform is called for.

use std::rc::Rc;

use anyhow::{Context as _, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::host;
use crate::kind::Kind;
use crate::output::Output;
use crate::path::Path;
use crate::unknown::Unknown;
use crate::value::Value;

/// The keys of a pod spec that hold containers.
pub const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

/// A resource's type, properties and options, as the steps before this one left them.
pub struct Resource(Rc<host::Target>);

/// The deployment, and a resource's place in it.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Context {
    /// The Pulumi project, or nothing for a manifest stream.
    pub project: String,
    /// The Pulumi stack, or nothing for a manifest stream.
    pub stack: String,
    /// Whether values may be unknown.
    pub preview: bool,
    /// The resources above this one, the parent first.
    pub ancestors: Vec<Ancestor>,
    /// What kind of Kubernetes object this is, if it is one.
    pub kubernetes: Option<ObjectType>,
}

/// Where a cloud resource has its tags, or Google's labels.
#[derive(Deserialize)]
pub struct Tags {
    /// The property that holds them.
    pub path: Path,
    /// How it holds them.
    pub shape: TagShape,
    /// The map of tags that its provider adds by itself.
    pub defaults: Value,
}

/// How a property holds tags.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TagShape {
    /// From each key to its value.
    Map,
    /// Items with a `key` and a `value`.
    List,
    /// Items that also have `propagateAtLaunch`.
    PropagatingList,
}

/// A resource above another.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Ancestor {
    /// Its Pulumi type.
    #[serde(rename = "type")]
    pub type_token: String,
    /// Its Pulumi name.
    pub name: String,
}

/// The type of a Kubernetes object.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct ObjectType {
    /// Such as `apps`, or `core`.
    pub group: String,
    /// Such as `v1`.
    pub version: String,
    /// Such as `Deployment`.
    pub kind: String,
}

/// One of the places that a path names.
#[derive(Clone)]
#[non_exhaustive]
pub struct Place {
    /// Its own path, to write to or to report.
    pub path: Path,
    /// What is there, which may be nothing.
    pub value: Value,
}

/// The places that a path names.
pub type Places = Box<dyn Iterator<Item = Place>>;

impl Place {
    /// Reads what is there. See [`Value::read`].
    pub fn read<T: DeserializeOwned>(&self) -> Result<Output<T>> {
        self.value.read().with_context(|| format!("cannot read `{}`", self.path))
    }

    /// The place of the entry `key` below this one.
    #[must_use]
    pub fn get(&self, key: &str) -> Self {
        Self { path: self.path.key(key), value: self.value.get(key) }
    }
}

impl Resource {
    pub(crate) fn current() -> Self {
        Self(host::target())
    }

    /// Its Pulumi type, such as `kubernetes:apps/v1:Deployment`.
    pub fn type_token(&self) -> String {
        self.0.type_()
    }

    /// Its Pulumi name.
    pub fn name(&self) -> String {
        self.0.name()
    }

    /// The deployment, and this resource's place in it.
    pub fn context(&self) -> Context {
        // Only these keys are read. Another may be large, or stand for something that cannot be seen here.
        let context = self.0.context();
        let entry = |key: &str| format!("\"{key}\": {}", context.at(key).json());
        let entries = ["project", "stack", "preview", "ancestors", "kubernetes"].map(entry).join(",");
        serde_json::from_str(&format!("{{{entries}}}")).unwrap_or_else(|error| host::fail(&error.into()))
    }

    /// Its URN.
    pub fn urn(&self) -> Result<String> {
        Ok(self.needed("urn")?.read()?.get()?)
    }

    /// Where it has its tags. The transform must say that it [needs](crate::Transform::needs_tags) that.
    pub fn tags(&self) -> Result<Tags> {
        self.needed("tags")?.read()?.known().ok_or_else(|| anyhow::anyhow!("where its tags are is unknown"))
    }

    /// Its provider's `urn`, `type`, `name` and `inputs`. This takes [`Need::Provider`](crate::Need).
    pub fn provider(&self) -> Result<Value> {
        self.needed("provider")
    }

    /// The map of the stack's tags. This takes [`Need::StackTags`](crate::Need).
    pub fn stack_tags(&self) -> Result<Value> {
        self.needed("stack-tags")
    }

    /// Its outputs. This takes [`Need::Outputs`](crate::Need).
    pub fn outputs(&self) -> Result<Value> {
        self.needed("outputs")
    }

    /// Each [related](crate::Transform::related) resource called `name`, and then [`Unknown`] if there may be more.
    ///
    /// Each has the `object`, `name`, `urn`, `dependencies` and so on that an expression sees.
    pub fn related(&self, name: &str) -> Result<impl Iterator<Item = Result<Value, Unknown>> + use<>> {
        let list = self.needed("related")?.get(name);
        anyhow::ensure!(list.kind() != Kind::Absent, "it asks for `{name}`, which is not among its `related`");
        Ok(items(list))
    }

    /// The same for those that have `text` at `path`, or in a list there. It does not go through the others.
    pub fn related_by(
        &self,
        name: &str,
        path: &str,
        text: &str,
    ) -> Result<impl Iterator<Item = Result<Value, Unknown>> + use<>> {
        Ok(items(Value::from_host(self.0.find_related(name, path, text))))
    }

    fn needed(&self, need: &str) -> Result<Value> {
        let value = Value::from_host(self.0.context()).get(need);
        anyhow::ensure!(
            value.kind() != Kind::Absent,
            "it is not told of `{need}`: declare that need, or upgrade inlay"
        );
        Ok(value)
    }

    /// All its properties.
    pub fn props(&self) -> Value {
        Value::from_host(self.0.props())
    }

    /// All its options, under the names that Pulumi YAML gives them.
    pub fn options(&self) -> Value {
        Value::from_host(self.0.options())
    }

    /// Reads the property at `path`. See [`Value::read`].
    pub fn prop<T: DeserializeOwned>(&self, path: impl AsRef<str>) -> Result<Output<T>> {
        Place { path: path.as_ref().into(), value: self.props().at(path) }.read()
    }

    /// Reads the option at `path`. One that is not set is absent.
    pub fn option<T: DeserializeOwned>(&self, path: impl AsRef<str>) -> Result<Output<T>> {
        Place { path: path.as_ref().into(), value: self.options().at(path) }.read()
    }

    /// Each place that `path` names. An unknown list gives one unknown place.
    ///
    /// Secret places come last, so that reading them taints no edit to the others. They come revealed,
    /// so reaching one fails the call unless the step allows `secrets`.
    pub fn select(&self, path: impl AsRef<str>) -> Places {
        Box::new(self.select_public(&[&path]).chain(self.select_secret(&[&path])))
    }

    /// The places that any of `paths` names, other than secret ones.
    pub fn select_public(&self, paths: &[impl AsRef<str>]) -> Places {
        Box::new(places(&self.props(), paths).into_iter().filter(|place| !place.value.is_secret()))
    }

    /// The secret places that any of `paths` names, revealed.
    pub fn select_secret(&self, paths: &[impl AsRef<str>]) -> Places {
        let props = self.props();
        let secret = places(&props, paths).into_iter().filter(|place| place.value.is_secret());
        Box::new(secret.flat_map(move |place| places(&props.reveal(), &[place.path])))
    }

    /// Whether it has a pod spec, so that `$pod` and `$podMetadata` name something.
    pub fn is_workload(&self) -> bool {
        self.0.key_of("$pod").is_some()
    }

    /// Every container of a workload: init, regular and ephemeral. None for other resources.
    pub fn containers(&self) -> Places {
        let paths = CONTAINER_LISTS.map(|list| format!("$pod.{list}[*]"));
        Box::new(self.select_public(&paths).chain(self.select_secret(&paths)))
    }

    /// Judges a rule: `Some` message is a violation, `None` passes, and an unknown is undecided.
    pub fn check(&self, rule: &str, path: impl AsRef<str>, problem: Output<Option<String>>) {
        match problem.known() {
            Some(Some(message)) => self.violation(rule, path, message),
            Some(None) => {}
            None => self.undecided(rule, path),
        }
    }

    /// Reports a broken rule, which the [`Transform`](crate::Transform) must declare.
    pub fn violation(&self, rule: &str, path: impl AsRef<str>, message: impl AsRef<str>) {
        self.0.violation(rule, path.as_ref(), message.as_ref());
    }

    /// Reports that an unknown keeps a rule from being judged.
    pub fn undecided(&self, rule: &str, path: impl AsRef<str>) {
        self.0.undecided(rule, path.as_ref());
    }

    /// Tells the user something about a place, without blocking.
    pub fn note(&self, path: impl AsRef<str>, message: impl AsRef<str>) {
        self.0.note(path.as_ref(), message.as_ref());
    }

    /// Leaves the resource out. Where that cannot be done, the step fails and says so.
    pub fn omit(&self) {
        self.0.omit();
    }
}

fn items(list: Value) -> impl Iterator<Item = Result<Value, Unknown>> {
    (0..list.0.length()).map(move |index| match list.at(format!("[{index}]")) {
        item if item.kind() == Kind::Unknown => Err(Unknown::met()),
        item => Ok(item),
    })
}

fn places(root: &Value, paths: &[impl AsRef<str>]) -> Vec<Place> {
    let place = |(path, value): (String, _)| Place { path: path.into(), value: Value::from_host(value) };
    paths.iter().flat_map(|path| root.0.select(path.as_ref())).map(place).collect()
}
