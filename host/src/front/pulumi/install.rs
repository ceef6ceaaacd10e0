//! Linking the one binary into Pulumi's plugin folder.

use std::path::{Path, PathBuf};

use anyhow::Context;

/// The name under which the binary is the language plugin.
pub const LANGUAGE_PLUGIN: &str = "pulumi-language-inlay";
/// The name under which it is the provider of `inlay:index:Transforms`.
pub const RESOURCE_PLUGIN: &str = "pulumi-resource-inlay";

/// Makes or renews the links to `binary`, and returns them.
pub fn install(binary: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let plugins = super::plugin::plugins_folder()?;
    let links = [("language", LANGUAGE_PLUGIN), ("resource", RESOURCE_PLUGIN)].into_iter().map(|(kind, name)| {
        let link = plugins.join(format!("{kind}-inlay-v{}", env!("CARGO_PKG_VERSION"))).join(name);
        crate::sys::files::replace_link(binary, &link)
            .with_context(|| format!("cannot make the link `{}`", link.display()))?;
        Ok(link)
    });
    links.collect()
}
