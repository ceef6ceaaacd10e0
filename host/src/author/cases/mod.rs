//! Test cases: YAML files that say what a pack or a file of steps makes of some resources.
//!
//! `inlay test` reads each [`CaseFile`] and has each of its [`Case`]s that is in the [`Selection`] judge the subject.
//! A case holds one resource, or the objects of a `manifest`. It puts the subject on a `bench`, runs it on each
//! resource, and compares what it `observed` with its [`Expectation`]. It then runs it on its own result, to see that
//! it is idempotent, and with each value unknown in turn, to see that its previews are true (`soundness`).
//!
//! A case that is written wrongly is an error at its line, which ends the command. One that fails is only a result.

mod bench;
mod case;
mod contrast;
mod expectation;
mod file;
mod manifest;
mod messages;
mod observed;
mod parse;
mod selection;
mod soundness;
mod spec;

pub use self::case::{Case, CaseResult};
pub use self::expectation::Expectation;
pub use self::file::CaseFile;
pub use self::selection::Selection;
pub use self::soundness::is_true_preview;
