//! The rules. Each returns a message for every place that breaks it.

use std::collections::{BTreeMap, BTreeSet};

use super::circles::circles;
use super::imports::imports;
use super::modules::Crate;

/// The folders of `host/src`. Each imports only those before it.
const FOLDERS: [&str; 18] = [
    "model",
    "sys",
    "base",
    "cache",
    "yaml",
    "registry",
    "pack",
    "expression",
    "kubernetes",
    "admission",
    "cloud",
    "steps",
    "project",
    "report",
    "run",
    "front",
    "author",
    "cli",
];

const WAYS_IN: [&str; 3] = ["front/manifest/", "front/offline/", "front/pulumi/"];

/// Parts of paths. `tokio` is left off its own, which may follow `use tokio::signal`.
const SYSTEM: [&str; 7] = ["rustix", "nix", "sysinfo", "std::os", "signal_hook", "signal::unix", "target_os"];
const ENVIRONMENT: [&str; 5] = ["env::var", "env::var_os", "env::vars", "env::vars_os", "env::home_dir"];

/// The folder of `src` that holds `file`, or else the file itself.
fn folder(file: &str) -> &str {
    file.split_once('/').map_or(file, |(folder, _)| folder)
}

/// What is not listed, such as `lib.rs`, stands last.
fn place_in_order(file: &str) -> usize {
    FOLDERS.iter().position(|listed| *listed == folder(file)).unwrap_or(FOLDERS.len())
}

fn way_in(file: &str) -> Option<&'static str> {
    WAYS_IN.into_iter().find(|way| file.starts_with(way))
}

pub fn unlisted_folders(code: &Crate) -> Vec<String> {
    let mut faults = BTreeSet::new();
    for file in code.sources.keys() {
        let folder = folder(file);
        if !FOLDERS.contains(&folder) && !matches!(folder, "lib.rs" | "main.rs") {
            faults.insert(format!("`{folder}` is none of the folders that tests/layout/rules.rs puts in order"));
        }
    }
    faults.into_iter().collect()
}

pub fn wrong_way_imports(code: &Crate) -> Vec<String> {
    let mut faults = Vec::new();
    for ((from, to), path) in imports(code) {
        if place_in_order(&to) > place_in_order(&from) {
            faults.push(format!("{from} imports `{path}` from {to}, which stands later in the order"));
        }
    }
    faults
}

pub fn imports_between_ways_in(code: &Crate) -> Vec<String> {
    let mut faults = Vec::new();
    for ((from, to), path) in imports(code) {
        if let (Some(ours), Some(theirs)) = (way_in(&from), way_in(&to))
            && ours != theirs
        {
            faults.push(format!("{from} imports `{path}` from {to}, which belongs to another way in"));
        }
    }
    faults
}

pub fn import_circles(code: &Crate) -> Vec<String> {
    let imports = imports(code);
    let mut graph: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (from, to) in imports.keys() {
        graph.entry(from.clone()).or_default().insert(to.clone());
    }
    let mut faults = Vec::new();
    for circle in circles(&graph) {
        let mut fault = String::from("a circle:");
        for (position, from) in circle.iter().enumerate() {
            let to = &circle[(position + 1) % circle.len()];
            let path = &imports[&(from.clone(), to.clone())];
            fault.push_str(&format!("\n  {from} imports `{path}` from {to}"));
        }
        faults.push(fault);
    }
    faults
}

pub fn system_outside_sys(code: &Crate) -> Vec<String> {
    mentions_outside(code, "sys", &SYSTEM)
}

pub fn environment_outside_cli(code: &Crate) -> Vec<String> {
    mentions_outside(code, "cli", &ENVIRONMENT)
}

fn mentions_outside(code: &Crate, owner: &str, parts: &[&str]) -> Vec<String> {
    let mut faults = BTreeSet::new();
    for mention in &code.mentions {
        if folder(&mention.file) == owner {
            continue;
        }
        let path = mention.path.join("::");
        let delimited = format!("::{path}::");
        if parts.iter().any(|part| delimited.contains(&format!("::{part}::"))) {
            faults.insert(format!("{} mentions `{path}`, which only {owner}/ may", mention.file));
        }
    }
    faults.into_iter().collect()
}
