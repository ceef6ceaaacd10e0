//! Folders, links, and who may use them.

use std::fs::{DirBuilder, Metadata, Permissions};
use std::io;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

use tempfile::TempDir;

/// Where Helm keeps its data by default, from the user's home folder.
pub const HELM_DATA_FOLDER: &str = if cfg!(target_os = "macos") { "Library/helm" } else { ".local/share/helm" };
/// Where Helm keeps its cache by default, from the user's home folder.
pub const HELM_CACHE_FOLDER: &str = if cfg!(target_os = "macos") { "Library/Caches/helm" } else { ".cache/helm" };

const PRIVATE_FOLDER_MODE: u32 = 0o700;
/// What leaves room for a short folder and file name in the 103 bytes that macOS allows a socket.
const MAX_SOCKET_PARENT_BYTES: usize = 80;

/// The folder that holds `file`.
pub fn folder_of(file: &Path) -> &Path {
    match file.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// Whether `path` lies where the system names devices and open files, as `/dev/stderr` does.
pub fn is_device_path(path: &Path) -> bool {
    path.starts_with("/dev") || path.starts_with("/proc")
}

/// Makes `folder` and those on the way to it, for this user alone. One that exists keeps its mode.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(PRIVATE_FOLDER_MODE).create(folder)
}

/// Makes a temporary folder that only this user can enter, with a name that starts with `prefix`.
///
/// It can hold a socket. The whole path of one must fit in about a hundred bytes, so a long `TMPDIR` is passed over.
pub fn private_temporary_folder(prefix: &str) -> io::Result<TempDir> {
    let usual = tempfile::env::temp_dir();
    let parent = if usual.as_os_str().len() <= MAX_SOCKET_PARENT_BYTES { usual } else { "/tmp".into() };
    tempfile::Builder::new().prefix(prefix).permissions(Permissions::from_mode(PRIVATE_FOLDER_MODE)).tempdir_in(parent)
}

/// Whether this user owns a file or a folder, and nobody else may write to it.
pub fn only_this_user_can_write(metadata: &Metadata) -> bool {
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

/// Makes `link` lead to `target`, with its folder. Whoever looks meanwhile finds the old link or the new one.
pub fn replace_link(target: &Path, link: &Path) -> io::Result<()> {
    // An archive that Pulumi unpacked holds the binary itself, which a link must not replace.
    if link.canonicalize().is_ok_and(|reached| reached == target) {
        return Ok(());
    }
    std::fs::create_dir_all(folder_of(link))?;
    let fresh = tempfile::Builder::new().make_in(folder_of(link), |path| symlink(target, path))?;
    Ok(fresh.persist(link)?)
}
