//! `inlay apply`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Status, output};
use crate::call::Deployment;
use crate::diagnostic::Diagnostic;
use crate::manifest::{self, Input};
use crate::pipeline::{Pipeline, Reporter, StepSource};
use crate::yaml;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm template web ./chart | inlay apply -c inlay.yaml | kubectl apply -f -")]
pub(super) struct Arguments {
    /// The file that holds `transforms:`
    #[arg(short, long, value_name = "FILE", env = "INLAY_CONFIG", default_value = "inlay.yaml")]
    config: PathBuf,
    /// YAML or JSON files; standard input if there are none, or for `-`
    #[arg(value_name = "MANIFEST")]
    manifests: Vec<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    if !arguments.config.exists() {
        let missing = Diagnostic::new(format!("`{}` does not exist", arguments.config.display()));
        Err(missing.hint("write your steps there under `transforms:`, or name their file with `-c` or INLAY_CONFIG"))?;
    }
    let pipeline = Pipeline::load(&StepSource::read(&arguments.config)?, manifest::WAY_IN, Deployment::default())?;
    let inputs = read(&arguments.manifests)?;

    let gathered = Mutex::new((Reporter::new(pipeline.steps(), Path::new("")), Vec::new()));
    let patched = manifest::patch(&pipeline, &inputs, &|outcome, location| {
        let (reporter, lines) = &mut *gathered.lock().unwrap_or_else(PoisonError::into_inner);
        lines.push(((location.file.clone(), location.line), reporter.record(outcome, Some(&location))));
    });
    let (mut reporter, mut lines) = gathered.into_inner().unwrap_or_else(PoisonError::into_inner);
    let pieces = match patched {
        Ok(pieces) => pieces,
        Err(manifest::Error::Input(diagnostic)) => return output::fail(&mut reporter, diagnostic, Status::BadInput),
        Err(failure) => return output::fail(&mut reporter, failure, Status::Blocked),
    };
    reporter.finish(None)?;
    lines.sort_by(|(one, _), (other, _)| one.cmp(other));
    let status = output::conclude(&reporter, &lines.into_iter().flat_map(|(_, lines)| lines).collect::<Vec<_>>());
    if status == Status::Done {
        output::data(&pieces)?;
    }
    Ok(status)
}

fn read(files: &[PathBuf]) -> Result<Vec<Input>, Diagnostic> {
    let read = |file: &Path| {
        if file == "-" {
            return Ok(Input { name: "<stdin>".to_owned(), text: yaml::decode("<stdin>", std::io::stdin().lock())? });
        }
        Ok(Input { name: file.display().to_string(), text: yaml::read_text(file)? })
    };
    match files {
        [] if std::io::stdin().is_terminal() => {
            Err(Diagnostic::new("no manifests were given").hint("name files, or pipe manifests to standard input"))
        }
        [] => Ok(vec![read(Path::new("-"))?]),
        _ => files.iter().map(|file| read(file)).collect(),
    }
}
