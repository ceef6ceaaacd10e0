//! Running a filter, such as Helm or a post-renderer, so that it does not outlive inlay.

use std::io::{self, Write};
use std::process::{Command, ExitStatus, Stdio};

use crate::base::terminal::printable;
use crate::kubernetes::chart::SecretTexts;
use crate::sys::process::tie_to_thread;

/// Why a filter gave no result.
#[derive(Debug, thiserror::Error)]
pub enum FilterError {
    /// It did not run.
    #[error(transparent)]
    Start(#[from] io::Error),
    /// It ended so, and said this, which is on one line and fit to show.
    #[error("{}", if .1.is_empty() { .0.to_string() } else { .1.clone() })]
    Failed(ExitStatus, String),
}

/// What `command` prints for `input`. Its complaint is withheld if it holds one of `secrets`.
pub fn run(mut command: Command, input: &str, secrets: &SecretTexts) -> Result<Vec<u8>, FilterError> {
    tie_to_thread(&mut command);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // If it stops reading, its own error says why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let words: Vec<_> = said.split_whitespace().collect();
    let line = words.join(" ");
    let tells_secret = [&*said, &line].iter().chain(&words).any(|text| secrets.found_in(text));
    let complaint = if tells_secret { "its message holds a secret, and is withheld".into() } else { printable(&line) };
    Err(FilterError::Failed(output.status, complaint.into_owned()))
}
