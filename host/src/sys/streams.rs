//! The standard streams and the terminal.

use std::fs::File;
use std::io;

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
