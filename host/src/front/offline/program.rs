//! The file that holds a project's program, and its sections.

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Map, Path, Value};
use crate::project::Project;
use crate::yaml::Document;

/// A Pulumi YAML program.
pub(super) struct Program {
    /// The file that holds `resources`: the project's own, or `Main.yaml`.
    pub document: Arc<Document>,
    /// What its paths are relative to.
    pub folder: PathBuf,
    /// The folder that holds the project's file.
    pub project_folder: PathBuf,
}

impl Program {
    /// The program of `project`, if it can be previewed offline.
    pub(super) fn of(project: &Project) -> Result<Self, Diagnostic> {
        let runtime = project.get(&["runtime", "name"]).or(project.get(&["runtime"])).and_then(Value::as_text);
        let refuse =
            |cause: String, hint| Diagnostic::new(cause).hint(hint).at(project.document.locate(&["runtime".into()]));
        let Some(runtime) = runtime else {
            return Err(refuse("the project has no `runtime`".into(), "write `runtime: inlay`"));
        };
        let mut language = runtime;
        if runtime == "inlay" {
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
        if runtime != "inlay" && project.get(&["transforms"]).is_some() {
            return Err(refuse(
                "under this runtime, Pulumi would ignore `transforms:`".into(),
                "write `runtime: inlay`",
            ));
        }
        let folder = project.folder.join(project.get(&["main"]).and_then(Value::as_text).unwrap_or_default());
        let main = ["Main.json", "Main.yaml"].iter().map(|name| folder.join(name)).find(|file| file.is_file());
        let document = match main {
            Some(file) => Arc::new(Document::read(&file)?),
            None => project.document.clone(),
        };
        Ok(Self { document, folder, project_folder: project.folder.clone() })
    }

    /// Refuses anything but a map with some of `keys`.
    pub(super) fn check_keys(&self, written: &Value, path: &Path, keys: &[&str]) -> Result<(), Diagnostic> {
        let not_a_map = || Diagnostic::new(format!("this must be a map, not {}", written.describe()));
        let entries = written.as_map().ok_or_else(|| not_a_map().at(self.document.locate(path)))?;
        match entries.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(key) => {
                let unknown = Diagnostic::new(format!("unknown key `{key}`")).suggest(key, keys.iter().copied());
                Err(unknown.at(self.document.locate_key(&path.join(key.as_str()))))
            }
            None => Ok(()),
        }
    }
}

/// The top-level map called `key`, if there is one.
pub(super) fn section<'a>(program: &'a Document, key: &str) -> Result<Option<&'a Map>, Diagnostic> {
    let Some(section) = program.value().get(key).filter(|section| !section.is_null()) else { return Ok(None) };
    let wrong = || Diagnostic::new(format!("`{key}` must be a map, not {}", section.describe()));
    section.as_map().map(Some).ok_or_else(|| wrong().at(program.locate(&[key.into()])))
}
