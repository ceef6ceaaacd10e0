//! The standard streams and the terminal.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;

use rustix::fs::{FileType, fstat};

/// Whether standard input is a pipe, a file or a socket. A terminal and `/dev/null` are none of those.
pub fn is_stdin_redirected() -> bool {
    let Ok(status) = fstat(io::stdin()) else { return false };
    matches!(FileType::from_raw_mode(status.st_mode), FileType::Fifo | FileType::RegularFile | FileType::Socket)
}

/// Opens the controlling terminal for writing, wherever the standard streams lead.
pub fn open_terminal() -> io::Result<File> {
    File::options().write(true).open("/dev/tty")
}

/// Standard output as a file. [`io::stdout`] reports success for a descriptor that is not open for writing.
pub fn open_stdout() -> io::Result<File> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}
