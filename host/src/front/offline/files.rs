//! The files that a program names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::yaml;

/// The text of `file` in the program's `folder`. No error shows a name that is secret.
pub(super) fn read_file(folder: &Path, file: &str, is_secret: bool) -> Result<String, Diagnostic> {
    yaml::read_text_as(if is_secret { "[secret]" } else { file }, &folder.join(file))
}

/// As [`read_file`], for one that need not be text. It is paid for as it comes, since it may have no end.
pub(super) fn read_bytes(folder: &Path, file: &str, is_secret: bool, budget: &Budget) -> Result<Vec<u8>, Diagnostic> {
    let unreadable = |error| Diagnostic::unreadable(Path::new(if is_secret { "[secret]" } else { file }), &error);
    let (opened, mut bytes) = (File::open(folder.join(file)).map_err(unreadable)?, Vec::new());
    loop {
        match (&opened).take(1 << 20).read_to_end(&mut bytes).map_err(unreadable)? {
            0 => return Ok(bytes),
            length => budget.spend(length)?,
        }
    }
}
