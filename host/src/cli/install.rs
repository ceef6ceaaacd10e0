//! `inlay install`.

use super::Status;
use crate::base::terminal::tell;
use crate::front::manifest::helm_plugin;
use crate::front::pulumi;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Set up the Helm 4 plugin even if the `helm` on PATH is not Helm 4. Helm 3 must not share its plugin folder
    #[arg(long)]
    helm_plugin: bool,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let binary = std::env::current_exe()?.canonicalize()?;
    let linked = |link: &std::path::PathBuf| tell(&format!("Linked {} to {}", link.display(), binary.display()));
    pulumi::install(&binary)?.iter().for_each(linked);
    if arguments.helm_plugin || helm_plugin::is_wanted() {
        linked(&helm_plugin::install(&binary)?);
    } else {
        tell("Skipped the Helm plugin: only Helm 4 needs it, and that is not the `helm` on PATH (see --helm-plugin)");
    }
    Ok(Status::Done)
}
