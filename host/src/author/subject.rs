//! The pack that a command inspects or tests.

use std::path::Path;
use std::sync::Arc;

use crate::base::diagnostic::Diagnostic;
use crate::pack::{self, Limits, Pack, PackFile};

/// A loaded pack, and where it came from.
pub struct Subject {
    pub(super) pack: Arc<Pack>,
    pub(super) built_in: bool,
}

impl Subject {
    /// Loads a `.wasm` file, or the built-in pack of that name.
    pub fn load(location: &Path) -> Result<Self, Diagnostic> {
        let name = location.display().to_string();
        if name.ends_with(".wasm") {
            return Self::of_file(&name, &PackFile::read(location)?);
        }
        let Some(file) = pack::built_in(&name) else {
            let unknown = Diagnostic::new(format!("`{name}` is neither a built-in pack nor a `.wasm` file"));
            return Err(unknown.suggest(&name, pack::built_in_names()));
        };
        Ok(Self { pack: Pack::load(&name, &file, Limits::default())?, built_in: true })
    }

    /// Loads a user's own pack, which messages call `label`.
    pub(super) fn of_file(label: &str, file: &PackFile) -> Result<Self, Diagnostic> {
        Ok(Self { pack: Pack::load(label, file, Limits::default())?, built_in: false })
    }
}
