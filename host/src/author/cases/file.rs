//! Reading case files, and writing new expectations into them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::manifest::{self, with_markers_spelt};
use super::{Case, Expectation, parse};
use crate::author::replace_file;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::Value;
use crate::yaml::stream;
use crate::yaml::{self, Dialect, Document};

/// What the plain manifest `NAME.yaml` expects is in `NAME.expect.yaml`.
const EXPECTATION: &str = "expect";

/// A YAML file with a case in each of its documents, or a plain manifest, which is one case.
pub struct CaseFile {
    pub(super) path: PathBuf,
    text: String,
    /// For a plain manifest, the file that holds its expectation, or would.
    beside: Option<PathBuf>,
    /// Its cases, in order.
    pub cases: Vec<Case>,
}

impl CaseFile {
    /// Reads every YAML file in `folder` that is not part of another's case, in order of name. A missing folder has none.
    pub fn read_all(folder: &Path) -> Result<Vec<Self>, Diagnostic> {
        let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = match entries {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            entries => entries.map_err(|error| Diagnostic::unreadable(folder, &error))?,
        };
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml"));
        paths.sort();

        // A file that is no case may be part of one, so its error waits until all are read.
        let read: Vec<_> = paths.into_iter().map(|path| (Self::read(&path), path)).collect();
        let files: Vec<&Self> = read.iter().filter_map(|(file, _)| file.as_ref().ok()).collect();
        let parts = parts_of_cases(&files)?;
        let (mut cases, mut strays) = (Vec::new(), Vec::new());
        for (file, path) in read.into_iter().filter(|(_, path)| !parts.contains(&real_path(path))) {
            match file {
                Err(error) if is_named_as_expectation(&path) => {
                    strays
                        .push(error.hint("`NAME.expect.yaml` is for a plain manifest `NAME.yaml` that no case names"));
                }
                file => cases.push(file?),
            }
        }
        strays.into_iter().next().map_or(Ok(cases), Err)
    }

    fn read(path: &Path) -> Result<Self, Diagnostic> {
        let (name, text) = (path.display().to_string(), yaml::read_text(path)?);
        let (mut cases, mut beside, mut lines_before) = (Vec::new(), None, 0);
        for chunk in stream::split(&name, &text) {
            match chunk.parse()?.value() {
                Some(first) if cases.is_empty() && manifest::is_object(first) => {
                    let ending = path.extension().unwrap_or_default();
                    let expectation = beside.insert(path.with_extension(EXPECTATION).with_added_extension(ending));
                    cases.push(parse::plain_manifest(&name, &text, expectation)?);
                    break;
                }
                Some(_) => {
                    let text = chunk.text().to_owned();
                    let document = Document::parse_part(&name, lines_before, text, Dialect::Kubernetes)?;
                    cases.push(parse::case(&Arc::new(document), folder_of(path))?);
                }
                None => {}
            }
            lines_before += chunk.text().matches('\n').count();
        }
        Ok(Self { path: path.to_owned(), text, beside, cases })
    }

    /// Writes new expectations, given for each case in order. All other text stays as it is.
    pub fn update(&self, expectations: &[Option<Expectation>]) -> anyhow::Result<()> {
        let name = self.path.display();
        anyhow::ensure!(yaml::read_text(&self.path)? == self.text, "`{name}` changed while its cases ran");
        for expectation in expectations.iter().flatten() {
            if let Expectation { file: Some(file), objects: Some(objects), .. } = expectation {
                replace_file(file, manifest::render(objects).as_bytes())?;
            }
        }
        match (&self.beside, expectations) {
            (Some(beside), [Some(expectation)]) => update_whole(beside, &with_markers_spelt(&expectation.written)),
            _ => replace_file(&self.path, self.text_with(expectations)?.as_bytes()),
        }
    }

    fn text_with(&self, expectations: &[Option<Expectation>]) -> Result<String, Diagnostic> {
        let (name, mut expectations) = (self.path.display().to_string(), expectations.iter());
        let mut text = String::new();
        for chunk in stream::split(&name, &self.text) {
            let parsed = chunk.parse()?;
            match parsed.value().and_then(Value::as_map).and_then(|case| Some((case, expectations.next()?.as_ref()?))) {
                Some((case, expectation)) => {
                    let mut case = case.clone();
                    case.insert("expect".to_owned(), with_markers_spelt(&expectation.written));
                    text += &parsed.rewrite(&case.into())?;
                }
                None => text += chunk.text(),
            }
        }
        Ok(text)
    }
}

/// The files that the cases of `files` are given or expect.
///
/// An update writes over an expected manifest, so it is an error if that serves for anything else.
fn parts_of_cases(files: &[&CaseFile]) -> Result<HashSet<PathBuf>, Diagnostic> {
    let cases = || files.iter().flat_map(|file| file.cases.iter().map(move |case| (*file, case)));
    let inputs = cases().filter_map(|(file, case)| parse::input_file(case, folder_of(&file.path)));
    let mut parts: HashSet<PathBuf> = inputs.map(|input| real_path(&input)).collect();
    let unnamed: Vec<_> = files.iter().filter(|file| !parts.contains(&real_path(&file.path))).collect();
    parts.extend(unnamed.iter().filter_map(|file| file.beside.as_deref()).map(real_path));
    for (file, case) in cases() {
        let Some(expected) = case.expected.as_ref().and_then(|expected| expected.file.as_deref()) else { continue };
        if real_path(expected) == real_path(&file.path) || !parts.insert(real_path(expected)) {
            let shared = Diagnostic::new(format!("the expected manifest `{}` has another use too", expected.display()));
            let hint = "give it a file of its own, or leave `manifest` out of the expectation if nothing changes";
            return Err(shared.hint(hint).at(case.location.clone()));
        }
    }
    Ok(parts)
}

/// Has `file` hold `value`. If it has a document already, that keeps its comments.
fn update_whole(file: &Path, value: &Value) -> anyhow::Result<()> {
    let old = if file.exists() { yaml::read_text(file)? } else { String::new() };
    let (name, mut text, mut is_written) = (file.display().to_string(), String::new(), false);
    for chunk in stream::split(&name, &old) {
        let parsed = chunk.parse()?;
        if parsed.value().is_some() {
            text += &parsed.rewrite(value)?;
            is_written = true;
        } else {
            text += chunk.text();
        }
    }
    if !is_written {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text += &yaml::render(value);
    }
    replace_file(file, text.as_bytes())
}

fn is_named_as_expectation(path: &Path) -> bool {
    path.with_extension("").extension().is_some_and(|ending| ending == EXPECTATION)
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// One name for all the ways to name a file.
pub(super) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
