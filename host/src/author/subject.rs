//! The pack or the file of steps that a command inspects or tests.

use std::path::Path;
use std::sync::Arc;

use super::StepFile;
use crate::base::diagnostic::Diagnostic;
use crate::pack::{self, Pack, PackFile};

/// What is inspected or tested.
pub enum Subject {
    /// A loaded pack.
    Pack {
        /// The pack.
        pack: Arc<Pack>,
        /// Whether it is part of inlay, and so has every grant.
        built_in: bool,
    },
    /// A file of steps. Each case loads it anew, with its own parameters.
    Steps(StepFile),
}

impl Subject {
    /// Loads a `.wasm` file, a file of steps, or the built-in pack of that name.
    pub fn load(location: &Path) -> Result<Self, Diagnostic> {
        let name = location.display().to_string();
        if name.ends_with(".wasm") {
            return Self::of_file(&name, &PackFile::read(location)?);
        }
        if StepFile::is_named_by(location) {
            return Ok(Self::Steps(StepFile::read(location)?));
        }
        let Some(file) = pack::built_in(&name) else {
            let cause = format!("`{name}` is not a built-in pack, a `.wasm` pack or a `.yaml` file of steps");
            return Err(Diagnostic::new(cause).suggest(&name, pack::built_in_names()));
        };
        Ok(Self::Pack { pack: Pack::load_for_author(&name, &file)?, built_in: true })
    }

    /// Loads a user's own pack, which messages call `label`.
    pub(super) fn of_file(label: &str, file: &PackFile) -> Result<Self, Diagnostic> {
        Ok(Self::Pack { pack: Pack::load_for_author(label, file)?, built_in: false })
    }

    pub(super) fn is_pack(&self) -> bool {
        matches!(self, Self::Pack { .. })
    }
}
