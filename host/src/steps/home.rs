//! Where the files lie that a list of steps names.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::uses::beside;
use crate::base::diagnostic::Diagnostic;
use crate::registry::Unpacked;

/// The folder of a file of steps.
#[derive(Clone, Default)]
pub(super) struct Home {
    pub folder: PathBuf,
    /// What that lies in, if the file has come from a registry.
    pub bundle: Option<Rc<Unpacked>>,
}

impl Home {
    pub(super) fn local(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), bundle: None }
    }

    /// The file of steps in `bundle`, and its home.
    pub(super) fn of_bundle(bundle: Unpacked) -> (PathBuf, Self) {
        let entry = bundle.entry.clone();
        let home = Self { bundle: Some(Rc::new(bundle)), ..Self::default() }.of_file(&entry);
        (entry, home)
    }

    /// That of `file`, which a step here names.
    pub(super) fn of_file(&self, file: &Path) -> Self {
        Self { folder: file.parent().unwrap_or(file).to_owned(), bundle: self.bundle.clone() }
    }

    /// The file or the folder that a step here means by `path`.
    pub(super) fn file(&self, path: &str) -> Result<PathBuf, Diagnostic> {
        match &self.bundle {
            Some(bundle) => bundle.file(&self.folder, path),
            None => Ok(beside(&self.folder, if path == "./" { "." } else { path })),
        }
    }

    /// What messages call `file`.
    pub(super) fn name_of(&self, file: &Path) -> String {
        self.bundle.as_ref().map_or_else(|| file.display().to_string(), |bundle| bundle.name_of(file))
    }
}
