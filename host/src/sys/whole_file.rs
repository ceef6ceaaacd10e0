//! Writing a file whole or not at all, even if the disk fills or the process is killed.
//!
//! On Linux the new file has no name while it is written, so a process that is killed leaves nothing. Elsewhere, and
//! on a file system without such files, it has a hidden name beside the old one.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
use std::os::unix::fs::OpenOptionsExt as _;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use atomic_write_file::unix::OpenOptionsExt as _;
use tempfile::NamedTempFile;

use super::files::folder_of;

/// Who may use a file that is written. The umask narrows any mode but one that is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// This user alone.
    Private,
    /// Everyone may read it.
    Public,
    /// It keeps the mode of the file that it replaces. A new file gets the usual one.
    Unchanged,
}

impl Access {
    fn mode(self) -> u32 {
        match self {
            Self::Private => 0o600,
            Self::Public => 0o644,
            Self::Unchanged => 0o666,
        }
    }
}

/// Replaces `file` with what `fill` writes. If `file` is a link, it is the link that is replaced.
pub fn write(file: &Path, access: Access, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // The library leaves its temporary file behind if it cannot rename it, as it cannot over a folder.
    if file.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Err(rustix::io::Errno::ISDIR.into());
    }
    let mut options = AtomicWriteFile::options();
    options.read(true).mode(access.mode()).preserve_mode(access == Access::Unchanged).preserve_owner(false);
    let fresh = options.open(file)?;

    let mut writer = BufWriter::with_capacity(64 << 10, fresh.try_clone()?);
    fill(&mut writer)?;
    let content = writer.into_inner()?;
    match fresh.commit() {
        // An unnamed file gets its name by a hard link from `/proc`. A sandbox may lack that, or forbid links.
        Err(error) if is_refusal(&error) => replace_with_copy(file, content),
        committed => committed,
    }
}

/// Whether the system does not offer what was asked, as opposed to failing at it.
fn is_refusal(error: &io::Error) -> bool {
    use ErrorKind::{CrossesDevices, InvalidInput, NotFound, PermissionDenied, Unsupported};
    matches!(error.kind(), NotFound | PermissionDenied | Unsupported | CrossesDevices | InvalidInput)
}

fn replace_with_copy(file: &Path, mut content: File) -> io::Result<()> {
    let mut copy = NamedTempFile::new_in(folder_of(file))?;
    content.rewind()?;
    io::copy(&mut content, &mut copy)?;
    copy.as_file().set_permissions(content.metadata()?.permissions())?;
    Ok(copy.into_temp_path().persist(file)?)
}

#[cfg(test)]
mod tests {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn old_file(folder: &Path) -> io::Result<std::path::PathBuf> {
        let file = folder.join("file");
        fs::write(&file, "old")?;
        fs::set_permissions(&file, Permissions::from_mode(0o775))?;
        Ok(file)
    }

    fn text_and_mode(file: &Path) -> io::Result<(String, u32)> {
        Ok((fs::read_to_string(file)?, file.metadata()?.permissions().mode() & 0o777))
    }

    #[test]
    fn the_old_mode_is_kept_only_on_request() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        for (access, mode) in [(Access::Private, 0o600), (Access::Unchanged, 0o775)] {
            let file = old_file(folder.path())?;
            write(&file, access, |fresh| fresh.write_all(b"new"))?;
            assert_eq!(text_and_mode(&file)?, ("new".to_owned(), mode));
        }
        Ok(())
    }

    #[test]
    fn a_failure_leaves_what_was_there_and_nothing_else() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let file = old_file(folder.path())?;
        let inner = folder.path().join("folder");
        fs::create_dir(&inner)?;
        assert!(write(&file, Access::Private, |_| Err(ErrorKind::StorageFull.into())).is_err());
        assert!(write(&inner, Access::Private, |_| Ok(())).is_err());
        assert_eq!(fs::read_to_string(file)?, "old");
        assert_eq!(fs::read_dir(folder.path())?.count(), 2);
        Ok(())
    }

    #[test]
    fn a_copy_has_the_content_and_the_mode_of_the_unnamed_file() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let file = old_file(folder.path())?;
        let mut content = tempfile::tempfile_in(folder.path())?;
        content.write_all(b"new")?;
        content.set_permissions(Permissions::from_mode(0o640))?;
        replace_with_copy(&file, content)?;
        assert_eq!(text_and_mode(&file)?, ("new".to_owned(), 0o640));
        Ok(())
    }
}
