//! `inlay preview`.

use std::path::{Path, PathBuf};

use super::{Status, output, tree};
use crate::front::offline::{self, StackChoice};
use crate::front::pulumi;
use crate::model::value::Value;
use crate::steps::Reporter;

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
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Status> {
    let config = arguments.config.into_iter().map(|(key, text)| (key, Value::from(text))).collect();
    let choice = StackChoice { name: arguments.stack, config, kube_version: arguments.kube_version };
    let mut reporter = Reporter::new(&[], Path::new(""));
    reporter.keep_report();
    let folder = arguments.folder.strip_prefix(".").unwrap_or(&arguments.folder);
    let evaluation = match offline::evaluate(folder, &choice, pulumi::WAY_IN, &mut reporter) {
        Ok(evaluation) => evaluation,
        Err(offline::Error::Input(diagnostic)) => return output::fail(&mut reporter, diagnostic, Status::BadInput),
        Err(offline::Error::Step(failure)) => return output::fail(&mut reporter, failure, Status::Blocked),
    };
    reporter.keep_report().outputs = Some(evaluation.outputs.clone());
    match reporter.finish(None)? {
        Some(report) if arguments.json => output::data(&[report.to_json()])?,
        _ => output::styled(&tree::draw(&evaluation))?,
    }
    Ok(output::conclude(&reporter, &evaluation.lines))
}
