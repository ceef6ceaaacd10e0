//! What the user has asked of a run, apart from its steps.

use std::path::PathBuf;

use super::file;

/// What the user has asked of a run.
#[derive(Clone, Default)]
pub struct Settings {
    /// Whether all must be judged and decided, and every step and path must find something.
    pub strict: bool,
    /// A glob over the names of the resources to explain.
    pub explain: Option<String>,
    /// Where to write the JSON report.
    pub file: Option<PathBuf>,
    /// An id by which the file gathers the reports of all processes that serve one preview or update.
    pub run: Option<String>,
}

impl Settings {
    /// Takes away an earlier run's report, which would pass for this one's if this one never writes its own.
    ///
    /// Under Pulumi every way in gets this far before any writes.
    pub fn remove_earlier_report(&self) {
        if let Some(path) = &self.file {
            file::remove(path);
        }
    }
}
