//! The sandbox's settings, all in one place.
//!
//! A pack gets no WASI at all, so there is nothing to take away: it has no files, network,
//! environment, clock or randomness. The caps on what it builds and says are in [`crate::model::call`].

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use wasmtime::{Config, Engine, ResourceLimiter, UpdateDeadline};

use super::Failure;
use crate::sys::clock::thread_processor_time;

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
const TICK: Duration = Duration::from_millis(20);
/// The ticks so far, by which host calls know when to read the clock.
static TICKS: AtomicU64 = AtomicU64::new(0);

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

/// Stops every call that shares it, so that one failure does not wait on the time limits of the rest.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Stops the calls under way, and those to come.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether calls are to stop.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How packs are compiled and run.
pub(super) fn config() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).max_wasm_stack(STACK_BYTES).wasm_backtrace_max_frames(None);
    // The same pack gives the same bits on every machine.
    config.cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true);
    config
}

/// Starts the ticks at which the engine's calls are held to their time.
pub(super) fn keep_time(engine: Engine) -> std::io::Result<()> {
    let ticking = std::thread::Builder::new().name("epoch".into()).stack_size(64 << 10).spawn(move || {
        loop {
            std::thread::sleep(TICK);
            TICKS.fetch_add(1, Ordering::Relaxed);
            engine.increment_epoch();
        }
    });
    ticking.map(drop)
}

/// Holds one call to its limits. A call stays on the thread that started it.
pub(super) struct Warden {
    limits: Limits,
    cancellation: Cancellation,
    started: Duration,
    allocated: usize,
    /// The last tick at which the call was found within its time.
    checked: Cell<u64>,
}

impl Warden {
    pub(super) fn new(limits: Limits, cancellation: Cancellation) -> Self {
        Self {
            limits,
            cancellation,
            started: thread_processor_time(),
            allocated: 0,
            checked: Cell::new(TICKS.load(Ordering::Relaxed)),
        }
    }

    pub(super) fn on_tick(&self) -> wasmtime::Result<UpdateDeadline> {
        if thread_processor_time().saturating_sub(self.started) > self.limits.time {
            return Err(Failure::Time(self.limits.time).into());
        }
        if self.cancellation.is_cancelled() {
            return Err(Failure::Cancelled.into());
        }
        Ok(UpdateDeadline::Continue(1))
    }

    /// The same check for work in the host, which wasmtime cannot interrupt. Once it fails, it always does.
    pub(super) fn check(&self) -> wasmtime::Result<()> {
        let tick = TICKS.load(Ordering::Relaxed);
        if tick != self.checked.get() {
            self.on_tick()?;
            self.checked.set(tick);
        }
        Ok(())
    }

    /// Past the limit the call ends, since a pack that is merely told "no" seldom says why it failed.
    fn allocate(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.allocated = self.allocated.saturating_add(bytes);
        if self.allocated > self.limits.memory { Err(Failure::Memory(self.limits.memory).into()) } else { Ok(true) }
    }
}

impl ResourceLimiter for Warden {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.allocate(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.allocate(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        MAX_TABLES as usize
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES as usize
    }
}
