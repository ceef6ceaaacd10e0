//! The file that holds a project's program, and its sections.

use std::path::PathBuf;
use std::sync::Arc;

use super::record::{self, is_keyword};
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Map, Path, Value};
use crate::project::Project;
use crate::steps::Template;
use crate::yaml::Document;

/// A Pulumi YAML program.
pub(super) struct Program {
    /// The file that holds `resources`: the project's own, or `Main.yaml`.
    pub document: Arc<Document>,
    /// What its paths are relative to.
    pub folder: PathBuf,
    /// The folder that holds the project's file.
    pub project_folder: PathBuf,
    /// Whether `document` is the project's file.
    pub is_project_file: bool,
    /// The `config` of the project's file, which the engine reads.
    pub engine_config: Value,
}

impl Program {
    /// The program of `project`, if it can be previewed offline.
    pub(super) fn of(project: &Project) -> Result<Self, Diagnostic> {
        let runtime = project.runtime();
        let refuse =
            |cause: String, hint| Diagnostic::new(cause).hint(hint).at(project.document.locate(&["runtime".into()]));
        let Some(runtime) = runtime else {
            return Err(refuse("the project has no `runtime`".into(), "write `runtime: inlay`"));
        };
        let mut language = runtime;
        if project.runs_steps() {
            project.check_program()?;
            language = project.language()?;
        }
        if language != "yaml" {
            let cause = format!("only a Pulumi YAML program can be previewed offline, and this is `{language}`");
            return Err(refuse(cause, "use `pulumi preview`, or for YAML write `runtime: inlay`"));
        }
        if project.get(&["runtime", "options", "compiler"]).is_some() {
            return Err(refuse(
                "a program that needs a `compiler` cannot be previewed offline".into(),
                "use `pulumi preview`",
            ));
        }
        let Some(file) = project.program_file() else {
            let missing = Diagnostic::new("the program's folder has no Main.json, Main.yaml or Pulumi.yaml");
            return Err(missing.hint("Pulumi YAML reads no other file").at(project.document.locate(&["main".into()])));
        };
        let is_project_file = project.is_own_file(&file);
        let document = if is_project_file { project.document.clone() } else { Arc::new(Document::read(&file)?) };
        check_syntax(&document)?;
        Ok(Self {
            document,
            folder: project.program_folder(),
            project_folder: project.folder.clone(),
            is_project_file,
            engine_config: project.get(&["config"]).cloned().unwrap_or_else(|| Map::new().into()),
        })
    }

    /// The entries of the top-level map called `name` in any letter case, each with its path.
    pub(super) fn section(&self, name: &'static str) -> Result<Vec<(&str, &Value, Path)>, Diagnostic> {
        let key = record::key(self.document.value(), name);
        let entries = section(&self.document, key)?.into_iter().flatten();
        Ok(entries.map(|(name, value)| (name.as_str(), value, Path::from_iter([key, name]))).collect())
    }

    /// Refuses anything but plain text at `path`, where Pulumi YAML takes no expression.
    pub(super) fn check_literal(&self, written: &Value, path: &Path) -> Result<(), Diagnostic> {
        let template = written.as_text().and_then(|text| Template::parse(text).ok());
        if template.is_some_and(|template| template.references().next().is_none()) {
            return Ok(());
        }
        let wrong = Diagnostic::new("this must be plain text").hint("Pulumi YAML takes no expression here");
        Err(wrong.at(self.document.locate(path)))
    }

    /// Refuses anything but a map.
    pub(super) fn map<'a>(&self, written: &'a Value, path: &Path) -> Result<&'a Map, Diagnostic> {
        let not_a_map = || Diagnostic::new(format!("this must be a map, not {}", written.describe()));
        written.as_map().ok_or_else(|| not_a_map().at(self.document.locate(path)))
    }

    /// Refuses anything but a map with some of `keys`.
    pub(super) fn check_keys(&self, written: &Value, path: &Path, keys: &[&str]) -> Result<(), Diagnostic> {
        match self.map(written, path)?.keys().find(|key| !keys.iter().any(|known| is_keyword(key, known))) {
            Some(key) => {
                let unknown = Diagnostic::new(format!("unknown key `{key}`")).suggest(key, keys.iter().copied());
                Err(unknown.at(self.document.locate_key(&path.join(key.as_str()))))
            }
            None => Ok(()),
        }
    }
}

/// Refuses the YAML that the host does, anywhere in its file, so also under `transforms:`.
fn check_syntax(program: &Document) -> Result<(), Diagnostic> {
    if !program.value().is_null() && program.value().as_map().is_none() {
        let wrong = Diagnostic::new(format!("a program must be a map, not {}", program.value().describe()));
        return Err(wrong.at(program.locate(&[])));
    }
    if let Some(alias) = program.locate_alias() {
        let refused = Diagnostic::new("Pulumi YAML does not support aliases or merge keys in a program's file");
        return Err(refused.hint("use `variables`, or move the steps to a file that a step `uses`").at(alias));
    }
    match program.locate_key_that_is_not_text() {
        Some(key) => Err(Diagnostic::new("in Pulumi YAML a key must be text").hint("put it in quotes").at(key)),
        None => Ok(()),
    }
}

/// The top-level map called `key`, if there is one.
pub(super) fn section<'a>(program: &'a Document, key: &str) -> Result<Option<&'a Map>, Diagnostic> {
    let Some(section) = program.value().get(key).filter(|section| !section.is_null()) else { return Ok(None) };
    let wrong = || Diagnostic::new(format!("`{key}` must be a map, not {}", section.describe()));
    section.as_map().map(Some).ok_or_else(|| wrong().at(program.locate(&[key.into()])))
}
