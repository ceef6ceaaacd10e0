//! What a way in must offer for charts to be rendered.

use std::path::Path;

use super::LocalChart;
use crate::model::Resource;
use crate::model::value::Value;

/// Gives one chart's children for any plain inputs. The error says why not, and may hold a secret.
pub type Rendering<'a> = dyn FnMut(&Value) -> Result<Vec<Resource>, String> + 'a;

/// Gives the documents of `helm template`: first those of `crds/`, and then the manifest and all hooks.
/// The error may hold a secret.
pub type Templating<'a> = dyn FnMut(&Template<'_>) -> Result<Vec<Value>, String> + 'a;

/// What Helm is to render.
#[derive(Clone, Copy)]
pub struct Template<'a> {
    /// The chart's folder or archive.
    pub chart: &'a Path,
    /// The name of the release.
    pub name: &'a str,
    /// Its namespace.
    pub namespace: &'a str,
    /// Its values, all known.
    pub values: &'a Value,
    /// Whether to give the files of `crds/`.
    pub with_crds: bool,
}

/// What a renderer can tell a chart of its cluster.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClusterFacts {
    /// Nothing.
    None,
    /// Its version.
    Version,
    /// Its version and the APIs that it serves.
    VersionAndApis,
}

/// Renders charts as their provider would. Its methods may block, and several threads may call them.
pub trait Render: Send + Sync {
    /// The folder to which the paths of charts are relative.
    fn folder(&self) -> &Path;

    /// What its renderings know of the cluster.
    fn cluster_facts(&self) -> ClusterFacts;

    /// The chart of a Chart or a Release, of which a remote one is downloaded once in a run. The error holds no secret.
    fn fetch(&self, chart: &Resource) -> Result<LocalChart, String>;

    /// Gets ready to render `chart`, until the result is dropped. The error says why not, and holds no secret.
    fn open<'a>(&'a self, chart: &'a Resource) -> Result<Box<Rendering<'a>>, String>;

    /// The same for all that Helm renders, hooks included, as the provider of `parent` would have it.
    fn open_template<'a>(&'a self, parent: &'a Resource) -> Result<Box<Templating<'a>>, String>;

    /// The namespace that the provider of `parent` gives an object without one. The error holds no secret.
    fn default_namespace(&self, parent: &Resource) -> Result<String, String>;

    /// The known pieces of the unknown `yaml` of `group`, if its program shows them. An output lies between any two.
    fn yaml_pieces(&self, group: &Resource) -> Option<Vec<String>>;
}
