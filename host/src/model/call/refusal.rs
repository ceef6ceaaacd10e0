//! Why the host ends a call.

use super::{MAX_MESSAGE_BYTES, MAX_RESULT_BYTES};
use crate::model::options::OptionSet;
use crate::model::value::{EditError, MAX_DEPTH, PatternError};

/// A pack asked for something that it may not have, or that makes no sense. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what the variant means")]
pub enum Refusal {
    #[error("{0}")]
    Failed(String),
    #[error("`{path}` is not a path: {cause}")]
    BadPath { path: String, cause: PatternError },
    #[error("cannot edit `{path}`: {cause}")]
    BadEdit { path: String, cause: EditError },
    #[error("{0}")]
    Misuse(String),
    #[error("it reads a secret, which the step does not allow")]
    SecretRead,
    #[error("it copies a secret of the resource, which the step does not allow")]
    SecretCopy,
    #[error("after reading a secret it {0}, which could give the secret away")]
    AfterSecret(&'static str),
    #[error("after reading a secret it adds a top-level property, whose name could give the secret away")]
    UndeclaredAddition,
    #[error("it writes `{0}`, which makes Pulumi run a program or write files; the step does not allow that")]
    Program(String),
    #[error("it writes one of Pulumi's own markers, which would forge an asset, a dependency or an unknown")]
    Forgery,
    #[error("it writes an unknown value during an update")]
    UnknownInUpdate,
    #[error("packs cannot write the option `{0}`")]
    OptionNotWritable(String),
    #[error("the option `{option}` {problem}")]
    BadOption { option: String, problem: &'static str },
    #[error("it reports the rule `{0}`, which its description does not list")]
    UndeclaredRule(String),
    #[error("it builds and writes more than {} MiB", MAX_RESULT_BYTES >> 20)]
    TooLarge,
    #[error("it builds a value nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("its logs, notes and findings come to more than {} MiB", MAX_MESSAGE_BYTES >> 20)]
    TooManyMessages,
}

impl Refusal {
    /// A pack's own account of its failure, cut to a length that can be read.
    pub fn failed(message: &str) -> Self {
        Self::Failed(message[..message.floor_char_boundary(8 << 10)].to_owned())
    }

    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        Some(match self {
            Self::SecretRead => {
                "if you trust the pack, add `allow: [secrets]` to the step, or `read-secrets` if it only judges".into()
            }
            Self::UndeclaredAddition => "have the transform name the property in its `adds`".into(),
            Self::SecretCopy => "if you trust the pack, add `allow: [secrets]` to the step".into(),
            Self::Program(_) => "if you trust the pack, add `allow: [programs]` to the step".into(),
            Self::AfterSecret(_) => "have the pack make that edit before it reads the secret".into(),
            Self::OptionNotWritable(_) => {
                let writable = OptionSet::matching(|option| option.form.is_some());
                format!("they can write `{}`", writable.names().join("`, `"))
            }
            Self::BadEdit { .. } => "check the path, or narrow the step with `match`".into(),
            _ => return None,
        })
    }
}
