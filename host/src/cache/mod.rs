//! What inlay keeps between runs, and can make or fetch again. It is kept below a size.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use tempfile::NamedTempFile;

use crate::sys::files::{create_private_folder, folder_of, only_this_user_can_write};

/// Beyond this, the entries that have gone unused the longest are removed.
pub const MAX_BYTES: u64 = 1 << 30;

static ROOT: OnceLock<PathBuf> = OnceLock::new();

/// Keeps the cache below `folder`, which is made when it is first needed. Without this, nothing is cached.
///
/// Only the first call in a process counts.
pub fn keep_in(folder: PathBuf) {
    ROOT.get_or_init(|| folder);
}

/// One sort of entries, in a folder of its own. Nothing outside those folders is ever removed.
#[derive(Clone, Copy)]
pub enum Shelf {
    /// Packs as native code.
    Compiled,
    /// What has come from registries.
    Downloads,
}

/// A file on a shelf.
pub struct Entry {
    /// Where it is.
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
    last_used: SystemTime,
}

impl Shelf {
    /// All of them.
    pub const ALL: [Self; 2] = [Self::Compiled, Self::Downloads];

    /// The name of its folder.
    pub fn name(self) -> &'static str {
        match self {
            Self::Compiled => "compiled",
            Self::Downloads => "downloads",
        }
    }

    /// Its folder, unless there can be none that only this user can write to.
    pub fn folder(self) -> Option<PathBuf> {
        private_folder(self.name())
    }

    /// What it holds.
    pub fn entries(self) -> Vec<Entry> {
        let files = ROOT.get().and_then(|root| std::fs::read_dir(root.join(self.name())).ok());
        let entry = |file: std::fs::DirEntry| {
            let metadata = file.metadata().ok().filter(std::fs::Metadata::is_file)?;
            Some(Entry { path: file.path(), bytes: metadata.len(), last_used: metadata.modified().ok()? })
        };
        files.into_iter().flatten().flatten().filter_map(entry).collect()
    }
}

/// The folder of the toolchains that build packs. They are whole folders of files, so they are not pruned.
pub fn toolchains() -> Option<PathBuf> {
    private_folder("toolchains")
}

fn private_folder(name: &str) -> Option<PathBuf> {
    let folder = ROOT.get()?.join(name);
    create_private_folder(&folder).ok()?;
    only_this_user_can_write(&std::fs::metadata(&folder).ok()?).then_some(folder)
}

/// Opens the entry at `path`, which counts as a use.
pub fn open(path: &Path) -> Option<File> {
    let file = File::open(path).ok()?;
    // A cache that is read-only is never pruned either.
    _ = file.set_modified(SystemTime::now());
    Some(file)
}

/// Writes the entry at `path`, and makes room for it.
///
/// Waiting for the disk would take a quarter of a first run. So a crash of the machine may damage an entry, and whoever
/// reads one checks it. The draft that a killed process leaves is never read, and makes room like any unused entry.
pub fn store(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(folder_of(path))?;
    fill(&mut draft)?;
    draft.persist(path)?;
    let mut entries: Vec<_> = Shelf::ALL.into_iter().flat_map(Shelf::entries).collect();
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.last_used));
    let mut kept = 0;
    for entry in entries {
        kept += entry.bytes;
        if kept > MAX_BYTES {
            // Another run may have removed it already. One that has it open keeps it.
            _ = std::fs::remove_file(entry.path);
        }
    }
    Ok(())
}
