//! A file of steps and the files that it uses, as one tar archive without compression.

use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use super::Reference;
use crate::base::diagnostic::Diagnostic;

const MAX_FILES: usize = 10_000;

/// The archive.
pub struct Bundle {
    pub(super) archive: Vec<u8>,
    /// The path in it of the file of steps.
    pub(super) entry: String,
}

/// Its files, in a folder that lasts as long as this does.
pub struct Unpacked {
    folder: TempDir,
    /// The file of steps.
    pub entry: PathBuf,
    reference: String,
}

impl Bundle {
    /// The file `entry` and the `others`, placed as they are below the deepest folder that holds them all.
    pub fn of(entry: &Path, others: &[PathBuf]) -> Result<Self, Diagnostic> {
        let in_full = |file: &Path| {
            std::path::absolute(file)
                .map(|it| without_detours(&it))
                .map_err(|error| Diagnostic::unreadable(file, &error))
        };
        let entry = in_full(entry)?;
        let files: BTreeSet<_> =
            others.iter().map(|file| in_full(file)).chain([Ok(entry.clone())]).collect::<Result<_, _>>()?;
        let root = entry.ancestors().skip(1).find(|folder| files.iter().all(|file| file.starts_with(folder)));
        let within = |file: &Path| root.and_then(|root| file.strip_prefix(root).ok()).unwrap_or(file).to_owned();
        let mut archive = tar::Builder::new(Vec::new());
        for file in &files {
            add(&mut archive, file, &within(file)).map_err(|error| Diagnostic::unreadable(file, &error))?;
        }
        let archive = archive.into_inner().map_err(Diagnostic::new)?;
        Ok(Self { archive, entry: within(&entry).to_string_lossy().into_owned() })
    }

    /// Writes the files out. It is what `reference` names.
    pub fn unpack(&self, reference: &Reference) -> Result<Unpacked, Diagnostic> {
        let refuse = |error| Diagnostic::new(format!("cannot unpack `{reference}`: {error}"));
        let folder = tempfile::tempdir().map_err(refuse)?;
        self.write_files(folder.path()).map_err(refuse)?;
        let entry = folder.path().join(plain(Path::new(&self.entry)).map_err(refuse)?);
        Ok(Unpacked { folder, entry, reference: reference.to_string() })
    }

    /// Only plain files are written, so no link can lead out of `folder`.
    fn write_files(&self, folder: &Path) -> io::Result<()> {
        for (count, member) in tar::Archive::new(self.archive.as_slice()).entries()?.enumerate() {
            let mut member = member?;
            let sort = member.header().entry_type();
            if count == MAX_FILES {
                return Err(io::Error::other(format!("it holds more than {MAX_FILES} files")));
            } else if sort.is_file() {
                let file = folder.join(plain(&member.path()?)?);
                std::fs::create_dir_all(file.parent().unwrap_or(folder))?;
                io::copy(&mut member, &mut std::fs::File::create_new(file)?)?;
            } else if !sort.is_dir() {
                return Err(io::Error::other("it holds a link, or something else that is no file"));
            }
        }
        Ok(())
    }
}

fn add(archive: &mut tar::Builder<Vec<u8>>, file: &Path, name: &Path) -> io::Result<()> {
    let (content, mut header) = (std::fs::read(file)?, tar::Header::new_gnu());
    header.set_size(content.len() as u64);
    header.set_mode(0o644);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    archive.append_data(&mut header, name, content.as_slice())
}

fn plain(path: &Path) -> io::Result<&Path> {
    let is_plain = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    if is_plain { Ok(path) } else { Err(io::Error::other(format!("`{}` lies outside it", path.display()))) }
}

/// `path` without its `.` and `..`, as far as its text allows.
pub fn without_detours(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir if direct.file_name().is_some() => _ = direct.pop(),
            Component::CurDir => {}
            _ => direct.push(part),
        }
    }
    direct
}

impl Unpacked {
    /// The file at `path`, as one of its files in `folder` names it. That must lie in it.
    pub fn file(&self, folder: &Path, path: &str) -> Result<PathBuf, Diagnostic> {
        let file = without_detours(&folder.join(path));
        if Path::new(path).is_relative() && file.starts_with(without_detours(self.folder.path())) {
            return Ok(file);
        }
        let outside = Diagnostic::new(format!("`{path}` lies outside `{}`", self.reference));
        Err(outside.hint("steps from a registry can name only the files that were pushed with them, by relative paths"))
    }

    /// What messages call one of its files.
    pub fn name_of(&self, file: &Path) -> String {
        format!("{}/{}", self.reference, file.strip_prefix(self.folder.path()).unwrap_or(file).display())
    }
}
