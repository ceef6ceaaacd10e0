//! Writing a file whole or not at all, even if the disk fills or the process is killed.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Makes a write beyond `ulimit -f` fail as one to a full disk does. By default it ends the process.
pub fn survive_size_limit() {
    // A handler, since children would inherit an order to ignore the signal.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
}

/// The folder that holds `file`.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Replaces `file` with what `fill` writes, for this user alone to read.
pub fn write(file: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |fresh: &File| {
        let mut writer = BufWriter::with_capacity(64 << 10, fresh);
        fill(&mut writer).and_then(|()| writer.flush())
    };
    let folder = folder_of(file);
    #[cfg(target_os = "linux")]
    if let Some(fresh) = unnamed::create(folder) {
        fill(&fresh)?;
        return Ok(unnamed::name(fresh, folder)?.persist(file)?);
    }
    let fresh = NamedTempFile::new_in(folder)?;
    fill(fresh.as_file())?;
    Ok(fresh.into_temp_path().persist(file)?)
}

/// Makes `link` lead to `target`, with its folder. Whoever looks meanwhile finds the old link or the new one.
pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    // An archive that Pulumi unpacked holds the binary itself, which a link must not replace.
    if link.canonicalize().is_ok_and(|reached| reached == target) {
        return Ok(());
    }
    std::fs::create_dir_all(folder_of(link))?;
    let fresh = tempfile::Builder::new().make_in(folder_of(link), |path| std::os::unix::fs::symlink(target, path))?;
    Ok(fresh.persist(link)?)
}

/// A file that has no name while it is written, so that a process which is killed leaves nothing.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io::{self, Seek};
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use tempfile::{NamedTempFile, TempPath};

    /// Not every file system has them.
    pub(super) fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        rustix::fs::open(folder, flags, Mode::RUSR | Mode::WUSR).ok().map(File::from)
    }

    pub(super) fn name(mut file: File, folder: &Path) -> io::Result<TempPath> {
        let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
        let link = |path: &Path| Ok(rustix::fs::linkat(CWD, &handle, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
        if let Ok(linked) = tempfile::Builder::new().make_in(folder, link) {
            return Ok(linked.into_temp_path());
        }
        // There is no `/proc`, or links are forbidden.
        let mut copy = NamedTempFile::new_in(folder)?;
        file.rewind()?;
        io::copy(&mut file, &mut copy)?;
        Ok(copy.into_temp_path())
    }
}
