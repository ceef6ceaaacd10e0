//! An output: the edits to one top-level key of a resource's properties or options.

use crate::model::value::Editor;

/// The half of a resource that a path lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    /// Its input properties.
    Props,
    /// Its options.
    Options,
}

impl Section {
    /// How reports write a path in this section: an option's starts with `$options`.
    pub fn spell(self, path: impl std::fmt::Display) -> String {
        match self {
            Self::Props => path.to_string(),
            Self::Options => format!("$options.{path}"),
        }
    }
}

/// What a pack's handle to an output stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutputId(pub(super) usize);

pub(super) struct Output {
    pub section: Section,
    pub key: String,
    /// Edits a map that holds this key alone.
    pub editor: Editor,
    /// The paths of its edits that could name nothing: as the pack wrote each, and with its anchor resolved.
    pub paths: Vec<(String, String)>,
}

/// A path at which a pack asked for an edit, where that takes something to be there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathUse {
    /// The path as the pack wrote it, so that `$pod` is the same on every kind. It may hold a secret if it is `found`.
    pub path: String,
    /// Whether it named anything, or may have.
    pub found: bool,
}
