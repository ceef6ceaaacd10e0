//! The pack that a command inspects or tests.

use std::path::Path;
use std::sync::Arc;

use crate::base::diagnostic::Diagnostic;
use crate::pack::{self, Limits, Pack, PackFile};

/// A loaded pack, and where it came from.
pub struct Subject {
    pub(super) pack: Arc<Pack>,
    pub(super) digest: String,
    pub(super) built_in: bool,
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
        Ok(Self { built_in, ..Self::of_file(&name, &file)? })
    }

    /// Loads a user's own pack, which messages call `label`.
    pub(super) fn of_file(label: &str, file: &PackFile) -> Result<Self, Diagnostic> {
        let pack = Arc::new(Pack::load(label, file, Limits::default())?);
        Ok(Self { pack, digest: file.digest().to_owned(), built_in: false })
    }
}
