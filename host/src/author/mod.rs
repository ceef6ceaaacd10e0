//! A pack author's loop: making a pack, building it, looking inside it and testing it.

mod build;
pub mod cases;
mod inspect;
mod recipe;
mod scaffold;
mod templates;

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;

pub use self::build::Sources;
pub use self::recipe::Language;
pub use self::scaffold::create;
use crate::diagnostic::Diagnostic;
use crate::pack::{self, Limits, Pack, PackFile};

/// A loaded pack, and where it came from.
pub struct Subject {
    pack: Arc<Pack>,
    digest: String,
    built_in: bool,
}

impl Subject {
    /// Loads a `.wasm` file, or the built-in pack of that name.
    pub fn load(location: &Path) -> Result<Self, Diagnostic> {
        let name = location.display().to_string();
        let built_in = !name.ends_with(".wasm");
        let file = if built_in {
            let unknown = Diagnostic::new(format!("`{name}` is neither a built-in pack nor a `.wasm` file"));
            pack::built_in(&name).ok_or_else(|| unknown.suggest(&name, pack::built_in_names()))?
        } else {
            PackFile::read(location)?
        };
        let pack = Arc::new(Pack::load(&name, &file, Limits::default())?);
        Ok(Self { pack, digest: file.digest().to_owned(), built_in })
    }
}

/// Replaces a file whole or not at all. One that is already right keeps its modification time.
fn replace_file(path: &Path, content: &[u8]) -> anyhow::Result<()> {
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
