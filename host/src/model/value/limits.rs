//! The bounds that every value, and every list of paths into one, keeps to.

/// The deepest nesting that any input or any pack's result may have.
pub const MAX_DEPTH: usize = 200;

/// The most memory that the paths of one selection or one diff may take. Each holds a copy of every key above it.
pub const MAX_PATHS_BYTES: usize = 64 << 20;
