//! The one binary: the `inlay` command, and the plugins that are links to it.

#[global_allocator]
static ALLOCATOR: inlay::sys::allocator::OrExit = inlay::sys::allocator::OrExit;

fn main() -> std::process::ExitCode {
    inlay::cli::main()
}
