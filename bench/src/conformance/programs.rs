//! The programs in a checkout of pulumi-yaml, and the config that each needs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::suite::{Setting, Suite};

/// Holds a folder for each test of the suite. A test whose runs differ in their program has one below that for each run.
const CONFORMANCE: &str = "cmd/pulumi-language-yaml/testdata/projects";
const OTHERS: [&str; 3] = ["examples", "pkg/tests/testdata", "templates"];

/// Config for the other programs that have no default for it, as the folder, the key, the text and its secrecy.
const CONFIG: [(&str, &str, &str, bool); 4] = [
    ("examples/resource-config", "inputs", r#"{"length": 8}"#, false),
    ("pkg/tests/testdata/project-config-with-secret", "password", "hunter2", true),
    ("pkg/tests/testdata/property-access-on-objects", "deploymentSettings", r#"{"githubBranch": "main"}"#, false),
    ("pkg/tests/testdata/resource-properties-config", "props", r#"{"length": 8}"#, false),
];

/// A folder with a `Pulumi.yaml`.
pub struct Program {
    /// Its path in the checkout.
    pub name: String,
    pub folder: PathBuf,
    /// The test of the suite that it is written for.
    pub test: Option<String>,
    /// Each config to run it with. There is at least one.
    pub configs: Vec<Vec<Setting>>,
}

pub fn find(checkout: &Path, suite: &Suite) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for place in [CONFORMANCE].iter().chain(&OTHERS) {
        for folder in projects_in(&checkout.join(place))? {
            let name = folder.strip_prefix(checkout)?.to_string_lossy().into_owned();
            let (test, mut configs) = match name.strip_prefix(&format!("{CONFORMANCE}/")) {
                Some(path) => {
                    let (test, run) = path.split_once('/').unwrap_or((path, ""));
                    (Some(test.to_owned()), configs_in_suite(suite, test, run.parse().ok()))
                }
                None => (None, vec![own_config(&name)]),
            };
            if configs.is_empty() {
                configs.push(Vec::new());
            }
            programs.push(Program { name, folder, test, configs });
        }
    }
    Ok(programs)
}

fn projects_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut projects = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let path = entry?.path();
        if path.is_dir() {
            projects.extend(projects_in(&path)?);
        } else if path.ends_with("Pulumi.yaml") {
            projects.push(folder.to_owned());
        }
    }
    projects.sort();
    Ok(projects)
}

/// The config of that `run` of a test, or else of each of its runs.
fn configs_in_suite(suite: &Suite, test: &str, run: Option<usize>) -> Vec<Vec<Setting>> {
    let runs = suite.test(test).map_or(&[][..], |test| &test.runs);
    let mut configs = match run {
        Some(run) => runs.get(run).cloned().into_iter().collect(),
        None => runs.to_vec(),
    };
    configs.dedup();
    configs
}

fn own_config(name: &str) -> Vec<Setting> {
    let rows = CONFIG.iter().filter(|(folder, ..)| *folder == name);
    rows.map(|&(_, key, text, secret)| Setting { key: key.to_owned(), text: text.to_owned(), secret }).collect()
}
