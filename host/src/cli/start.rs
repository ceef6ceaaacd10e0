//! From the name under which the binary was started to what it does.

use std::path::Path;
use std::process::ExitCode;

use clap::CommandFactory;

use super::arguments::{self, Arguments, Command};
use super::environment::Environment;
use super::threads::{self, serve};
use super::{
    apply, build, cache, check, completions, images, inspect, install, lock, log, new, output, preview, push, schema,
    test,
};
use crate::front::pulumi;
use crate::report::Verdict;
use crate::sys::signals;

/// Does what the name under which the binary was started, and its arguments, ask for.
pub fn main() -> ExitCode {
    signals::survive_file_size_limit();
    let environment = Environment::read();
    if environment.wants_log {
        log::start();
    }
    if let Some(folder) = &environment.cache_folder {
        crate::cache::keep_in(folder.clone());
    }
    threads::start_pool();
    let verdict = run(environment).unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        Verdict::BadInput
    });
    ExitCode::from(verdict as u8)
}

fn run(environment: Environment) -> anyhow::Result<Verdict> {
    let mut arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let program = arguments.next().unwrap_or_default();
    let name = Path::new(&program).file_name().and_then(|name| name.to_str()).unwrap_or_default();
    if name.starts_with(pulumi::POST_RENDERER_PREFIX) {
        pulumi::relay(Path::new(&program))?;
        return Ok(Verdict::Passed);
    }
    match name {
        pulumi::LANGUAGE_PLUGIN => {
            serve(pulumi::language::serve(arguments.collect(), environment.settings, environment.plugins))
        }
        pulumi::RESOURCE_PLUGIN => {
            serve(pulumi::provider::serve(arguments.collect(), environment.settings, environment.plugins))
        }
        _ => match arguments::parse() {
            Ok(arguments) => run_command(arguments.command, &environment),
            Err(mistake) if mistake.use_stderr() => {
                // A command that is written wrongly has judged nothing.
                environment.settings.remove_earlier_report();
                mistake.exit()
            }
            Err(help) => {
                output::styled(&help.render().ansi().to_string())?;
                Ok(Verdict::Passed)
            }
        },
    }
}

fn run_command(command: Command, environment: &Environment) -> anyhow::Result<Verdict> {
    match command {
        Command::Preview(arguments) => preview::run(&arguments, environment),
        Command::Check(arguments) => check::run(&arguments, environment),
        Command::Apply(arguments) => apply::run(&arguments, environment),
        Command::Images(arguments) => images::run(&arguments, environment),
        Command::Push(arguments) => push::run(&arguments),
        Command::Lock(arguments) => lock::run(&arguments, environment),
        Command::Cache(arguments) => cache::run(&arguments, environment),
        Command::Install(arguments) => install::run(&arguments, environment),
        Command::New(arguments) => new::run(&arguments),
        Command::Build(arguments) => build::run(&arguments, &environment.build),
        Command::Test(arguments) => test::run(&arguments, &environment.build),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Schema => schema::run(),
        Command::Completions(arguments) => completions::run(&arguments, Arguments::command()),
    }
}
