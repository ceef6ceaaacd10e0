//! Holding a call to its time and its memory.
//!
//! Reading a thread's processor time is a system call, which is too slow for every host call. So one thread ticks, and
//! a call reads its clock once for each tick.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use wasmtime::{Engine, ResourceLimiter, UpdateDeadline};

use super::cancellation::Cancellation;
use super::failure::Failure;
use super::sandbox::{Limits, MAX_INSTANCES, MAX_MEMORIES, MAX_TABLES, TICK};
use crate::sys::clock::thread_processor_time;

/// The ticks so far, by which host calls know when to read the clock.
static TICKS: AtomicU64 = AtomicU64::new(0);

/// Starts the ticks at which the engine's calls are held to their time.
pub(super) fn start_ticking(engine: Engine) -> std::io::Result<()> {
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
pub(super) struct Limiter {
    limits: Limits,
    cancellation: Cancellation,
    started: Duration,
    allocated_bytes: usize,
    /// The last tick at which the call was found within its time.
    checked_tick: Cell<u64>,
}

impl Limiter {
    pub(super) fn new(limits: Limits, cancellation: Cancellation) -> Self {
        Self {
            limits,
            cancellation,
            started: thread_processor_time(),
            allocated_bytes: 0,
            checked_tick: Cell::new(TICKS.load(Ordering::Relaxed)),
        }
    }

    /// Ends the call if its time is up or it has been cancelled. Wasmtime asks this while the pack's own code runs.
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
        if tick != self.checked_tick.get() {
            self.on_tick()?;
            self.checked_tick.set(tick);
        }
        Ok(())
    }

    /// Past the limit the call ends, since a pack that is merely told "no" seldom says why it failed.
    fn allocate(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.allocated_bytes = self.allocated_bytes.saturating_add(bytes);
        if self.allocated_bytes > self.limits.memory {
            return Err(Failure::Memory(self.limits.memory).into());
        }
        Ok(true)
    }
}

impl ResourceLimiter for Limiter {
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
