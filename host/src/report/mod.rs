//! What a run tells its user: events first, and words last.
//!
//! A run hands each outcome to its [`Reporter`], which turns it into [`Event`]s, counts it for its steps, and keeps
//! it for the JSON report if one is wanted. An event is data with a stable id. When the run ends the reporter gives
//! a [`Summary`]: the events that nobody has taken yet, the count of what went unjudged, and the verdict.
//!
//! Each format then has a file that words events in its own way: [`text`] for people, `json`, [`sarif`], [`krm`], [`markdown`],
//! [`policy`] for Pulumi's policy output, and [`tree`] for an offline preview. Whether an event blocks is decided
//! before it gets here, except for what only the counts can tell. No event holds a secret in readable form:
//! those that leave the reporter, and the report, have been through `redaction`.

mod cautions;
mod edit;
mod event;
mod explain;
mod failure;
mod file;
mod gap;
mod gap_text;
mod json;
pub mod krm;
pub mod markdown;
pub mod policy;
mod redacted_json;
mod redaction;
mod reporter;
pub mod sarif;
mod settings;
mod subject;
mod summary;
mod tally;
pub mod text;
pub mod tree;

pub use edit::Edit;
pub use event::Event;
pub use failure::Failure;
pub use file::joined;
pub use gap::{Affected, Caveat, Consequence, Gap, NotRendered, Unjudged, Unreached};
pub use json::Report;
pub use redaction::KnownSecrets;
pub use reporter::Reporter;
pub use settings::Settings;
pub use subject::Subject;
pub use summary::{Summary, Verdict};
pub use text::{Line, Severity, guidance_lines};
