//! Giving another program a secret as a file, without putting it on a disk.
//!
//! The file is a named pipe in a private folder, and a thread writes the content for each reader that opens it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use nix::fcntl::OFlag;
use nix::sys::stat::Mode;
use tempfile::TempDir;

use super::files::private_temporary_folder;

/// A file that this user's other processes can read by its path, one after another, until it is dropped.
pub struct MemoryFile {
    path: PathBuf,
    is_dropped: Arc<AtomicBool>,
    writer: Option<JoinHandle<()>>,
    _folder: TempDir,
}

impl MemoryFile {
    /// One that holds `content`.
    pub fn new(content: Vec<u8>) -> io::Result<Self> {
        let folder = private_temporary_folder("inlay-")?;
        let (path, is_dropped) = (folder.path().join("file"), Arc::new(AtomicBool::new(false)));
        renew_pipe(&path)?;
        let writer = std::thread::Builder::new().spawn({
            let (path, is_dropped) = (path.clone(), is_dropped.clone());
            move || {
                let _ = serve(&path, &content, &is_dropped);
                // A reader would wait for ever on a pipe that nobody writes to.
                let _ = fs::remove_file(path);
            }
        })?;
        Ok(Self { path, is_dropped, writer: Some(writer), _folder: folder })
    }

    /// Its path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for MemoryFile {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::SeqCst);
        // The writer is waiting for a reader, or is about to.
        if let Ok(_reader) = File::options().read(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(&self.path) {
            let _ = self.writer.take().map(JoinHandle::join);
        }
    }
}

fn serve(path: &Path, content: &[u8], is_dropped: &AtomicBool) -> io::Result<()> {
    while !is_dropped.load(Ordering::SeqCst) {
        let mut pipe = File::options().write(true).open(path)?;
        if is_dropped.load(Ordering::SeqCst) {
            break;
        }
        // If this pipe were opened again before its reader had seen the end, that reader would get the content twice.
        renew_pipe(path)?;
        // A reader may stop early.
        let _ = pipe.write_all(content);
    }
    Ok(())
}

/// Puts a new pipe at `path`. Whoever looks meanwhile finds the old one.
fn renew_pipe(path: &Path) -> io::Result<()> {
    let fresh = path.with_extension("new");
    nix::unistd::mkfifo(&fresh, Mode::S_IRUSR | Mode::S_IWUSR)?;
    fs::rename(fresh, path)
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn each_reader_gets_the_content_once_and_nothing_is_left() -> io::Result<()> {
        for content in [b"password".to_vec(), vec![b'x'; 1 << 20]] {
            let file = MemoryFile::new(content.clone())?;
            let path = file.path().to_owned();
            for _ in 0..50 {
                File::open(&path)?.read_exact(&mut [0])?;
                assert!(fs::read(&path)? == content);
            }
            assert_eq!(path.metadata()?.len(), 0);
            drop(file);
            assert!(!path.parent().is_some_and(Path::exists));
        }
        Ok(())
    }
}
