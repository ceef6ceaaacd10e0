//! The Pulumi types that stand for many objects.

/// The type of a Helm chart.
pub const CHART: &str = "kubernetes:helm.sh/v4:Chart";
/// The type of a chart that Helm installs itself, so that its objects never reach the engine.
pub const RELEASE: &str = "kubernetes:helm.sh/v3:Release";
/// The type of a group of manifests.
pub const CONFIG_GROUP: &str = "kubernetes:yaml/v2:ConfigGroup";
/// The type of a file of manifests.
pub const CONFIG_FILE: &str = "kubernetes:yaml/v2:ConfigFile";

/// Whether inlay can render the children of such a resource itself, and so follow its inputs to them.
pub fn is_traceable(type_token: &str) -> bool {
    [CHART, CONFIG_GROUP, CONFIG_FILE].contains(&type_token)
}
