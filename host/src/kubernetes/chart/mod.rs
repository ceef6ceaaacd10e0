//! What a chart's inputs mean for its children.
//!
//! "Chart" stands for all of the Kubernetes provider's components that render objects from their inputs.

mod carry;
mod defaults;
mod search;
mod stand_in;

pub use carry::{Carried, carry};
pub use defaults::defaults;
pub use search::SecretTexts;

/// The type of a Helm chart.
pub const CHART: &str = "kubernetes:helm.sh/v4:Chart";
/// The type of a chart that Helm installs itself, so that its objects never reach the engine.
pub const RELEASE: &str = "kubernetes:helm.sh/v3:Release";
/// The type of a group of manifests.
pub const CONFIG_GROUP: &str = "kubernetes:yaml/v2:ConfigGroup";
/// The type of a file of manifests.
pub const CONFIG_FILE: &str = "kubernetes:yaml/v2:ConfigFile";
/// All of those.
pub const TYPES: [&str; 3] = [CHART, CONFIG_GROUP, CONFIG_FILE];
