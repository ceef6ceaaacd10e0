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
    /// The JSON Schema of its settings, if it takes any.
    #[serde(default)]
    pub settings: Option<serde_json::Value>,
}

/// A rule that a resource may break.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Rule {
    /// What `except` waives it by.
    pub id: String,
    /// What it demands. This shows even when a finding's own message is withheld.
    #[serde(default)]
    pub description: String,
}
