//! The project file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::language::{self, YAML};
use crate::base::diagnostic::Diagnostic;
use crate::model::value::Value;
use crate::steps::{Scope, StepSource};
use crate::yaml::Document;

/// A `Pulumi.yaml`.
#[derive(Clone)]
pub struct Project {
    /// The file.
    pub document: Arc<Document>,
    /// The folder that holds it.
    pub folder: PathBuf,
}

impl Project {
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
        Ok(language::stated(&self.document)?.unwrap_or(YAML))
    }

    /// Refuses a project that would run as an empty YAML program only because it states no language.
    pub fn check_program(&self) -> Result<(), Diagnostic> {
        language::check_program(&self.document, &self.folder)
    }

    /// The project's `transforms:`, with `${...}` filled in from `scope`.
    pub fn steps(&self, scope: &dyn Scope) -> Result<StepSource, Diagnostic> {
        StepSource::in_document(&self.document, &self.folder, scope)
    }
}
