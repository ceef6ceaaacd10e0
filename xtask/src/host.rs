//! Building the `inlay` executable.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::{CommandExt, cargo};
use crate::progress;

/// The package that holds it.
pub const PACKAGE: &str = "pulumi-inlay";

/// Builds it from the checkout with one of cargo's profiles, and returns its path.
pub fn build(profile: &str) -> Result<PathBuf> {
    progress::step("Building", format!("inlay ({profile})"));
    let mut build = cargo("build");
    build.args(["--locked", "--package", PACKAGE, "--profile", profile, "--message-format=json-render-diagnostics"]);
    build
        .read()?
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| message["target"]["name"] == "inlay")
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .context("cargo built no `inlay` executable")
}
