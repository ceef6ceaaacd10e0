//! The one binary: the `inlay` command, and the plugins that are links to it.

use inlay::allocator::OrExit;
use mimalloc::MiMalloc;

/// Values are many small allocations, made on one thread and freed on another.
#[global_allocator]
static ALLOCATOR: OrExit<MiMalloc> = OrExit(MiMalloc);

fn main() -> std::process::ExitCode {
    inlay::cli::main()
}
