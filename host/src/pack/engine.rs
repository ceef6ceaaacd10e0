//! The process's wasmtime engines, one for each compiler, and how they get memory for instances.

use std::sync::OnceLock;

use wasmtime::{Config, Enabled, Engine, OptLevel, PoolingAllocationConfig, Strategy};

use super::limiter;
use super::sandbox::{self, Limits, MAX_INSTANCES, MAX_MEMORIES, MAX_TABLES};
use crate::sys::limits::address_space_limit;

/// Under `ulimit -v`, the address space that one more thread and its call are taken to need.
const ADDRESS_SPACE_PER_CALL: u64 = 512 << 20;
/// How much of what a call wrote is wiped in place. The rest goes back to the system.
const KEPT_BYTES: usize = 2 << 20;

/// How many calls may run at once: one for each core, as far as `ulimit -v` leaves room.
pub fn calls_at_once() -> usize {
    static CALLS: OnceLock<usize> = OnceLock::new();
    *CALLS.get_or_init(|| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        match address_space_limit() {
            Some(bytes) => ((bytes / ADDRESS_SPACE_PER_CALL) as usize).clamp(1, cores),
            None => cores,
        }
    })
}

/// What turns a pack into native code.
#[derive(Clone, Copy, Debug)]
pub(super) enum Compiler {
    /// Winch, which takes one pass over the code.
    Quick,
    /// Cranelift, which takes several times as long, for faster code.
    Optimising,
}

/// The engine that has this `compiler`. It starts on first use.
pub(super) fn shared(compiler: Compiler) -> wasmtime::Result<&'static Engine> {
    static ENGINES: [OnceLock<anyhow::Result<Engine>>; 2] = [const { OnceLock::new() }; 2];
    let engine = ENGINES[compiler as usize].get_or_init(|| start(compiler));
    engine.as_ref().map_err(|error| wasmtime::format_err!("cannot start wasmtime: {error:#}"))
}

fn start(compiler: Compiler) -> anyhow::Result<Engine> {
    let mut config = sandbox::config();
    match compiler {
        // Winch leaves the code between a pack and the host to Cranelift.
        Compiler::Quick => config.strategy(Strategy::Winch).cranelift_opt_level(OptLevel::None),
        Compiler::Optimising => config.strategy(Strategy::Cranelift),
    };
    let engine = match address_space_limit() {
        // The pool is only addresses, but a system may refuse that many.
        None => Engine::new(config.clone().allocation_strategy(pool())).or_else(|_| Engine::new(&config)),
        Some(_) => Engine::new(without_reservations(&mut config)),
    }?;
    limiter::start_ticking(engine.clone())?;
    Ok(engine)
}

/// Without 4 GiB of addresses for each memory, a pack's code checks its own bounds, which is a little slower.
fn without_reservations(config: &mut Config) -> &Config {
    config.memory_reservation(0).memory_reservation_for_growth(32 << 20).memory_guard_size(64 << 10)
}

/// Mapping and faulting in a new memory costs more than most calls do, so memories are wiped and used again.
///
/// The pool refuses nothing that the sandbox allows. It has room for a plugin's turns and its pool of threads at once.
fn pool() -> PoolingAllocationConfig {
    let calls = 2 * calls_at_once() as u32 + 32;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(calls).total_core_instances(calls * MAX_INSTANCES);
    pool.max_component_instance_size(usize::MAX >> 1).max_core_instance_size(usize::MAX >> 1);
    pool.total_memories(calls * MAX_MEMORIES).max_memories_per_module(MAX_MEMORIES);
    pool.total_tables(calls * MAX_TABLES).max_tables_per_module(MAX_TABLES);
    pool.table_elements(Limits::default().memory / size_of::<usize>()).table_keep_resident(4096);
    // Only where the system tells which pages were written is wiping cheaper than giving back.
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        pool.pagemap_scan(Enabled::Auto).linear_memory_keep_resident(KEPT_BYTES);
    }
    pool
}
