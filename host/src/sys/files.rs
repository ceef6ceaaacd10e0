//! Folders, links, and who may use them.

use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::io;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// Where Helm keeps its data by default, from the user's home folder.
pub const HELM_DATA_FOLDER: &str = if cfg!(target_os = "macos") { "Library/helm" } else { ".local/share/helm" };
/// Where Helm keeps its cache by default, from the user's home folder.
pub const HELM_CACHE_FOLDER: &str = if cfg!(target_os = "macos") { "Library/Caches/helm" } else { ".cache/helm" };

const PRIVATE_FOLDER_MODE: u32 = 0o700;
/// What leaves room for a short folder and file name in the 103 bytes that macOS allows a socket.
const MAX_SOCKET_PARENT_BYTES: usize = 80;

/// A file that is on no disk, and that this user's other processes can open by its path until it is dropped.
pub struct MemoryFile(File);

impl MemoryFile {
    /// One that holds `content`.
    #[cfg(target_os = "linux")]
    pub fn new(content: &[u8]) -> io::Result<Self> {
        let mut file = File::from(rustix::fs::memfd_create("inlay", rustix::fs::MemfdFlags::CLOEXEC)?);
        io::Write::write_all(&mut file, content)?;
        Ok(Self(file))
    }

    /// Only Linux has such files.
    #[cfg(not(target_os = "linux"))]
    pub fn new(_: &[u8]) -> io::Result<Self> {
        Err(io::Error::other("that takes Linux. Log in with Helm itself, and leave the password out"))
    }

    /// Its path.
    pub fn path(&self) -> PathBuf {
        format!("/proc/{}/fd/{}", std::process::id(), std::os::fd::AsRawFd::as_raw_fd(&self.0)).into()
    }
}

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

/// Makes a temporary folder for a socket that only this user can enter, with a name that starts with `prefix`.
///
/// A socket's whole path must fit in about a hundred bytes, so a long `TMPDIR` cannot hold one.
pub fn private_socket_folder(prefix: &str) -> io::Result<TempDir> {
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
