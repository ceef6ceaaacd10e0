//! The environment variables. They are read here, once, and passed down as plain values.

use std::env;
use std::path::PathBuf;

use crate::author::BuildEnvironment;
use crate::front::pulumi::Plugins;
use crate::report::{Reporter, Settings};
use crate::sys::files::{HELM_CACHE_FOLDER, HELM_DATA_FOLDER};

/// What the environment said when the process started.
pub(super) struct Environment {
    /// Where inlay keeps what it can make again: `INLAY_CACHE_DIR`, or else `inlay` in the user's cache.
    pub cache_folder: Option<PathBuf>,
    /// For `inlay build` and `inlay test`.
    pub build: BuildEnvironment,
    /// `INLAY_STRICT`, `INLAY_EXPLAIN` and `INLAY_REPORT`.
    pub settings: Settings,
    /// `INLAY_LOG`.
    pub wants_log: bool,
    /// Where Pulumi looks for plugins.
    pub plugins: Plugins,
    /// The first folder in which Helm looks for plugins.
    pub helm_plugins: Option<PathBuf>,
    /// Whether Helm 4 started this process as its plugin. It then discards standard error.
    pub is_helm_plugin: bool,
}

impl Environment {
    pub(super) fn read() -> Self {
        let build = BuildEnvironment {
            rustc: env::var_os("RUSTC"),
            rust_flags: env::var("RUSTFLAGS").ok(),
            encoded_rust_flags: env::var("CARGO_ENCODED_RUSTFLAGS").ok(),
            cargo_home: env::var_os("CARGO_HOME").map(PathBuf::from),
            virtual_environment: path_in("VIRTUAL_ENV"),
            home: env::home_dir(),
        };
        let settings = Settings {
            strict: is_on("INLAY_STRICT"),
            explain: text_in("INLAY_EXPLAIN"),
            file: path_in("INLAY_REPORT"),
            run: None,
        };
        let plugins = Plugins {
            home: path_in("PULUMI_HOME").or_else(|| Some(env::home_dir()?.join(".pulumi"))),
            ignores_path: matches!(text_in("PULUMI_IGNORE_AMBIENT_PLUGINS").as_deref(), Some("1" | "true")),
            helm_cache: helm_cache(),
        };
        Self {
            cache_folder: cache_folder(),
            build,
            settings,
            wants_log: is_on("INLAY_LOG"),
            plugins,
            helm_plugins: helm_plugins(),
            is_helm_plugin: text_in("HELM_PLUGIN_NAME").as_deref() == Some("inlay"),
        }
    }

    /// The reporter for a command, which may have been given `--strict`.
    pub(super) fn reporter(&self, strict: bool) -> Reporter {
        Reporter::new(&Settings { strict: strict || self.settings.strict, ..self.settings.clone() })
    }
}

fn cache_folder() -> Option<PathBuf> {
    if let Some(folder) = path_in("INLAY_CACHE_DIR") {
        return Some(folder);
    }
    if let Some(user_cache) = path_in("XDG_CACHE_HOME") {
        return Some(user_cache.join("inlay"));
    }
    Some(env::home_dir()?.join(".cache/inlay"))
}

fn helm_cache() -> Option<PathBuf> {
    if let Some(folder) = path_in("HELM_REPOSITORY_CACHE") {
        return Some(folder);
    }
    let cache = match (path_in("HELM_CACHE_HOME"), path_in("XDG_CACHE_HOME")) {
        (Some(cache), _) => cache,
        (None, Some(user_cache)) => user_cache.join("helm"),
        (None, None) => env::home_dir()?.join(HELM_CACHE_FOLDER),
    };
    Some(cache.join("repository"))
}

fn helm_plugins() -> Option<PathBuf> {
    let listed = env::var_os("HELM_PLUGINS").unwrap_or_default();
    if let Some(first) = env::split_paths(&listed).find(|folder| !folder.as_os_str().is_empty()) {
        return Some(first);
    }
    let data = match (path_in("HELM_DATA_HOME"), path_in("XDG_DATA_HOME")) {
        (Some(data), _) => data,
        (None, Some(user_data)) => user_data.join("helm"),
        (None, None) => env::home_dir()?.join(HELM_DATA_FOLDER),
    };
    Some(data.join("plugins"))
}

/// Whether a switch is on. Only what plainly means no turns it off, so that a slip never loosens a run.
fn is_on(variable: &str) -> bool {
    text_in(variable).is_some_and(|text| !matches!(text.to_ascii_lowercase().as_str(), "0" | "false" | "no" | "off"))
}

fn text_in(variable: &str) -> Option<String> {
    path_in(variable).map(|text| text.to_string_lossy().into_owned())
}

/// The path in a variable. An empty one counts as not set.
fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
