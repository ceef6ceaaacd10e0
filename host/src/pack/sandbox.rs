//! The sandbox's settings, all in one place.
//!
//! A pack gets no WASI at all, so there is nothing to take away: it has no files, network,
//! environment, clock or randomness. The caps on what it builds and says are in [`crate::model::call`].

use std::time::Duration;

use wasmtime::Config;

/// The most handles that a call may hold at once.
pub(super) const MAX_HANDLES: usize = 250_000;
/// The most that the handles of a call may hold in copies of dependencies, in bytes.
pub(super) const MAX_HELD_BYTES: usize = 64 << 20;
/// The most that one host call or one result may copy out of a pack, in bytes.
pub(super) const MAX_COPY_BYTES: usize = 128 << 20;
const STACK_BYTES: usize = 1 << 20;
/// The most memories, tables and core instances that one call may have.
pub(super) const MAX_MEMORIES: u32 = 4;
pub(super) const MAX_TABLES: u32 = 64;
pub(super) const MAX_INSTANCES: u32 = 256;
/// How often a running pack is checked against its time limit.
pub(super) const TICK: Duration = Duration::from_millis(20);

/// What one call may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Processor time, host calls included. A pack cannot wait, and a busy machine does not count against it.
    pub time: Duration,
    /// Bytes of memories and tables together.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(5), memory: 256 << 20 }
    }
}

/// How packs are compiled and run.
pub(super) fn config() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).max_wasm_stack(STACK_BYTES).wasm_backtrace_max_frames(None);
    // Only backtraces need these tables, which would be compiled, stored and loaded with each pack.
    config.generate_address_map(false).native_unwind_info(false);
    // The same pack gives the same bits on every machine.
    config.cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true);
    config
}
