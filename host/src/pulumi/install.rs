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
        let folder = plugins.join(format!("{kind}-inlay-v{}", env!("CARGO_PKG_VERSION")));
        let link = folder.join(name);
        replace_link(binary, &folder, &link).with_context(|| format!("cannot make the link `{}`", link.display()))?;
        Ok(link)
    });
    links.collect()
}

/// A deployment that starts meanwhile finds the old link or the new one, never none.
fn replace_link(binary: &Path, folder: &Path, link: &Path) -> std::io::Result<()> {
    // An archive that Pulumi unpacked holds the binary itself, which a link must not replace.
    if link.canonicalize().is_ok_and(|target| target == binary) {
        return Ok(());
    }
    std::fs::create_dir_all(folder)?;
    let fresh = tempfile::Builder::new().make_in(folder, |path| std::os::unix::fs::symlink(binary, path))?;
    Ok(fresh.persist(link)?)
}
