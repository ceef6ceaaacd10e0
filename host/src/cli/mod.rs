//! The command line: arguments, output and exit status.

mod apply;
mod build;
mod check;
mod completions;
mod function;
mod help;
mod inspect;
mod install;
mod manifests;
mod new;
mod output;
mod preview;
mod sarif;
mod schema;
mod test;
mod threads;
mod tree;

use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::threads::serve;
use crate::front::pulumi;
use crate::sys::{signals, streams};

/// Runs Pulumi transforms and policies that are compiled to WebAssembly.
#[derive(Parser)]
#[command(name = "inlay", version, after_help = help::INLAY)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show what the steps do to a Pulumi YAML program, with no Pulumi, cluster or credentials
    #[command(after_help = help::PREVIEW)]
    Preview(preview::Arguments),
    /// Patch a stream of Kubernetes manifests, or a KRM function's ResourceList
    #[command(after_help = help::APPLY)]
    Apply(apply::Arguments),
    /// List what the steps find in manifests or in a `pulumi stack export`
    #[command(after_help = help::CHECK)]
    Check(check::Arguments),
    /// Link this binary into the plugin folders of Pulumi and Helm 4
    #[command(after_help = help::INSTALL)]
    Install(install::Arguments),
    /// Make a pack, with test cases that pass
    #[command(after_help = help::NEW)]
    New(new::Arguments),
    /// Compile a pack to a WebAssembly component
    #[command(after_help = help::BUILD)]
    Build(build::Arguments),
    /// Run a pack's cases, and check that it is idempotent and that its previews are true
    #[command(after_help = help::TEST)]
    Test(test::Arguments),
    /// Show a pack's transforms, types, rules, settings and digest
    #[command(after_help = help::INSPECT)]
    Inspect(inspect::Arguments),
    /// Print the JSON Schema with which an editor checks and completes `transforms:`
    #[command(after_help = help::SCHEMA)]
    Schema,
    /// Print a script that completes inlay's commands and options in a shell
    #[command(after_help = help::COMPLETIONS)]
    Completions(completions::Arguments),
}

/// How a command ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Done = 0,
    /// By a finding, a failed pack or a failed test.
    Blocked = 1,
    BadInput = 2,
}

/// Does what the name under which the binary was started, and its arguments, ask for.
pub fn main() -> ExitCode {
    signals::survive_file_size_limit();
    threads::start_pool();
    let mut arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let program = arguments.next().unwrap_or_default();
    let ended = match Path::new(&program).file_name().and_then(|name| name.to_str()) {
        Some(pulumi::LANGUAGE_PLUGIN) => serve(pulumi::language::serve(arguments.collect())),
        Some(pulumi::RESOURCE_PLUGIN) => serve(pulumi::provider::serve(arguments.collect())),
        Some(name) if name.starts_with(pulumi::POST_RENDERER_PREFIX) => {
            pulumi::relay(Path::new(&program)).map(|()| Status::Done)
        }
        _ => match parse_arguments().command {
            Command::Preview(arguments) => preview::run(arguments),
            Command::Check(arguments) => check::run(&arguments),
            Command::Apply(arguments) => apply::run(&arguments),
            Command::Install(arguments) => install::run(&arguments),
            Command::New(arguments) => new::run(&arguments),
            Command::Build(arguments) => build::run(&arguments),
            Command::Test(arguments) => test::run(&arguments),
            Command::Inspect(arguments) => inspect::run(&arguments),
            Command::Schema => schema::run(),
            Command::Completions(arguments) => completions::run(&arguments),
        },
    };
    let status = ended.unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

/// Helm 3 and kustomize start an executable with no arguments and pipe objects to it, which means `apply`.
fn parse_arguments() -> Arguments {
    if std::env::args_os().len() == 1 && streams::is_stdin_redirected() {
        Arguments::parse_from(["inlay", "apply"])
    } else {
        Arguments::parse()
    }
}
