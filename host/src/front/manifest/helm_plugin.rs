//! The `postrenderer/v1` plugin through which Helm 4 runs inlay.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Context;

use crate::sys::files::{HELM_DATA_FOLDER, replace_link};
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

/// Whether Helm 4 started this process as the plugin. It then discards standard error.
pub fn is_running() -> bool {
    std::env::var_os("HELM_PLUGIN_NAME").is_some_and(|name| name == "inlay")
}

/// Makes or renews the plugin, and returns its link to `binary`.
pub fn install(binary: &Path) -> anyhow::Result<PathBuf> {
    let folder = plugins_folder().context("none of HELM_PLUGINS, HELM_DATA_HOME and HOME is set")?.join("inlay");
    let link = folder.join("inlay");
    write(binary, &folder, &link).with_context(|| format!("cannot make the Helm plugin `{}`", folder.display()))?;
    Ok(link)
}

/// Each file is replaced whole, so a Helm that starts meanwhile finds a plugin that works.
fn write(binary: &Path, folder: &Path, link: &Path) -> std::io::Result<()> {
    replace_link(binary, link)?;
    whole_file::write(&folder.join("plugin.yaml"), Access::Public, |fresh| fresh.write_all(DESCRIPTION.as_bytes()))
}

/// The first folder in which Helm looks for plugins.
fn plugins_folder() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let listed = variable("HELM_PLUGINS");
    let first = listed.and_then(|list| std::env::split_paths(&list).find(|folder| !folder.as_os_str().is_empty()));
    first.or_else(|| {
        let data = variable("HELM_DATA_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(Path::new(&variable("XDG_DATA_HOME")?).join("helm")))
            .or_else(|| Some(std::env::home_dir()?.join(HELM_DATA_FOLDER)));
        Some(data?.join("plugins"))
    })
}
