//! The languages that have an SDK.

use std::fmt;

/// A language that packs can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    /// Built by cargo
    Rust,
    /// Built by componentize-py
    Python,
    /// Built by Node.js
    #[value(name = "typescript")]
    TypeScript,
    /// Built by Go
    Go,
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self:?}")
    }
}

impl Language {
    /// Its folder among the templates.
    pub(super) fn folder(self) -> String {
        self.to_string().to_lowercase()
    }

    /// The file that marks a pack in this language.
    pub(super) fn marker(self) -> &'static str {
        match self {
            Self::Rust => "Cargo.toml",
            Self::Python => "pack.py",
            Self::TypeScript => "pack.ts",
            Self::Go => "pack.go",
        }
    }

    /// Whether its toolchain knows by itself what has changed, and is quick if nothing has.
    pub(super) fn tracks_changes(self) -> bool {
        matches!(self, Self::Rust | Self::Go)
    }
}
