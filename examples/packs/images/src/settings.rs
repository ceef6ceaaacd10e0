//! The step's `with`.

use std::collections::BTreeMap;

use inlay_sdk::{JsonSchema, Output, Path};
use serde::Deserialize;
use serde_json::json;

use crate::reference::prefix_schema;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("minProperties" = 1))]
pub struct Settings {
    /// From a registry or a prefix to the prefix that takes its place. `*` stands for every other
    /// registry, and keeps it as the first folder.
    #[schemars(extend(
        "propertyNames" = {"anyOf": [{"const": "*"}, prefix_schema()]},
        "additionalProperties" = prefix_schema(),
    ))]
    pub mirror: BTreeMap<String, Output<String>>,
    /// From an image to the one that takes its place, before any mirroring. A key without a tag
    /// stands for every tag, and a value without one keeps the old tag.
    #[schemars(extend("propertyNames" = image_schema(), "additionalProperties" = image_schema()))]
    pub replace: BTreeMap<String, Output<String>>,
    /// More places that hold an image, for custom resources.
    pub paths: Vec<Path>,
    /// Also rewrite images in custom resources, ConfigMaps, embedded files, lists in one text, and split fields.
    pub everywhere: bool,
    /// What becomes of whatever looks like an image and stays upstream.
    pub leftovers: Leftovers,
    /// Places to leave alone, and not to report.
    pub ignore: Vec<Path>,
    /// Add each image's digest from inlay.lock.
    pub pin: bool,
    /// The digest of each image. inlay sets this from inlay.lock.
    pub digests: BTreeMap<String, String>,
    /// Log `copy SOURCE TARGET` for each image that is mirrored, and `pin SOURCE`. `inlay images` sets this.
    pub list: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Leftovers {
    #[default]
    Note,
    Block,
}

fn image_schema() -> serde_json::Value {
    let pattern = "^[A-Za-z0-9][A-Za-z0-9._:@-]*(/[A-Za-z0-9._:@-]+)*$";
    json!({"title": "an image, such as `acme/app:1.2`", "type": "string", "pattern": pattern})
}
