//! `inlay preview`.

use std::path::PathBuf;

use super::environment::Environment;
use super::output;
use crate::front::offline::{Evaluation, Preview, StackChoice};
use crate::model::value::Value;
use crate::report::{Verdict, tree};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The folder that holds Pulumi.yaml
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The stack whose Pulumi.STACK.yaml to read [default: the only one, or else dev]
    #[arg(short, long)]
    stack: Option<String>,
    /// Set a config value
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    config: Vec<(String, String)>,
    /// The Kubernetes version to render charts for [default: Helm's own]
    #[arg(long, value_name = "VERSION")]
    kube_version: Option<String>,
    /// Print the JSON report instead of the tree
    #[arg(long)]
    json: bool,
    /// Fail if anything is unjudged or undecided, or if a step or a path finds nothing
    #[arg(long)]
    strict: bool,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

pub(super) fn run(arguments: Arguments, environment: &Environment) -> anyhow::Result<Verdict> {
    let config = arguments.config.into_iter().map(|(key, text)| (key, Value::from(text))).collect();
    let choice = StackChoice { name: arguments.stack, config, kube_version: arguments.kube_version };
    let mut reporter = environment.reporter(arguments.strict);
    if arguments.json {
        reporter = reporter.with_report();
    }
    let folder = arguments.folder.strip_prefix(".").unwrap_or(&arguments.folder);
    let (evaluation, summary) = match Preview::load(folder, &choice) {
        Ok(preview) => preview.run(reporter),
        Err(diagnostic) => return Ok(output::refuse(reporter, diagnostic)),
    };
    if let (Some(Evaluation { deployment, resources, outputs }), true) = (evaluation, summary.is_complete) {
        match &summary.report {
            Some(report) if arguments.json => output::data(&[report.to_json()])?,
            _ => output::styled(&summary.secrets.redact(&tree::draw(&deployment, &resources, &outputs)))?,
        }
    }
    Ok(output::conclude(&summary))
}
