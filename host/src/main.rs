//! The one binary: the `inlay` command, and the plugins that are links to it.

/// Values are many small allocations, made on one thread and freed on another.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    inlay::cli::main()
}
