//! A Pulumi project's own file, as far as inlay reads it.

mod config;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::config::StackConfig;
use crate::diagnostic::Diagnostic;
use crate::pipeline::{Scope, StepSource};
use crate::value::{self, Value};
use crate::yaml::Document;

/// A `Pulumi.yaml`.
pub struct Project {
    /// The file.
    pub document: Arc<Document>,
    /// The folder that holds it.
    pub folder: PathBuf,
}

impl Project {
    /// The language that `runtime: inlay` wraps unless `options.language` names another.
    pub const DEFAULT_LANGUAGE: &str = "yaml";

    /// The project file in `folder`, if there is one.
    pub fn file_in(folder: &Path) -> Option<PathBuf> {
        ["Pulumi.json", "Pulumi.yaml", "Pulumi.yml"].iter().map(|name| folder.join(name)).find(|file| file.is_file())
    }

    /// Reads a project file. Messages name it relative to the working folder.
    pub fn read(file: &Path) -> Result<Self, Diagnostic> {
        let working = std::env::current_dir().unwrap_or_default();
        let file = file.strip_prefix(working).unwrap_or(file);
        Ok(Self { document: Arc::new(Document::read(file)?), folder: file.parent().unwrap_or(file).to_owned() })
    }

    /// The value at these keys.
    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        self.document.value().under(keys)
    }

    /// The language of the program.
    pub fn language(&self) -> Result<&str, Diagnostic> {
        let keys = ["runtime", "options", "language"];
        let Some(language) = self.get(&keys) else { return Ok(Self::DEFAULT_LANGUAGE) };
        let is_name = |name: &&str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
        language.as_text().filter(is_name).ok_or_else(|| {
            Diagnostic::new("`options.language` is not the name of a language")
                .hint("write one such as `nodejs`, `python` or `go`")
                .at(self.document.locate(&value::Path::from_iter(keys)))
        })
    }

    /// The project's `transforms:`, with `${...}` filled in from `scope`.
    pub fn steps(&self, scope: &dyn Scope) -> Result<StepSource, Diagnostic> {
        StepSource::in_document(&self.document, &self.folder, scope)
    }
}
