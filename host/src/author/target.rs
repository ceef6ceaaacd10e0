//! What the path that `inlay test` is given stands for.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::{Language, Sources, StepFile};
use crate::base::diagnostic::Diagnostic;

const CASES: &str = "cases";

/// Where the subject and the cases of a test are.
pub struct Target {
    /// The folder that holds the pack's sources or the steps.
    pub folder: PathBuf,
    /// The file of steps, unless it is a pack that is tested.
    pub steps: Option<PathBuf>,
    /// The folder of the cases.
    pub cases: PathBuf,
    /// The one file of cases to run, if the path names one.
    pub case_file: Option<PathBuf>,
}

impl Target {
    /// `path` is the folder of a pack or of steps, a file of steps, or a file of cases.
    pub fn of(path: &Path) -> Result<Self, Diagnostic> {
        if path.is_dir() || !StepFile::is_named_by(path) {
            std::fs::read_dir(path).map_err(|error| Diagnostic::unreadable(path, &error))?;
            return Ok(Self::of_folder(path));
        }
        let absolute = path.canonicalize().map_err(|error| Diagnostic::unreadable(path, &error))?;
        // From inside the cases' folder, a relative path does not tell where the file lies.
        let is_among_cases = |file: &Path| file.ancestors().skip(1).take(2).any(|folder| folder.ends_with(CASES));
        let path = if is_among_cases(&absolute) && !is_among_cases(path) { &absolute } else { path };
        let (folder, case_file) = (parent(path), Some(path.to_owned()));
        if folder.ends_with(CASES) {
            return Ok(Self { case_file, cases: plain(folder), ..Self::of_folder(parent(folder)) });
        }
        if parent(folder).ends_with(CASES) {
            let steps = parent(parent(folder)).join(folder.file_name().unwrap_or_default());
            let mut files = ["yaml", "yml"].into_iter().map(|ending| steps.with_added_extension(ending));
            if let Some(steps) = files.find(|file| file.is_file()) {
                return Ok(Self { case_file, ..Self::of_steps(&steps) });
            }
        }
        Ok(Self::of_steps(path))
    }

    /// The cases of `folder`, whatever steps it holds.
    pub fn without_steps(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), steps: None, cases: plain(&folder.join(CASES)), case_file: None }
    }

    /// The sources of the pack that is tested.
    pub fn sources(&self) -> Result<Sources, Diagnostic> {
        let hint = "name a pack's folder or a file of steps, or make a pack with `inlay new NAME`";
        Sources::find(&self.folder).map_err(|error| if holds_sources(&self.folder) { error } else { error.hint(hint) })
    }

    fn of_folder(folder: &Path) -> Self {
        match StepFile::in_folder(folder) {
            Some(file) if !holds_sources(folder) => Self::of_steps(&file),
            _ => Self::without_steps(folder),
        }
    }

    /// Several files of steps in one folder each keep their cases in a folder of their own name.
    fn of_steps(file: &Path) -> Self {
        let shared = parent(file).join(CASES);
        let own = shared.join(file.file_stem().unwrap_or_default());
        let cases = plain(if own.is_dir() { &own } else { &shared });
        Self { folder: parent(file).to_owned(), steps: Some(file.to_owned()), cases, case_file: None }
    }
}

fn holds_sources(folder: &Path) -> bool {
    Language::value_variants().iter().any(|language| folder.join(language.marker()).is_file())
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `path` as a user would write it.
fn plain(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).to_owned()
}
