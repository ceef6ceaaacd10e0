//! Local sockets, which have a path for an address.

use std::os::unix::fs::FileTypeExt;
pub use std::os::unix::net::UnixStream as BlockingStream;
use std::path::Path;

pub use tokio::net::{UnixListener as Listener, UnixStream as Stream};

/// Whether `path` is itself a socket, and not a link to one.
pub fn is_socket(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.file_type().is_socket())
}
