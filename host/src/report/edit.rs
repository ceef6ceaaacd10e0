//! An edit to one of a Release's objects, as far as a message needs it.

use std::fmt;

use super::KnownSecrets;

/// What a step does to an object, or would do.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Edit {
    /// It writes `value`, which is fit to show, at `path`.
    Set { path: String, value: String },
    /// It removes what is at `path`.
    Remove { path: String },
    /// An unknown hides what it does at `path`.
    Deferred { path: String },
    /// It leaves the object out.
    Omit,
}

impl Edit {
    pub(super) fn redact(&mut self, secrets: &KnownSecrets) {
        match self {
            Self::Set { path, value } => secrets.redact_each([path, value]),
            Self::Remove { path } | Self::Deferred { path } => secrets.redact_each([path]),
            Self::Omit => {}
        }
    }
}

/// It reads on from "the step would".
impl fmt::Display for Edit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set { path, value } => write!(formatter, "set `{path}` to {value}"),
            Self::Remove { path } => write!(formatter, "remove `{path}`"),
            Self::Deferred { path } => write!(formatter, "perhaps change `{path}`"),
            Self::Omit => formatter.write_str("leave it out"),
        }
    }
}
