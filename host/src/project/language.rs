//! Which language host `runtime: inlay` wraps.
//!
//! Pulumi deletes whatever a program does not register. So the YAML host, which runs any project file as an
//! empty program, must never be picked for a project that is written in something else.

use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Diagnostic, nearest};
use crate::model::value::{self, Value};
use crate::yaml::Document;

/// The language that is wrapped unless `options.language` names another.
pub const YAML: &str = "yaml";

const KEY: [&str; 3] = ["runtime", "options", "language"];

/// The top-level keys that make a file a YAML program. A project in any language may have `config`.
const PROGRAM_KEYS: [&str; 4] = ["resources", "variables", "outputs", "components"];

/// Each language that Pulumi ships a host for, with the endings of the file names that suggest it.
const SIGNS: [(&str, &[&str]); 5] = [
    ("nodejs", &["package.json", "tsconfig.json", ".ts", ".js", ".mjs", ".cjs"]),
    ("python", &["requirements.txt", "pyproject.toml", ".py"]),
    ("go", &["go.mod", ".go"]),
    ("dotnet", &[".csproj", ".fsproj", ".vbproj"]),
    ("java", &["pom.xml", "build.gradle", "build.gradle.kts", ".java"]),
];

/// The language that `mistaken` may be a slip for.
pub fn nearest_language(mistaken: &str) -> Option<&'static str> {
    match mistaken {
        "typescript" | "javascript" => Some("nodejs"),
        "csharp" | "fsharp" => Some("dotnet"),
        _ => nearest(mistaken, SIGNS.iter().map(|(name, _)| *name).chain([YAML])).filter(|name| *name != mistaken),
    }
}

/// The language that the project file states, if it states one.
pub(super) fn stated(project: &Document) -> Result<Option<&str>, Diagnostic> {
    let Some(language) = project.value().under(&KEY) else {
        refuse_misspelt_key(project)?;
        return Ok(None);
    };
    match language.as_text() {
        Some(name) if is_plugin_name(name) => Ok(Some(name)),
        _ => Err(Diagnostic::new("`options.language` is not the name of a language")
            .hint("write one such as `nodejs`, `python` or `go`")
            .at(project.locate(&value::Path::from_iter(KEY)))),
    }
}

fn is_plugin_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-')
}

/// The other options belong to the wrapped host, so only a key that is close to `language` can be called a mistake.
fn refuse_misspelt_key(project: &Document) -> Result<(), Diagnostic> {
    let Some(options) = project.value().under(&KEY[..2]).and_then(Value::as_map) else { return Ok(()) };
    for key in options.keys() {
        if nearest(key, ["language"]).is_some() {
            let place = project.locate_key(&value::Path::from_iter(["runtime", "options", key]));
            return Err(Diagnostic::new(format!("unknown key `{key}`"))
                .hint("did you mean `options.language`?")
                .at(place));
        }
    }
    Ok(())
}

/// Refuses a project, whose file lies in `folder`, that states no language and holds no YAML program.
pub(super) fn check_program(project: &Document, folder: &Path) -> Result<(), Diagnostic> {
    let program_folder = program_folder(project, folder);
    if stated(project)?.is_some() || holds_yaml_program(project, &program_folder) {
        return Ok(());
    }
    let to_empty = "To empty a YAML program on purpose, write `language: yaml` there";
    let hint = match suggested_in(&program_folder).or_else(|| suggested_in(folder)) {
        Some((language, file)) => {
            format!("`{file}` suggests `runtime: {{name: inlay, options: {{language: {language}}}}}`. {to_empty}")
        }
        None => format!("write `runtime: {{name: inlay, options: {{language: LANGUAGE}}}}`. {to_empty}"),
    };
    let cause = "the project has no `options.language` and no YAML program, so this run would delete all its resources";
    Err(Diagnostic::new(cause).hint(hint).at(project.locate(&["runtime".into()])))
}

/// The folder that `main` names, or that holds the file which it names.
pub(super) fn program_folder(project: &Document, folder: &Path) -> PathBuf {
    let mut main = folder.join(project.value().get("main").and_then(Value::as_text).unwrap_or_default());
    if main.is_file() {
        main.pop();
    }
    main
}

/// The file in `folder` that the YAML host runs.
pub(super) fn program_file(folder: &Path) -> Option<PathBuf> {
    ["Main.json", "Main.yaml", "Pulumi.yaml"].iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

/// Looks where the YAML host does, and like it takes keys in any letter case.
fn holds_yaml_program(project: &Document, folder: &Path) -> bool {
    if project.value().under(&["runtime", "options", "compiler"]).is_some() {
        return true;
    }
    let Some(file) = program_file(folder) else { return false };
    // What is wrong with a file that cannot be read is for the YAML host to say.
    let Ok(program) = Document::read(&file) else { return true };
    let Some(sections) = program.value().as_map() else { return false };
    sections.keys().any(|key| PROGRAM_KEYS.contains(&key.to_ascii_lowercase().as_str()))
}

/// The language that the files in `folder` suggest, and the file that does.
fn suggested_in(folder: &Path) -> Option<(&'static str, String)> {
    let entries = std::fs::read_dir(folder.join(".")).ok()?.flatten();
    let mut files: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    files.sort();
    for (language, endings) in SIGNS {
        for ending in endings {
            if let Some(file) = files.iter().find(|file| file.ends_with(ending)) {
                return Some((language, file.clone()));
            }
        }
    }
    None
}
