//! What a pack says that it holds.

use serde::{Deserialize, Serialize};

/// The answer to `describe`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Description {
    /// The pack's own name.
    pub name: String,
    /// Its version, in any form.
    #[serde(default)]
    pub version: String,
    /// Its transforms, in the order in which they run.
    pub transforms: Vec<std::sync::Arc<TransformDescription>>,
}

/// One transform of a pack.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct TransformDescription {
    /// What `pack.wasm#name` picks.
    pub name: String,
    /// One line on what it does.
    #[serde(default)]
    pub summary: String,
    /// Globs over the types that it applies to. Those that start with `!` exclude.
    #[serde(default)]
    pub types: Vec<String>,
    /// The rules that it may report.
    #[serde(default)]
    pub rules: Vec<Rule>,
    /// What it wants in its context beyond what every transform gets.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// The resources that it sees beside the one that it judges: a step's `match` under each name.
    #[serde(default, skip_serializing_if = "serde_json::Map::is_empty")]
    pub related: serde_json::Map<String, serde_json::Value>,
    /// The top-level properties that it may add even after it has read a secret.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adds: Vec<String>,
    /// The JSON Schema of its settings, if it takes any.
    #[serde(default)]
    pub settings: Option<serde_json::Value>,
}

/// A rule that a resource may break.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Rule {
    /// What `except` waives it by.
    pub id: String,
    /// What it demands. This shows even when a finding's own message is withheld.
    #[serde(default)]
    pub description: String,
    /// What else the user is told with each finding.
    #[serde(flatten)]
    pub guidance: Guidance,
}

/// What helps a reader to weigh a finding, and to act on it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Guidance {
    /// How much it matters. The step's level alone decides whether it blocks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// Where to read more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// What to do about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remediation: Option<String>,
}

/// How much a finding matters, in Pulumi's grades.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

impl std::fmt::Display for Severity {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
