//! What a pack or a file of steps holds, for people and for programs.

mod pack;
mod steps;

use serde_json::Value as Json;

use self::steps::Outline;
use super::Subject;
use crate::base::diagnostic::Diagnostic;
use crate::base::terminal::printable;

/// The description of `subject`, with its digest as `sha256`.
pub fn to_json(subject: &Subject) -> Result<Json, Diagnostic> {
    Ok(match subject {
        Subject::Pack { pack, .. } => pack::to_json(pack),
        Subject::Steps(file) => Outline::of(file)?.to_json(),
    })
}

/// The same as text, in which nothing that its author wrote can act on a terminal.
pub fn to_text(subject: &Subject) -> Result<String, Diagnostic> {
    let lines = match subject {
        Subject::Pack { pack, .. } => pack::lines(pack),
        Subject::Steps(file) => Outline::of(file)?.lines(),
    };
    Ok(lines.iter().map(|line| format!("{}\n", printable(line.trim_end()))).collect())
}
