//! The `postrenderer/v1` plugin through which Helm 4 runs inlay.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Context;

use crate::sys::files::replace_link;
use crate::sys::whole_file::{self, Access};

/// The command is a link beside this file, so that no path of the user's needs quoting for YAML or for Helm.
const DESCRIPTION: &str = concat!(
    "apiVersion: v1
type: postrenderer/v1
name: inlay
version: ",
    env!("CARGO_PKG_VERSION"),
    "
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: ${HELM_PLUGIN_DIR}/inlay
      args: [apply]
"
);

/// Whether the `helm` on PATH is version 4 or later.
///
/// Helm 3 has the same plugin folder, and loads none of its plugins once one there is in Helm 4's format.
pub fn is_wanted() -> bool {
    let asked = Command::new("helm").args(["version", "--short"]).stdin(Stdio::null()).output();
    let major = |version: &str| version.trim().strip_prefix('v')?.split('.').next()?.parse::<u32>().ok();
    asked.ok().and_then(|answer| major(&String::from_utf8_lossy(&answer.stdout))).is_some_and(|major| major >= 4)
}

/// Makes or renews the plugin in Helm's folder of `plugins`, and returns its link to `binary`.
pub fn install(binary: &Path, plugins: &Path) -> anyhow::Result<PathBuf> {
    let folder = plugins.join("inlay");
    let link = folder.join("inlay");
    write(binary, &folder, &link).with_context(|| format!("cannot make the Helm plugin `{}`", folder.display()))?;
    Ok(link)
}

/// Each file is replaced whole, so a Helm that starts meanwhile finds a plugin that works.
fn write(binary: &Path, folder: &Path, link: &Path) -> std::io::Result<()> {
    replace_link(binary, link)?;
    whole_file::write(&folder.join("plugin.yaml"), Access::Public, |fresh| fresh.write_all(DESCRIPTION.as_bytes()))
}
