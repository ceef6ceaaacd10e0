//! The remote charts that a run has downloaded.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tempfile::TempDir;

use super::files::MAX_CHART_BYTES;
use super::source::{SOURCE_INPUTS, Source};
use super::{ChartFiles, SecretTexts};
use crate::model::Resource;
use crate::model::value::{Data, Secrets, Value};

/// An archive, or why there is none.
type Download = Result<Vec<u8>, String>;

/// Each remote chart, by the inputs that name it. They are kept in memory, since a plugin may end without cleaning up.
#[derive(Default)]
pub struct Downloads(Mutex<HashMap<String, Arc<OnceLock<Download>>>>);

/// A chart on this machine. If it was downloaded, it is there until this is dropped.
pub struct LocalChart {
    path: PathBuf,
    copy: Option<TempDir>,
}

impl Downloads {
    /// The chart of a Chart or a Release whose paths are relative to `folder`. The error holds no secret.
    ///
    /// The first time that a remote one is asked for under these Helm `settings`, `download` gets inputs that name it,
    /// as a Chart spells them, and an empty folder in which to leave its `.tgz`.
    pub fn fetch(
        &self,
        chart: &Resource,
        folder: &Path,
        settings: &str,
        download: impl FnOnce(&Value, &Path) -> Result<(), String>,
    ) -> Result<LocalChart, String> {
        let source = match Source::of(chart, folder)? {
            Source::Local(path) => return Ok(LocalChart { path, copy: None }),
            Source::Remote(source) => source,
        };
        let slot = self.0.lock().entry(format!("{settings}{}", source.to_json(Secrets::Expose))).or_default().clone();
        let archive = slot.get_or_init(|| {
            let target = private_folder()?;
            download(&source, target.path())?;
            archive_in(target.path()).map_err(|error| error.to_string())
        });
        let archive = archive.as_ref().map_err(|why| {
            let is_telling = SecretTexts::of(&chart.props).found_in(why);
            format!("its chart cannot be downloaded: {}", if is_telling { "the message holds a secret" } else { why })
        })?;
        let copy = private_folder()?;
        let path = copy.path().join("chart.tgz");
        std::fs::write(&path, archive).map_err(|error| format!("cannot write a copy of its chart: {error}"))?;
        Ok(LocalChart { path, copy: Some(copy) })
    }
}

fn private_folder() -> Result<TempDir, String> {
    TempDir::with_prefix("inlay-chart-").map_err(|error| format!("cannot make a temporary folder: {error}"))
}

fn archive_in(folder: &Path) -> io::Result<Vec<u8>> {
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        // Helm names it after its URL, which need not end in `.tgz`.
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().is_dir() || ["-index.yaml", "-charts.txt", ".prov"].iter().any(|end| name.ends_with(end)) {
            continue;
        }
        if entry.metadata()?.len() > MAX_CHART_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB", MAX_CHART_BYTES >> 20)));
        }
        return std::fs::read(entry.path());
    }
    Err(io::Error::other("Helm left no archive"))
}

impl LocalChart {
    /// The absolute path of its folder or archive.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads its files as they are now. The error holds no secret.
    pub fn files(&self) -> Result<ChartFiles, String> {
        ChartFiles::read(&self.path)
    }

    /// The `inputs` of a Chart or a Release, changed so that rendering them downloads nothing.
    pub fn in_place_of_source(&self, inputs: &Value) -> Value {
        let mut inputs = inputs.clone();
        if self.copy.is_some()
            && let Data::Map(entries) = inputs.data_mut()
        {
            entries.retain(|key, _| !SOURCE_INPUTS.contains(&key.as_str()));
            entries.insert("chart".to_owned(), self.path.to_string_lossy().as_ref().into());
        }
        inputs
    }
}
