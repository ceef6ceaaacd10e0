//! The post-renderer that the program, or a step, had set before inlay took its place.

use std::process::Command;

use anyhow::{Context, bail};

use crate::kubernetes::chart::SecretTexts;
use crate::kubernetes::filter::{self, FilterError};
use crate::model::value::Value;

/// A program and its arguments.
pub(super) struct OwnRenderer {
    command: String,
    arguments: Vec<String>,
}

impl OwnRenderer {
    /// Reads a path, or `{command, args}`.
    pub(super) fn read(written: &Value) -> anyhow::Result<Self> {
        let command = written.get("command").unwrap_or(written).as_text().context("its command is not text")?;
        let arguments = written.get("args").into_iter().flat_map(Value::members);
        let arguments = arguments.map(|argument| Some(argument.spelling()?.into_owned())).collect::<Option<_>>();
        Ok(Self { command: command.to_owned(), arguments: arguments.context("an argument is not text")? })
    }

    /// What it prints for `manifests`.
    pub(super) fn run(&self, manifests: &str, secrets: &SecretTexts) -> anyhow::Result<String> {
        let mut command = Command::new(&self.command);
        command.args(&self.arguments);
        let output = match filter::run(command, manifests, secrets) {
            Ok(output) => output,
            Err(FilterError::Start(error)) => bail!("cannot start its own post-renderer: {error}"),
            Err(failure) => bail!("its own post-renderer failed: {failure}"),
        };
        let rendered = String::from_utf8(output).ok().context("its own post-renderer did not print UTF-8")?;
        if rendered.trim().is_empty() && !manifests.trim().is_empty() {
            bail!("its own post-renderer printed nothing");
        }
        Ok(rendered)
    }
}
