//! Why a run ended early.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::KnownSecrets;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::base::terminal::printable;
use crate::steps::StepFailure;

/// Why a run ended early. It displays as text that is safe to print.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// The input or the configuration is at fault.
    Input(#[from] Diagnostic),
    /// A step failed on the resource that is written here.
    Step(Arc<StepFailure>, Option<Location>),
    /// What Helm rendered for the Release or the Chart with this name could not be patched.
    PostRender(String, Box<Failure>),
    /// A failure whose message holds a secret, and that message without it.
    Redacted(Box<Failure>, String),
    /// Anything else, such as a program that failed.
    Other(String),
}

impl Failure {
    /// Its first line, for a caller to whom the whole has been told already.
    pub fn headline(&self) -> String {
        match self {
            Self::Input(diagnostic) => printable(diagnostic.cause()).into_owned(),
            Self::Step(failure, _) => failure.headline(),
            Self::PostRender(parent, _) => format!("cannot patch the objects of `{}`", printable(parent)),
            Self::Redacted(_, text) => text.lines().next().unwrap_or_default().to_owned(),
            Self::Other(text) => printable(text).into_owned(),
        }
    }

    /// This failure with `secrets` hidden in its message.
    pub(super) fn redacted(self, secrets: &KnownSecrets) -> Self {
        match secrets.redact(&self.to_string()) {
            Cow::Borrowed(_) => self,
            Cow::Owned(text) => Self::Redacted(Box::new(self.unredacted().clone()), text),
        }
    }

    /// The failure as it happened, to tell its kind by. It is not fit to print.
    pub fn unredacted(&self) -> &Self {
        match self {
            Self::Redacted(failure, _) => failure,
            _ => self,
        }
    }

    /// Whether a run in which both happened should report this one. Then what it says does not hang on timing.
    pub fn precedes(&self, other: &Self) -> bool {
        match (self.unredacted(), other.unredacted()) {
            (Self::Input(_), Self::Step(..)) => true,
            (Self::Step(_, Some(ours)), Self::Step(_, Some(theirs))) => {
                (ours.line, ours.column) < (theirs.line, theirs.column)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(diagnostic) => write!(formatter, "{diagnostic}"),
            Self::Step(failure, None) => write!(formatter, "{failure}"),
            Self::Step(failure, Some(at)) => write!(formatter, "{failure}\n  = in: {}", printable(&at.to_string())),
            Self::PostRender(_, cause) => write!(formatter, "{}: {cause}", self.headline()),
            Self::Redacted(_, text) => formatter.write_str(text),
            Self::Other(_) => formatter.write_str(&self.headline()),
        }
    }
}
