//! `cargo xtask`: gets the tools, builds the packs and the archives, and runs the tests, the benchmark and the demo.

mod bench;
mod demo;
mod dist;
mod files;
mod host;
mod installs;
mod kubernetes_tables;
mod lint;
mod packs;
mod process;
mod progress;
mod support;
mod tags_table;
mod tools;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::process::{CommandExt, cargo};

/// Development tasks for inlay.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Put the pinned tools into target/tools/bin, and find or get Rust's targets for WebAssembly and macOS
    Tools {
        /// The tools to get; all of them if none is named
        #[arg(value_name = "NAME", value_parser = tools::names())]
        names: Vec<String>,
    },
    /// Build every example and test pack into target/packs
    Packs {
        /// Also refresh the built-in packs that are checked in under host/packs
        #[arg(long)]
        update: bool,
    },
    /// Renew the tables of Kubernetes' fields and merge keys, from a throw-away API server
    KubernetesTables,
    /// Renew the table of the cloud types that take tags, from the pinned SDKs
    TagsTable,
    /// Check the formatting of the Rust, Python, TypeScript and Go code, lint it, and check that the Rust compiles for macOS
    Lint,
    /// Get the tools, build the packs, lint, and run every test
    Test {
        /// Then run `installs` and one round of `bench`, which make a release build. It must come first
        #[arg(long)]
        full: bool,
        /// Passed to `cargo test`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Install inlay as users do, and run each result outside the checkout
    Installs {
        /// The ways to try; all of them if none is named
        #[arg(value_name = "WAY")]
        ways: Vec<installs::Way>,
    },
    /// Make the archives that `pulumi plugin install --file` takes, and their checksums
    Dist {
        /// Pack this executable, and make no release build
        #[arg(long, value_name = "FILE")]
        binary: Option<PathBuf>,
        /// Where they go [default: target/dist]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Run inlay and its peers in turn on one job, and print the ratios
    #[command(disable_help_flag = true)]
    Bench {
        /// A manifest to use, and flags; `--help` lists them
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Show what the steps of examples/ingress do to its chart
    Demo {
        /// Deploy it with the real Pulumi to a throw-away API server
        #[arg(long)]
        engine: bool,
    },
}

fn main() -> ExitCode {
    match Task::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

impl Task {
    fn run(self) -> Result<()> {
        match self {
            Task::Tools { names } if names.is_empty() => tools::install(&tools::names()),
            Task::Tools { names } => tools::install(&names),
            Task::Packs { update } => packs::build(update),
            Task::KubernetesTables => kubernetes_tables::update(),
            Task::TagsTable => tags_table::update(),
            Task::Lint => lint::check(),
            // Taken as typed, since clap drops a leading `--`, which `cargo test` needs.
            Task::Test { full: false, .. } => test(env::args_os().skip(2)),
            Task::Test { full: true, .. } => {
                test(env::args_os().skip(3))?;
                installs::check(&[])?;
                bench::run(["--rounds=1".into()])
            }
            Task::Bench { args } => bench::run(args),
            Task::Installs { ways } => installs::check(&ways),
            Task::Dist { binary, out } => dist::run(binary, out),
            Task::Demo { engine } => demo::run(engine),
        }
    }
}

fn test(args: impl Iterator<Item = OsString>) -> Result<()> {
    tools::install(&tools::names())?;
    packs::build(false)?;
    lint::check()?;
    progress::step("Testing", "the workspace");
    let mut command = cargo("test");
    command.args(["--workspace", "--locked"]).args(args).run()
}
