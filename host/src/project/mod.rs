//! The files of a Pulumi project and of a policy pack, as far as inlay reads them.
//!
//! The language plugin and the offline preview both read a [`Project`], check which language it is in, and fill its
//! steps in from a [`StackConfig`]. The policy plugin and `inlay check` both read a [`PolicyFile`]. A mistake in any of
//! these is a diagnostic at its line. All other keys are Pulumi's to check.

mod config;
mod file;
mod language;
mod policy;
mod spelling;
mod written;

pub use self::config::{StackConfig, qualify};
pub use self::file::Project;
pub use self::language::{YAML, nearest_language};
pub use self::policy::PolicyFile;
pub use self::written::WrittenProgram;
