//! The kinds of value that `wit/pack.wit` names.

use std::fmt;

/// What a value is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Kind {
    /// Nothing is there.
    Absent,
    /// An explicit null.
    Null,
    /// True or false.
    Boolean,
    /// A finite number.
    Number,
    /// Unicode text.
    Text,
    /// A list.
    Sequence,
    /// A map with text keys.
    Mapping,
    /// An asset, an archive, a resource reference or bytes: it can be moved, but not read or made.
    Opaque,
    /// Not known until the update, not even whether it is there. All below an unknown is unknown.
    Unknown,
    /// A secret that has not been revealed. All below it is withheld, whether it is there or not.
    Withheld,
}

/// Writes `Kind::Text` in a component, and `Text` under `cargo test`.
impl fmt::Debug for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A pack may put this text into its messages, so each target's form is part of the API.
        if cfg!(target_arch = "wasm32") {
            formatter.write_str("Kind::")?;
        }
        formatter.write_str(match self {
            Self::Absent => "Absent",
            Self::Null => "Null",
            Self::Boolean => "Boolean",
            Self::Number => "Number",
            Self::Text => "Text",
            Self::Sequence => "Sequence",
            Self::Mapping => "Mapping",
            Self::Opaque => "Opaque",
            Self::Unknown => "Unknown",
            Self::Withheld => "Withheld",
        })
    }
}
