//! `inlay install`.

use anyhow::Context;

use super::environment::Environment;
use crate::base::terminal::tell;
use crate::front::manifest::helm_plugin;
use crate::report::Verdict;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Set up the Helm 4 plugin even if the `helm` on PATH is not Helm 4. Helm 3 must not share its plugin folder
    #[arg(long)]
    helm_plugin: bool,
}

pub(super) fn run(arguments: &Arguments, environment: &Environment) -> anyhow::Result<Verdict> {
    let binary = std::env::current_exe()?.canonicalize()?;
    let linked = |link: &std::path::PathBuf| tell(&format!("Linked {} to {}", link.display(), binary.display()));
    environment.plugins.install(&binary)?.iter().for_each(linked);
    if arguments.helm_plugin || helm_plugin::is_wanted() {
        let plugins =
            environment.helm_plugins.as_ref().context("none of HELM_PLUGINS, HELM_DATA_HOME and HOME is set")?;
        linked(&helm_plugin::install(&binary, plugins)?);
    } else {
        tell("Skipped the Helm plugin: only Helm 4 needs it, and that is not the `helm` on PATH (see --helm-plugin)");
    }
    Ok(Verdict::Passed)
}
