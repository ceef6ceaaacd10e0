//! Writing over a file of the author's.

use std::io;
use std::path::Path;

use anyhow::Context;

use crate::sys::files::folder_of;
use crate::sys::whole_file::{self, Access};

/// Replaces a file whole or not at all. One that is already right keeps its modification time.
pub(super) fn replace_file(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    if std::fs::read(path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    write_through_links(path, content).with_context(|| format!("cannot write `{}`", path.display()))
}

/// Replaces the file that `path` leads to, so that a link stays a link.
fn write_through_links(path: &Path, content: &[u8]) -> io::Result<()> {
    let file = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    std::fs::create_dir_all(folder_of(&file))?;
    whole_file::write(&file, Access::Unchanged, |fresh| fresh.write_all(content))
}
