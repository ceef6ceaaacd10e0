//! A pack's folder, and keeping its component in step with it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use super::templates::{self, VENDOR};
use super::{Language, Subject, replace_file};
use crate::base::diagnostic::Diagnostic;
use crate::base::terminal::{printable, tell};
use crate::pack::PackFile;

/// Folders at the top of a pack that no build reads.
const NOT_SOURCES: [&str; 3] = ["cases", "target", "node_modules"];

/// The folder of a pack's source code.
pub struct Sources {
    /// Absolute.
    folder: PathBuf,
    language: Language,
    /// `DIR/NAME.wasm`, as the user would write it.
    component: PathBuf,
}

impl Sources {
    /// The pack in `folder`, whose files tell its language.
    pub fn find(folder: &Path) -> Result<Self, Diagnostic> {
        let absolute = folder.canonicalize().map_err(|error| Diagnostic::unreadable(folder, &error))?;
        let mut languages = Language::value_variants().iter().filter(|it| absolute.join(it.marker()).is_file());
        let language = match (languages.next(), languages.next()) {
            (Some(language), None) => *language,
            (Some(one), Some(other)) => {
                let cause = format!("`{}` has both `{}` and `{}`", folder.display(), one.marker(), other.marker());
                return Err(Diagnostic::new(cause).hint("give each pack a folder of its own"));
            }
            (None, _) => {
                let cause = format!("`{}` has no `Cargo.toml`, `pack.py` or `pack.ts`", folder.display());
                return Err(Diagnostic::new(cause).hint("name a pack's folder, or make one with `inlay new NAME`"));
            }
        };
        let name = Path::new(absolute.file_name().unwrap_or("pack".as_ref())).with_added_extension("wasm");
        let component = folder.strip_prefix(".").unwrap_or(folder).join(name);
        Ok(Self { folder: absolute, language, component })
    }

    /// Builds the component. The old one stays unless the new one loads.
    pub fn build(&self) -> Result<Subject> {
        let label = self.component.display().to_string();
        tell(&format!("Building {} from {}", printable(&label), self.language));
        // A crate may take the SDK from somewhere else.
        let marker = std::fs::read_to_string(self.folder.join(self.language.marker())).unwrap_or_default();
        if self.language != Language::Rust || marker.contains(VENDOR) {
            templates::vendor(self.language, &self.folder)?;
        }
        // Taken first, so that an edit during the build counts as a change.
        let sources = (self.language != Language::Rust).then(|| self.digest()).transpose()?;
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let built = scratch.path().join("pack.wasm");
        self.language.compile(&self.folder, &built)?;

        let file = PackFile::read(&built)?;
        let subject = Subject::of_file(&label, &file)?;
        let bytes = std::fs::read(&built)?;
        replace_file(&self.component, &bytes)?;
        if let Some(sources) = sources {
            replace_file(&self.stamp(), format!("{sources} {}", file.digest()).as_bytes())?;
        }
        tell(&format!("Built {} ({})", printable(&label), bytesize::ByteSize(bytes.len() as u64)));
        Ok(subject)
    }

    /// The component, built again unless it was built from just these files. For Rust, cargo decides.
    pub fn current(&self) -> Result<Subject> {
        if let (Ok(stamp), Ok(file)) = (std::fs::read_to_string(self.stamp()), PackFile::read(&self.component))
            && self.language != Language::Rust
            && stamp == format!("{} {}", self.digest()?, file.digest())
        {
            let label = self.component.display().to_string();
            tell(&format!("Using {}: no source in its folder has changed", printable(&label)));
            return Ok(Subject::of_file(&label, &file)?);
        }
        self.build()
    }

    /// Whether a source was changed after the file `component` was written.
    pub fn are_newer_than(&self, component: &Path) -> bool {
        let changed = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        changed(component).is_some_and(|built| self.files().any(|file| changed(&file) > Some(built)))
    }

    /// The record of which sources gave which component.
    fn stamp(&self) -> PathBuf {
        self.folder.join(VENDOR).join("built")
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let is_source = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let generated =
                name == "__pycache__" || name.ends_with(".wasm") || entry.path().join("pyvenv.cfg").exists();
            !(name.starts_with('.') || generated || entry.depth() == 1 && NOT_SOURCES.contains(&&*name))
        };
        let walk = WalkDir::new(&self.folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        walk.filter_entry(is_source).flatten().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
    }

    /// Covers this binary's SDK too.
    fn digest(&self) -> Result<String, Diagnostic> {
        let mut hasher = Sha256::new();
        templates::sdk(self.language).for_each(|(_, text)| hasher.update(Sha256::digest(text)));
        for file in self.files() {
            let content = std::fs::read(&file).map_err(|error| Diagnostic::unreadable(&file, &error))?;
            hasher.update(Sha256::digest(
                file.strip_prefix(&self.folder).unwrap_or(&file).as_os_str().as_encoded_bytes(),
            ));
            hasher.update(Sha256::digest(content));
        }
        Ok(hex::encode(hasher.finalize()))
    }
}
