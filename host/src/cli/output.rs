//! Data goes to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{BufWriter, ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use anyhow::Context;

use crate::base::diagnostic::Diagnostic;
use crate::base::terminal::tell;
use crate::report::{Event, Failure, Line, Reporter, Severity, Summary, Verdict};
use crate::sys::streams::open_stdout;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

pub(super) fn error(text: impl Display) {
    tell(&format!("{ERROR}error{ERROR:#}: {text}"));
}

pub(super) fn line(line: &Line) {
    tell(&labelled(line));
}

pub(super) fn labelled(Line { severity, text }: &Line) -> String {
    match severity {
        Severity::Info => text.clone(),
        Severity::Warning => format!("{WARNING}warning{WARNING:#}: {text}"),
        Severity::Error => format!("{ERROR}error{ERROR:#}: {text}"),
    }
}

/// Ends a command whose run could not start. The report, if one is asked for, says why.
pub(super) fn refuse(reporter: Reporter, diagnostic: Diagnostic) -> Verdict {
    error(&diagnostic);
    let summary = reporter.finish(Some(&Failure::Input(diagnostic)));
    for unwritten in summary.events.iter().filter(|event| matches!(event, Event::Failed(_))) {
        line(&Line::of(unwritten));
    }
    summary.verdict
}

/// Ends a run with all that it has to say.
pub(super) fn conclude(summary: &Summary) -> Verdict {
    for event in &summary.events {
        line(&Line::of(event));
    }
    summary.verdict
}

/// Writes `text` to standard output, with its colours only if they are wanted there.
pub(super) fn styled(text: &str) -> anyhow::Result<()> {
    match anstream::AutoStream::choice(&std::io::stdout()) {
        anstream::ColorChoice::Never => data(&[anstream::adapter::strip_str(text).to_string()]),
        _ => data(&[text]),
    }
}

/// Writes `pieces` to standard output. A reader such as `head` may stop early.
pub(super) fn data(pieces: &[impl AsRef<str>]) -> anyhow::Result<()> {
    let mut stdout = BufWriter::with_capacity(64 << 10, open_stdout().context("cannot open standard output")?);
    let written = pieces.iter().try_for_each(|piece| stdout.write_all(piece.as_ref().as_bytes()));
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}
