//! `inlay preview`.

use std::path::PathBuf;

use super::environment::Environment;
use super::format::Format;
use super::output;
use crate::base::diagnostic::Diagnostic;
use crate::front::offline::{Evaluation, Preview, StackChoice};
use crate::model::value::Value;
use crate::project::PolicyFile;
use crate::report::{Reporter, Summary, Verdict, tree};
use crate::steps::Steps;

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
    /// Have the policy pack in this folder judge the result. It may be given several times
    #[arg(long, value_name = "DIR")]
    policy_pack: Vec<PathBuf>,
    /// The configuration of a policy pack. If there is any, there is one for each
    #[arg(long, value_name = "FILE")]
    policy_pack_config: Vec<PathBuf>,
    #[command(flatten)]
    format: Format,
    /// Fail if anything is unjudged or undecided, or if a step or a path finds nothing
    #[arg(long)]
    strict: bool,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

pub(super) fn run(arguments: &Arguments, environment: &Environment) -> anyhow::Result<Verdict> {
    let Arguments { format, strict, .. } = arguments;
    let (preview, policies) = match load(arguments) {
        Ok(loaded) => loaded,
        Err(diagnostic) => return Ok(output::refuse(environment.reporter(*strict), diagnostic)),
    };
    // As under the engine, the stack's steps and each policy have a run of their own, and those share one report.
    let mut settings = environment.settings.clone();
    settings.strict |= strict;
    settings.run = (!policies.is_empty()).then(|| format!("offline-{}", std::process::id()));
    let for_policies: Vec<_> = policies.iter().map(|_| format.prepare(Reporter::new(&settings))).collect();
    let reporter = format.prepare(Reporter::new(&settings));
    let (evaluation, summary) = preview.run(if policies.is_empty() { reporter } else { reporter.needing_no_steps() });

    let mut summaries = vec![summary];
    if let Some(mut evaluation) = evaluation {
        for (policy, reporter) in policies.into_iter().zip(for_policies) {
            summaries.push(preview.run_policy(policy, &mut evaluation, &summaries[0], reporter));
        }
        if summaries.iter().all(|summary| summary.is_complete) {
            print(&evaluation, &summaries, format)?;
        }
    }
    Ok(summaries.iter().map(output::conclude).fold(Verdict::Passed, Verdict::max))
}

fn load(arguments: &Arguments) -> Result<(Preview, Vec<Steps>), Diagnostic> {
    let config = arguments.config.iter().map(|(key, text)| (key.clone(), Value::from(text.as_str()))).collect();
    let choice = StackChoice { name: arguments.stack.clone(), config, kube_version: arguments.kube_version.clone() };
    let preview = Preview::load(arguments.folder.strip_prefix(".").unwrap_or(&arguments.folder), &choice)?;
    let (packs, configs) = (&arguments.policy_pack, &arguments.policy_pack_config);
    if !configs.is_empty() && configs.len() != packs.len() {
        return Err(Diagnostic::new("there must be one `--policy-pack-config` for each `--policy-pack`, or none"));
    }
    let mut policies = packs.iter().map(|folder| preview.load_policy(folder)).collect::<Result<Vec<_>, _>>()?;
    for (policy, file) in policies.iter_mut().zip(configs) {
        *policy = policy.configured(&PolicyFile::read_configuration(file)?)?;
    }
    policies.iter().try_for_each(Steps::check_configured)?;
    Ok((preview, policies))
}

fn print(evaluation: &Evaluation, summaries: &[Summary], format: &Format) -> anyhow::Result<()> {
    let Evaluation { deployment, resources, outputs, declared, .. } = evaluation;
    if format.is_chosen() {
        return format.print(summaries, &mut |subject, path| Some(declared.locate(&subject.urn, path)));
    }
    output::styled(&summaries[0].secrets.redact(&tree::draw(deployment, resources, outputs)))
}
