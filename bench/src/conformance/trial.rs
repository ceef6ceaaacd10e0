//! Running one program both ways.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value as Json;

use super::comparison::Comparison;
use super::programs::Program;
use super::suite::{Setting, Suite};
use crate::support::stack::{Run, Stack};

/// The packages that every stack has. The Kubernetes provider is told to write files, so it needs no cluster.
const ALWAYS_AT_HAND: [&str; 2] = ["pulumi", "kubernetes"];

/// What became of a program.
pub enum Outcome {
    /// inlay refused it, for this reason.
    Refused(String),
    /// inlay evaluated it, but Pulumi did not, for this reason.
    NotCompared(String),
    /// Both evaluated it, with at least one of its configs.
    Compared(Comparison),
}

pub fn run(inlay: &Path, program: &Program, suite: &Suite) -> Result<Outcome> {
    let mut comparison: Option<Comparison> = None;
    let mut failure = String::new();
    for config in &program.configs {
        let stack = prepare(program, suite)?;
        let offline = stack.run(stack.command(inlay).args(["preview", "--json", "--stack=dev"]).args(flags(config)))?;
        let download = download(program)?;
        if offline.code != 0 {
            // The suite has runs that are meant to fail, beside others of the same program.
            if program.configs.len() > 1 && download.is_none() && deploy(&stack, config)?.code != 0 {
                failure = "both refuse each of its configs".to_owned();
                continue;
            }
            return Ok(Outcome::Refused(first_error(&offline)));
        }
        if let Some(reason) = download {
            return Ok(Outcome::NotCompared(reason.to_owned()));
        }
        if !has_providers(program, suite, &serde_json::from_str(&offline.stdout)?)? {
            return Ok(Outcome::NotCompared("its provider is not at hand".to_owned()));
        }
        let deployed = deploy(&stack, config)?;
        if deployed.code != 0 {
            failure = format!("`pulumi up` fails: {}", first_error(&deployed));
            continue;
        }
        // Only the stack's file can tell inlay that a value is secret, and Pulumi has now written that.
        let offline = stack.run(stack.command(inlay).args(["preview", "--json", "--stack=dev"]))?.ok()?;
        comparison.get_or_insert_default().add(&serde_json::from_str(&offline.stdout)?, &stack.export_with_secrets()?);
    }
    Ok(comparison.map_or(Outcome::NotCompared(failure), Outcome::Compared))
}

/// A copy of the program, with the suite's providers for it and no plugin of the user's.
fn prepare(program: &Program, suite: &Suite) -> Result<Stack> {
    let stack = Stack::without_inlay()?.with_env("PULUMI_IGNORE_AMBIENT_PLUGINS", "true");
    stack.copy_from(&program.folder)?;
    // The files of a Go module are read-only, and so are their copies.
    stack.run(stack.command("chmod").args(["-R", "u+w", "."]))?.ok()?;
    // As `pulumi new` does with a template.
    let project = fs::read_to_string(program.folder.join("Pulumi.yaml"))?;
    stack.write("Pulumi.yaml", project.replace("${PROJECT}", "project").replace("${DESCRIPTION}", "description"))?;
    // A stack's file that comes with the program is encrypted with another passphrase.
    stack.write("Pulumi.dev.yaml", "config: {}\n")?;
    if let Some(test) = &program.test {
        suite.install_providers(test, &stack)?;
    }
    Ok(stack)
}

fn flags(config: &[Setting]) -> impl Iterator<Item = String> {
    config.iter().map(|setting| format!("--config={}={}", setting.key, setting.text))
}

/// What Pulumi would reach out for if it were started on the program.
fn download(program: &Program) -> Result<Option<&'static str>> {
    let mut text = fs::read_to_string(program.folder.join("Pulumi.yaml"))?;
    for main in ["Main.yaml", "Main.json", "subdir/Main.yaml"] {
        text += &fs::read_to_string(program.folder.join(main)).unwrap_or_default();
    }
    if text.to_lowercase().contains("fn::remote") {
        return Ok(Some("Pulumi would download an asset"));
    }
    if text.lines().any(|line| line.starts_with("packages:") || line.starts_with("plugins:")) {
        return Ok(Some("Pulumi would fetch or build a plugin"));
    }
    Ok(None)
}

/// Whether there is a provider for each resource in inlay's `report` on the program.
fn has_providers(program: &Program, suite: &Suite, report: &Json) -> Result<bool> {
    // A parameterized provider of the suite serves packages of other names.
    if program.test.as_deref().and_then(|test| suite.test(test)).is_some_and(|test| !test.providers.is_empty()) {
        return Ok(true);
    }
    for resource in report["resources"].as_array().context("the report has no resources")? {
        let type_token = resource["type"].as_str().unwrap_or_default();
        let package = type_token.trim_start_matches("pulumi:providers:").split(':').next().unwrap_or_default();
        if !ALWAYS_AT_HAND.contains(&package) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn deploy(stack: &Stack, config: &[Setting]) -> Result<Run> {
    let mut settings = vec!["--plaintext=kubernetes:renderYamlToDirectory=rendered".to_owned()];
    for Setting { key, text, secret } in config {
        settings.push(format!("--{}={key}={text}", if *secret { "secret" } else { "plaintext" }));
    }
    let set = stack.run(stack.pulumi_command(&["config", "set-all"])?.args(settings))?;
    if set.code != 0 {
        return Ok(set);
    }
    stack.pulumi(&["up", "--yes", "--skip-preview"])
}

fn first_error(run: &Run) -> String {
    // The YAML host colours its own errors whatever Pulumi is told.
    let text = run.text().replace("Error\u{1b}[0m: ", "error: ");
    let mut errors = text.lines().filter_map(|line| Some(line.split_once("error: ")?.1.trim()));
    errors.find(|error| *error != "update failed").unwrap_or("no reason given").chars().take(200).collect()
}
