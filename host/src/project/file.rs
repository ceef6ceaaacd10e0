//! The project file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::language::{self, YAML};
use crate::base::diagnostic::{Diagnostic, Location};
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

    /// Whether `file` has the name of a project file.
    pub fn is_named_by(file: &Path) -> bool {
        file.file_stem().is_some_and(|stem| stem == "Pulumi")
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

    /// The folder that the program runs in.
    pub fn program_folder(&self) -> PathBuf {
        language::program_folder(&self.document, &self.folder)
    }

    /// The file that the YAML host would run, which may be the project's own.
    pub fn program_file(&self) -> Option<PathBuf> {
        language::program_file(&self.program_folder())
    }

    /// Whether `file` is the project file.
    pub fn is_own_file(&self, file: &Path) -> bool {
        file.canonicalize().ok() == Path::new(self.document.name()).canonicalize().ok()
    }

    /// The name of its runtime.
    pub fn runtime(&self) -> Option<&str> {
        self.get(&["runtime", "name"]).or(self.get(&["runtime"])).and_then(Value::as_text)
    }

    /// Whether Pulumi would have inlay run its `transforms:`.
    pub fn runs_steps(&self) -> bool {
        self.runtime() == Some("inlay")
    }

    /// Refuses a project whose steps are asked for, and that has none.
    pub fn check_runs_steps(&self) -> Result<(), Diagnostic> {
        if self.runs_steps() {
            return Ok(());
        }
        let idle = Diagnostic::new("the project runs no steps, because its runtime is not `inlay`");
        let hint = "write `runtime: inlay`, or name the file of steps that a `Transforms` resource uses";
        Err(idle.hint(hint).at(self.document.locate(&["runtime".into()])))
    }

    /// The folder that holds its stacks' files.
    pub fn stack_folder(&self) -> PathBuf {
        self.folder.join(self.get(&["stackConfigDir"]).and_then(Value::as_text).unwrap_or_default())
    }

    /// The names that the file of `stack` may have.
    pub(super) fn stack_files(&self, stack: &str) -> [PathBuf; 3] {
        ["yaml", "yml", "json"].map(|ending| self.stack_folder().join(format!("Pulumi.{stack}.{ending}")))
    }

    /// Each `transforms:` that nothing reads, in the project's files and in that of `stack`.
    pub fn ignored_transforms(&self, stack: &str) -> Vec<Location> {
        let others =
            self.program_file().into_iter().chain(self.stack_files(stack)).filter(|file| !self.is_own_file(file));
        // What is wrong with a file that cannot be read is for its own reader to say.
        let others = others.filter_map(|file| Document::read(&file).ok().map(Arc::new));
        let own = (!self.runs_steps()).then(|| self.document.clone());
        let locate = |document: Arc<Document>| {
            let key = document.value().as_map()?.keys().find(|key| key.eq_ignore_ascii_case("transforms"))?;
            Some(document.locate_key(&[key.as_str().into()]))
        };
        own.into_iter().chain(others).filter_map(locate).collect()
    }

    /// The project's `transforms:`, with `${...}` filled in from `scope`.
    pub fn steps(&self, scope: &dyn Scope) -> Result<StepSource, Diagnostic> {
        StepSource::in_document(&self.document, &self.folder, scope)
    }
}
