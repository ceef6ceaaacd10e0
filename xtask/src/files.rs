//! Writing, removing and digesting files.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use crate::progress;

/// Replaces a file whole or not at all. One that is already right keeps its modification time.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    let partial = path.with_added_extension("partial");
    fs::create_dir_all(path.parent().context("a file needs a folder")?)
        .and_then(|()| fs::write(&partial, content))
        .and_then(|()| fs::rename(&partial, path))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Removes a file, link or folder, if there is one.
pub fn remove(path: &Path) -> Result<()> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
    .with_context(|| format!("cannot remove {}", path.display()))
}

/// What a folder holds, sorted. A missing folder holds nothing.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let entries = WalkDir::new(folder).min_depth(1).max_depth(1);
    let entries = entries.sort_by_file_name().into_iter();
    entries.map(|entry| Ok(entry?.into_path())).collect()
}

/// Keeps other runs of xtask out of a folder until the result is dropped.
pub fn lock(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join(".lock"))?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            progress::step("Blocking", format!("on another run in {}", folder.display()));
            file.lock()?;
        }
        Err(TryLockError::Error(error)) => return Err(error.into()),
    }
    Ok(file)
}

/// Whether an entry is neither hidden, as an editor's files are, nor left among sources by Python or npm.
pub fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    !name.as_bytes().starts_with(b".") && name != "__pycache__" && name != "node_modules"
}

/// The SHA-256 digest of the names and content of some files and folders below `base`.
///
/// It is the same in every checkout. A link counts as the path that it holds, and only what [`is_source`] counts.
pub fn digest(base: &Path, paths: &[impl AsRef<Path>]) -> Result<String> {
    let mut hasher = Sha256::new();
    for path in paths {
        let walk = WalkDir::new(base.join(path)).follow_root_links(false);
        for entry in walk.sort_by_file_name().into_iter().filter_entry(is_source) {
            let entry = entry?;
            let content = if entry.path_is_symlink() {
                fs::read_link(entry.path())?.as_os_str().as_bytes().to_vec()
            } else if entry.file_type().is_file() {
                fs::read(entry.path())?
            } else {
                continue;
            };
            hasher.update(entry.path().strip_prefix(base)?.as_os_str().as_bytes());
            hasher.update([0]);
            hasher.update(Sha256::digest(content));
        }
    }
    Ok(hex::encode(hasher.finalize()))
}
