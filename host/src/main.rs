//! The one binary: the `inlay` command, and the plugins that are links to it.

#[global_allocator]
static ALLOCATOR: inlay::allocator::OrExit = inlay::allocator::OrExit;

fn main() -> std::process::ExitCode {
    inlay::cli::main()
}
