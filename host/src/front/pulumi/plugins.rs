//! Where Pulumi keeps plugins: finding another's, and installing inlay's own.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::sys::{files, process};

/// The name under which the binary is the language plugin.
pub const LANGUAGE_PLUGIN: &str = "pulumi-language-inlay";
/// The name under which it is the provider of `inlay:index:Transforms`.
pub const RESOURCE_PLUGIN: &str = "pulumi-resource-inlay";

/// Where Pulumi looks for plugins.
#[derive(Clone)]
pub struct Plugins {
    /// Pulumi's home folder, if there is one.
    pub home: Option<PathBuf>,
    /// Whether it is told to pass over those on PATH.
    pub ignores_path: bool,
}

impl Plugins {
    /// Makes or renews the links to `binary`, and returns them.
    pub fn install(&self, binary: &Path) -> anyhow::Result<Vec<PathBuf>> {
        let folder = self.folder().context("neither PULUMI_HOME nor HOME is set")?;
        let mut links = Vec::new();
        for (kind, name) in [("language", LANGUAGE_PLUGIN), ("resource", RESOURCE_PLUGIN)] {
            let link = folder.join(format!("{kind}-inlay-v{}", env!("CARGO_PKG_VERSION"))).join(name);
            files::replace_link(binary, &link).with_context(|| format!("cannot make the link `{}`", link.display()))?;
            links.push(link);
        }
        Ok(links)
    }

    /// Finds a plugin where Pulumi would: on PATH, beside `pulumi`, then the newest one installed.
    pub(super) fn find(&self, kind: &str, name: &str) -> Option<PathBuf> {
        let file = format!("pulumi-{kind}-{name}");
        if !self.ignores_path
            && let Ok(on_path) = which::which(&file)
        {
            return Some(on_path);
        }
        for engine in process::parent_executable().into_iter().chain(which::which("pulumi")) {
            if let Ok(engine) = engine.canonicalize()
                && engine.with_file_name(&file).is_file()
            {
                return Some(engine.with_file_name(&file));
            }
        }
        self.newest_installed(&format!("{kind}-{name}-v"), &file)
    }

    fn newest_installed(&self, folder_prefix: &str, file: &str) -> Option<PathBuf> {
        let mut installed = Vec::new();
        for folder in std::fs::read_dir(self.folder()?).ok()?.flatten() {
            let plugin = folder.path().join(file);
            if let Some(version) = folder.file_name().to_string_lossy().strip_prefix(folder_prefix)
                && let Ok(version) = semver::Version::parse(version)
                && plugin.is_file()
            {
                installed.push((version, plugin));
            }
        }
        installed.into_iter().max().map(|(_, plugin)| plugin)
    }

    fn folder(&self) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join("plugins"))
    }
}
