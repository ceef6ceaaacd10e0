//! A pack's folder, and keeping its component in step with it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use clap::ValueEnum;
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use super::language::Language;
use super::replace::replace_file;
use super::subject::Subject;
use super::templates::{self, VENDOR};
use super::toolchain::{self, BuildEnvironment};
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
                let cause = format!("`{}` has no `Cargo.toml`, `pack.py`, `pack.ts` or `pack.go`", folder.display());
                return Err(Diagnostic::new(cause).hint("name a pack's folder, or make one with `inlay new NAME`"));
            }
        };
        let name = Path::new(absolute.file_name().unwrap_or("pack".as_ref())).with_added_extension("wasm");
        let component = folder.strip_prefix(".").unwrap_or(folder).join(name);
        Ok(Self { folder: absolute, language, component })
    }

    /// Builds the component, unless that could only give it other bytes. The old one stays unless the new one loads.
    pub fn build(&self, environment: &BuildEnvironment) -> Result<Subject> {
        // A pack in another language may import files outside its folder, and the same source gives the same bytes.
        if self.language == Language::Python { self.current(environment) } else { self.build_anew(environment) }
    }

    fn build_anew(&self, environment: &BuildEnvironment) -> Result<Subject> {
        let label = self.component.display().to_string();
        tell(&format!("Building {} from {}", printable(&label), self.language));
        // A crate may take the SDK from somewhere else.
        let marker = std::fs::read_to_string(self.folder.join(self.language.marker())).unwrap_or_default();
        if self.language != Language::Rust || marker.contains(VENDOR) {
            templates::vendor(self.language, &self.folder)?;
        }
        // Taken first, so that an edit during the build counts as a change.
        let sources = if self.language.tracks_changes() { None } else { Some(self.digest(environment)?) };
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let built = scratch.path().join("pack.wasm");
        toolchain::compile(self.language, &self.folder, &built, environment)?;

        let file = PackFile::read(&built)?;
        let subject = Subject::of_file(&label, &file)?;
        replace_file(&self.component, file.bytes())?;
        if let Some(sources) = sources {
            replace_file(&self.stamp(), format!("{sources} {}", file.digest()).as_bytes())?;
        }
        tell(&format!("Built {} ({})", printable(&label), bytesize::ByteSize(file.bytes().len() as u64)));
        Ok(subject)
    }

    /// The component, built again unless it was built from just these files. For Rust and Go, their toolchains decide.
    pub fn current(&self, environment: &BuildEnvironment) -> Result<Subject> {
        if !self.language.tracks_changes()
            && let Ok(stamp) = std::fs::read_to_string(self.stamp())
            && let Ok(file) = PackFile::read(&self.component)
            && stamp == format!("{} {}", self.digest(environment)?, file.digest())
        {
            let label = self.component.display().to_string();
            tell(&format!("Using {}: no source in its folder has changed", printable(&label)));
            return Ok(Subject::of_file(&label, &file)?);
        }
        self.build_anew(environment)
    }

    /// Whether a source was changed after the file `component` was written.
    pub fn are_newer_than(&self, component: &Path) -> bool {
        let Some(built) = modified(component) else { return false };
        self.files().any(|file| modified(&file) > Some(built))
    }

    /// The record of which sources gave which component.
    fn stamp(&self) -> PathBuf {
        self.folder.join(VENDOR).join("built")
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let walk = WalkDir::new(&self.folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        walk.filter_entry(is_source).flatten().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
    }

    /// Covers this binary's SDK too, and which of Python's libraries are installed.
    fn digest(&self, environment: &BuildEnvironment) -> Result<String, Diagnostic> {
        let mut hasher = Sha256::new();
        if let (Language::Python, Some(libraries)) = (self.language, &environment.virtual_environment) {
            // Down to `lib/python3.N/site-packages/NAME-VERSION.dist-info`.
            for entry in WalkDir::new(libraries).max_depth(4).sort_by_file_name().into_iter().flatten() {
                hasher.update(entry.path().as_os_str().as_encoded_bytes());
            }
        }
        for (_, text) in templates::sdk(self.language) {
            hasher.update(Sha256::digest(text));
        }
        for file in self.files() {
            let content = std::fs::read(&file).map_err(|error| Diagnostic::unreadable(&file, &error))?;
            let path = file.strip_prefix(&self.folder).unwrap_or(&file);
            hasher.update(Sha256::digest(path.as_os_str().as_encoded_bytes()));
            hasher.update(Sha256::digest(content));
        }
        Ok(hex::encode(hasher.finalize()))
    }
}

/// Whether a build may read this file, or what is in this folder.
fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    if name.starts_with('.') || (entry.depth() == 1 && NOT_SOURCES.contains(&&*name)) {
        return false;
    }
    let is_generated = name == "__pycache__" || name.ends_with(".wasm") || entry.path().join("pyvenv.cfg").exists();
    !is_generated
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}
