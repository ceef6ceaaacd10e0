//! The post-renderer that the program, or a step, had set before inlay took its place.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, bail};

use crate::chart::SecretTexts;
use crate::terminal::printable;
use crate::value::Value;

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
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot start its own post-renderer")?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // If it stops reading, its own error says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(manifests.as_bytes())));
            child.wait_with_output()
        })?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            if secrets.found_in(&complaint) || complaint.split_whitespace().any(|word| secrets.found_in(word)) {
                bail!("its own post-renderer failed ({}); the message holds a secret, and is withheld", output.status);
            }
            bail!("its own post-renderer failed ({}): {}", output.status, printable(complaint.trim()));
        }
        let rendered = String::from_utf8(output.stdout).ok().context("its own post-renderer did not print UTF-8")?;
        if rendered.trim().is_empty() && !manifests.trim().is_empty() {
            bail!("its own post-renderer printed nothing");
        }
        Ok(rendered)
    }
}
