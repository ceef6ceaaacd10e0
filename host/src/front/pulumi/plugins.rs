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
    /// Where the Kubernetes provider keeps the indexes of Helm's repositories, unless its configuration says otherwise.
    pub helm_cache: Option<PathBuf>,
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

    /// Whether the Kubernetes provider is to be found.
    pub fn has_kubernetes(&self) -> bool {
        self.find("resource", "kubernetes", None).is_some()
    }

    /// Finds a plugin where Pulumi would: on PATH, beside `pulumi`, then among those installed.
    ///
    /// Of those it takes the `wanted` version, or else the newest.
    pub(super) fn find(&self, kind: &str, name: &str, wanted: Option<&str>) -> Option<PathBuf> {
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
        self.installed(&format!("{kind}-{name}-v"), &file, wanted)
    }

    fn installed(&self, folder_prefix: &str, file: &str, wanted: Option<&str>) -> Option<PathBuf> {
        let wanted = wanted.and_then(|text| semver::Version::parse(text.trim_start_matches('v')).ok());
        let mut installed = Vec::new();
        for folder in std::fs::read_dir(self.folder()?).ok()?.flatten() {
            let plugin = folder.path().join(file);
            if let Some(version) = folder.file_name().to_string_lossy().strip_prefix(folder_prefix)
                && let Ok(version) = semver::Version::parse(version)
                && plugin.is_file()
            {
                installed.push((Some(&version) == wanted.as_ref(), version, plugin));
            }
        }
        installed.into_iter().max().map(|(.., plugin)| plugin)
    }

    fn folder(&self) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join("plugins"))
    }
}
