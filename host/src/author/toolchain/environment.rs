//! The variables that bear on a build.

use std::ffi::OsString;
use std::path::PathBuf;

/// What building a pack needs to know of the user's environment. A toolchain inherits the rest.
#[derive(Clone, Debug, Default)]
pub struct BuildEnvironment {
    /// `RUSTC`.
    pub rustc: Option<OsString>,
    /// `RUSTFLAGS`, in which spaces part the flags.
    pub rust_flags: Option<String>,
    /// `CARGO_ENCODED_RUSTFLAGS`, which cargo prefers to `RUSTFLAGS`.
    pub encoded_rust_flags: Option<String>,
    /// `CARGO_HOME`.
    pub cargo_home: Option<PathBuf>,
    /// `VIRTUAL_ENV`, whose libraries a Python pack can import.
    pub virtual_environment: Option<PathBuf>,
    /// The user's home folder.
    pub home: Option<PathBuf>,
}
