//! What one call may cost the host.

use crate::model::value::MAX_PATHS_BYTES;

/// The most that one call may build and write, in bytes.
pub const MAX_RESULT_BYTES: usize = MAX_PATHS_BYTES;
/// The most that one call may say in logs, notes and findings, in bytes.
pub const MAX_MESSAGE_BYTES: usize = 1 << 20;
/// Roughly what a value costs the host, apart from its text.
pub(super) const NODE_BYTES: usize = 64;
