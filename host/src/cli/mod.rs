//! The command line: arguments, the environment, output and exit status.
//!
//! [`main`] reads the environment, once, and looks at the name under which the binary was started: that makes it one of
//! Pulumi's plugins, Helm's post-renderer, or the `inlay` command. Each subcommand has a file with its arguments and
//! a `run`, which returns the verdict that becomes the exit status. An error that it returns instead is printed, and
//! counts as bad input.
//!
//! Data goes to standard output, and only once the run has a verdict. All else goes to standard error.

mod apply;
mod arguments;
mod build;
mod cache;
mod check;
mod completions;
mod environment;
mod format;
mod help;
mod images;
mod inspect;
mod install;
mod lock;
mod log;
mod new;
mod output;
mod preview;
mod push;
mod schema;
mod sources;
mod start;
mod test;
mod threads;

pub use self::start::main;
