//! What a way in must offer for charts to be rendered.

use std::path::Path;

use crate::model::Resource;
use crate::model::value::Value;

/// Gives one chart's children for any plain inputs. The error says why not, and may hold a secret.
pub type Rendering<'a> = dyn FnMut(&Value) -> Result<Vec<Resource>, String> + 'a;

/// Renders charts as their provider would. Its methods may block, and several threads may call them.
pub trait Render: Send + Sync {
    /// The folder to which the paths of charts are relative.
    fn folder(&self) -> &Path;

    /// Gets ready to render `chart`, until the result is dropped. The error says why not, and holds no secret.
    fn open<'a>(&'a self, chart: &'a Resource) -> Result<Box<Rendering<'a>>, String>;

    /// The namespace that the provider of `parent` gives an object without one. The error holds no secret.
    fn default_namespace(&self, parent: &Resource) -> Result<String, String>;
}
