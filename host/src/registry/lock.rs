//! `inlay.lock`: the digest that each tag had when it was locked.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Digest, Reference};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::sys::whole_file::{self, Access};
use crate::yaml::read_text;

const NAME: &str = "inlay.lock";
const VERSION: u64 = 1;

thread_local! {
    static ON_TRIAL: RefCell<Option<Lock>> = const { RefCell::new(None) };
}

/// The lock of one folder.
#[derive(Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    version: u64,
    /// By the reference, as `uses` has it.
    #[serde(default)]
    pub artifacts: BTreeMap<String, Digest>,
    /// By the image's name in full, with its tag.
    #[serde(default)]
    pub images: BTreeMap<String, Digest>,
    /// Where it is kept.
    #[serde(skip)]
    pub file: PathBuf,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

impl Lock {
    /// That of `folder` if nothing were locked.
    pub fn empty(folder: &Path) -> Self {
        Self { version: VERSION, file: folder.join(NAME), ..Self::default() }
    }

    /// That of `folder`. Without the file, it is empty.
    pub fn read(folder: &Path) -> Result<Self, Diagnostic> {
        if let Some(on_trial) = ON_TRIAL.with_borrow(Clone::clone) {
            return Ok(on_trial);
        }
        let empty = Self::empty(folder);
        if !empty.file.exists() {
            return Ok(empty);
        }
        let (name, text) = (empty.file.display().to_string(), read_text(&empty.file)?);
        let text = text.trim_start_matches('\u{feff}');
        let broken = |error: serde_json::Error| {
            let place = Location::new(&name, error.line().max(1), error.column().max(1));
            let hint = "restore it from version control, or delete it and run `inlay lock`";
            Diagnostic::new(format!("this is not a lock: {error}")).hint(hint).at(place)
        };
        let Versioned { version } = serde_json::from_str(text).map_err(broken)?;
        if version != VERSION {
            let other = Diagnostic::new(format!("this lock has version {version}, and this inlay reads {VERSION}"));
            return Err(other.hint("upgrade inlay").at(Location::new(&name, 1, 1)));
        }
        Ok(Self { file: empty.file, ..serde_json::from_str(text).map_err(broken)? })
    }

    /// The digest that a run uses for `reference`.
    pub fn digest_of(folder: &Path, reference: &Reference) -> Result<Digest, Diagnostic> {
        if let Some(stated) = &reference.digest {
            return Ok(stated.clone());
        }
        let Self { mut artifacts, file, .. } = Self::read(folder)?;
        artifacts.remove(&reference.to_string()).ok_or_else(|| {
            let hint = "run `inlay lock` in that folder, and commit the file. A run never resolves a tag";
            Diagnostic::new(format!("`{reference}` is not in `{}`", file.display())).hint(hint)
        })
    }

    /// Has the steps that `work` loads on this thread use this lock, though it is not written yet.
    pub fn on_trial<T>(&self, work: impl FnOnce() -> T) -> T {
        ON_TRIAL.set(Some(self.clone()));
        let outcome = work();
        ON_TRIAL.set(None);
        outcome
    }

    /// Replaces the file, whole or not at all.
    pub fn write(&self) -> Result<(), Diagnostic> {
        let written = whole_file::write(&self.file, Access::Unchanged, |file| {
            serde_json::to_writer_pretty(&mut *file, self)?;
            writeln!(file)
        });
        written.map_err(|error| Diagnostic::new(format!("cannot write `{}`: {error}", self.file.display())))
    }
}
