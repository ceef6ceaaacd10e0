//! What `apply` and `check` share: their files, and outcomes that arrive from several threads.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Status, output};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::front::manifest::{self, Input};
use crate::steps::{Line, Outcome, Reporter};
use crate::yaml;

#[derive(clap::Args)]
pub(super) struct Sources {
    /// The file that holds `transforms:`
    #[arg(short, long, value_name = "FILE", env = "INLAY_CONFIG", default_value = "inlay.yaml")]
    config: PathBuf,
    /// YAML or JSON files; standard input if there are none, or for `-`
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Sources {
    pub(super) fn config(&self) -> Result<&Path, Diagnostic> {
        let hint = "write your steps there under `transforms:`, or name their file with `-c` or INLAY_CONFIG";
        let missing = || Diagnostic::new(format!("`{}` does not exist", self.config.display())).hint(hint);
        self.config.exists().then_some(self.config.as_path()).ok_or_else(missing)
    }

    pub(super) fn inputs(&self) -> Result<Vec<Input>, Diagnostic> {
        let read = |file: &Path| {
            if file == "-" {
                return Ok(Input {
                    name: "<stdin>".to_owned(),
                    text: yaml::decode("<stdin>", std::io::stdin().lock())?,
                });
            }
            Ok(Input { name: file.display().to_string(), text: yaml::read_text(file)? })
        };
        match self.files.as_slice() {
            [] if std::io::stdin().is_terminal() => {
                Err(Diagnostic::new("no manifests were given").hint("name files, or pipe manifests to standard input"))
            }
            [] => Ok(vec![read(Path::new("-"))?]),
            files => files.iter().map(|file| read(file)).collect(),
        }
    }
}

/// A reporter that several threads feed, and its lines by file and line number.
pub(super) struct Gathered(Mutex<(Reporter, Vec<PlacedLine>)>);

type PlacedLine = ((String, usize), Line);

impl Gathered {
    pub(super) fn new(reporter: Reporter) -> Self {
        Self(Mutex::new((reporter, Vec::new())))
    }

    pub(super) fn record(&self, outcome: &Outcome, location: &Location) {
        let (reporter, lines) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        reporter.warn(crate::steps::out_of_reach(&outcome.resource));
        let said = reporter.record(outcome, Some(location));
        lines.extend(said.into_iter().map(|line| ((location.file.clone(), location.line), line)));
    }

    pub(super) fn finish(self) -> (Reporter, Vec<Line>) {
        let (reporter, mut lines) = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        lines.sort_by(|(one, _), (other, _)| one.cmp(other));
        (reporter, lines.into_iter().map(|(_, line)| line).collect())
    }
}

impl manifest::Error {
    /// Ends the run with this error.
    pub(super) fn conclude(self, reporter: &mut Reporter) -> anyhow::Result<Status> {
        let status = if matches!(self, Self::Input(_)) { Status::BadInput } else { Status::Blocked };
        output::fail(reporter, self, status)
    }
}
