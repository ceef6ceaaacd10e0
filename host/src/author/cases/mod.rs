//! Test cases: YAML files that say what a pack makes of a resource.
//!
//! `inlay test` reads each [`CaseFile`] and has each of its [`Case`]s judge the pack. A case runs the pack once, and
//! compares what it `observed` with its [`Expectation`]. It then runs it on its own result, to see that it is
//! idempotent, and with each value unknown in turn, to see that its previews are true (`soundness`).
//!
//! A case that is written wrongly is an error at its line, which ends the command. One that fails is only a result.

mod case;
mod contrast;
mod expectation;
mod file;
mod observed;
mod soundness;
mod spec;

pub use self::case::{Case, CaseResult};
pub use self::expectation::Expectation;
pub use self::file::CaseFile;
pub use self::soundness::is_true_preview;
