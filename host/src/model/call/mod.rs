//! One call of a transform: what it may see, what it may do, and what follows from what it read.
//!
//! This is the meaning of the interface in `wit/`, free of WebAssembly. The Rust SDK compiles this
//! module and [`crate::model::value`] into its test harness, so a pack behaves under `cargo test` as it does
//! in the host.

mod description;
mod guard;
mod options;
mod read;
mod refusal;
mod say;
mod write;

use std::sync::Arc;

pub use description::{Description, Rule, TransformDescription};
pub use options::WRITABLE_OPTIONS;
pub use read::{Kind, View};
pub use refusal::Refusal;
pub use say::{Finding, Note};
pub use write::{OutputId, Section};

use crate::model::value::{Influence, Pattern, Remark, Value};
use crate::model::{Deployment, Resource};

/// The most that one call may build and write, in bytes.
pub const MAX_RESULT_BYTES: usize = crate::model::value::MAX_PATHS_BYTES;
/// The most that one call may say in logs, notes and findings, in bytes.
pub const MAX_MESSAGE_BYTES: usize = 1 << 20;

/// What a step allows its pack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grants {
    /// Reading secrets, and copying those of the resource.
    pub secrets: bool,
    /// Writing a property that makes Pulumi run a program.
    pub programs: bool,
}

impl Grants {
    /// What built-in packs have.
    pub const ALL: Self = Self { secrets: true, programs: true };
}

/// The state of one call.
pub struct Call {
    deployment: Arc<Deployment>,
    resource: Resource,
    transform: Arc<TransformDescription>,
    grants: Grants,
    /// The marks of all that has been read so far.
    influence: Influence,
    outputs: Vec<write::Output>,
    built_bytes: usize,
    /// How many lines had been logged when an edit first looked inside a secret.
    logs_before_secret: Option<usize>,
    said: Said,
}

/// What a call said, apart from its edits.
#[derive(Debug, Default)]
pub struct Said {
    /// Rules that are broken or cannot be judged.
    pub findings: Vec<Finding>,
    /// Remarks for the user.
    pub notes: Vec<Note>,
    /// Lines for debugging.
    pub logs: Vec<String>,
    /// Whether it asked to leave the resource out.
    pub omit: bool,
    bytes: usize,
}

/// What a call that ended well asks for.
#[derive(Debug)]
pub struct Effects {
    /// The properties with its edits.
    pub props: Value,
    /// The options with its edits.
    pub options: Value,
    /// Its edits that had nothing to act on.
    pub remarks: Vec<(Section, Remark)>,
    /// The rest.
    pub said: Said,
}

impl Call {
    /// Starts a call of `transform` for `resource`.
    pub fn new(
        deployment: Arc<Deployment>,
        resource: Resource,
        transform: Arc<TransformDescription>,
        grants: Grants,
    ) -> Self {
        let (influence, outputs, said) = Default::default();
        Self {
            deployment,
            resource,
            transform,
            grants,
            influence,
            outputs,
            built_bytes: 0,
            logs_before_secret: None,
            said,
        }
    }

    /// The resource that the call is for.
    pub fn resource(&self) -> &Resource {
        &self.resource
    }

    /// The transform that is called.
    pub fn transform(&self) -> &TransformDescription {
        &self.transform
    }

    /// Whether a secret has been read, so that nothing the pack chooses from now on may be shown.
    pub fn has_read_secret(&self) -> bool {
        self.influence.secret
    }

    /// Parses a path and resolves its anchor. It names nothing if the resource has no such place.
    fn pattern(&self, path: &str) -> Result<Option<Pattern>, Refusal> {
        let pattern: Pattern = path.parse().map_err(|cause| Refusal::BadPath { path: self.quote(path), cause })?;
        Ok(match pattern.anchor {
            None => Some(pattern),
            Some(anchor) => self.resource.anchor(anchor).map(|start| Pattern::below(&start, &pattern.selectors)),
        })
    }

    /// Text of the pack's choosing, fit for a message.
    fn quote(&self, text: &str) -> String {
        match text.floor_char_boundary(200) {
            _ if self.has_read_secret() => "[withheld]".to_owned(),
            end if end < text.len() => format!("{}...", &text[..end]),
            _ => text.to_owned(),
        }
    }

    fn charge(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.built_bytes = self.built_bytes.saturating_add(bytes);
        if self.built_bytes > MAX_RESULT_BYTES { Err(Refusal::TooLarge) } else { Ok(()) }
    }
}
