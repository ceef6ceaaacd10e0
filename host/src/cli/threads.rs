//! The process's threads: a pool that runs packs, and a runtime that speaks with the engine and with plugins.

use tokio::runtime::{Builder, Runtime};

use crate::pack::calls_at_once;
use crate::report::Verdict;

/// Threads that run packs or walk deeply nested values need more than the default.
const STACK_BYTES: usize = 8 << 20;

pub(super) fn start_pool() {
    // This fails only if the pool exists already.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(calls_at_once()).stack_size(STACK_BYTES).build_global();
}

pub(super) fn runtime() -> std::io::Result<Runtime> {
    Builder::new_multi_thread().worker_threads(calls_at_once()).thread_stack_size(STACK_BYTES).enable_all().build()
}

pub(super) fn serve(plugin: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<Verdict> {
    let runtime = runtime()?;
    let ended = runtime.block_on(plugin);
    // A pack that is still running must not keep the process alive.
    runtime.shutdown_timeout(std::time::Duration::from_millis(100));
    ended.map(|()| Verdict::Passed)
}
