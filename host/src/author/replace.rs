//! Writing over a file of the author's.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Context;

/// Replaces a file whole or not at all. One that is already right keeps its modification time.
pub(super) fn replace_file(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    if std::fs::read(path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    let write = || -> std::io::Result<()> {
        // A link stays a link.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let usual = std::fs::Permissions::from_mode(0o666);
        let mut partial = tempfile::Builder::new().permissions(usual).tempfile_in(folder)?;
        if let Ok(old) = std::fs::metadata(&path) {
            partial.as_file().set_permissions(old.permissions())?;
        }
        partial.write_all(content)?;
        partial.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write `{}`", path.display()))
}
