//! The one binary: the `inlay` command, and the plugins that are links to it.

fn main() -> std::process::ExitCode {
    inlay::cli::main()
}
