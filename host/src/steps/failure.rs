//! A step that could not be carried out.

use std::fmt;

use crate::base::terminal::printable;
use crate::pack::Failure;

/// How many lines of the pack's log a failure shows.
const LOG_LINES: usize = 10;

/// A step that could not be carried out. None of its edits apply, and the run must stop.
#[derive(Debug, thiserror::Error)]
pub struct StepFailure {
    /// The step's name.
    pub step: String,
    /// What went wrong.
    pub cause: Cause,
    pub(super) pack: Option<String>,
    pub(super) resource: String,
    pub(super) logs: Vec<String>,
}

/// Why a step failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The pack's call ended badly.
    Pack(Failure),
    /// One of its expressions has no value, or its `each` cannot be carried out.
    Expression {
        /// Which, and why.
        problem: String,
        /// What to do about it.
        hint: Option<String>,
    },
    /// The pack asked for something that this way in cannot do.
    Unsupported {
        /// What it asked for.
        effect: &'static str,
        /// What to do instead.
        alternative: &'static str,
    },
}

impl StepFailure {
    /// Which step failed on which resource, in one line.
    pub fn headline(&self) -> String {
        let Self { step, pack, resource, .. } = self;
        let pack = pack.as_ref().map(|pack| format!(" (pack `{pack}`)")).unwrap_or_default();
        printable(&format!("step `{step}`{pack} failed on {resource}")).into_owned()
    }

    /// Whether this call only stopped because of another's failure, which is the one to report.
    pub fn is_cancelled(&self) -> bool {
        self.cause == Cause::Pack(Failure::Cancelled)
    }
}

impl fmt::Display for StepFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cause, hint) = match &self.cause {
            Cause::Pack(failure) => (failure.to_string(), failure.hint()),
            Cause::Expression { problem, hint } => (problem.clone(), hint.clone()),
            Cause::Unsupported { effect, alternative } => {
                (format!("it {effect}, which cannot be done here"), Some((*alternative).to_owned()))
            }
        };
        write!(formatter, "{}:", self.headline())?;
        // A traceback has several lines. Each is indented, so none can pass for one of ours.
        for (number, line) in cause.lines().enumerate() {
            write!(formatter, "{}{}", if number == 0 { " " } else { "\n    " }, printable(line))?;
        }
        for line in &self.logs[self.logs.len().saturating_sub(LOG_LINES)..] {
            write!(formatter, "\n  = log: {}", printable(line))?;
        }
        if let Some(hint) = hint {
            write!(formatter, "\n  = hint: {hint}")?;
        }
        Ok(())
    }
}
