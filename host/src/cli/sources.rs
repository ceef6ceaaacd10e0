//! What `apply`, `check`, `images` and `lock` share: the file of steps, and the inputs.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::stream::Input;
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
    /// The folder that is named in place of files, if one is.
    pub(super) fn folder(&self) -> Option<&Path> {
        let [only] = &self.files[..] else { return None };
        only.is_dir().then(|| only.strip_prefix(".").unwrap_or(only))
    }

    /// Whether manifests, an export or standard input are named.
    pub(super) fn names_inputs(&self) -> bool {
        !self.files.is_empty() && self.folder().is_none()
    }

    pub(super) fn folder_of_steps(&self) -> &Path {
        if self.config.is_dir() { &self.config } else { self.config.parent().unwrap_or(&self.config) }
    }

    pub(super) fn config(&self) -> Result<&Path, Diagnostic> {
        let hint = "write your steps there under `transforms:`, or name their file with `-c` or INLAY_CONFIG";
        let missing = || Diagnostic::new(format!("`{}` does not exist", self.config.display())).hint(hint);
        self.config.exists().then_some(self.config.as_path()).ok_or_else(missing)
    }

    pub(super) fn inputs(&self) -> Result<Vec<Input>, Diagnostic> {
        match self.files.as_slice() {
            [] if std::io::stdin().is_terminal() => {
                Err(Diagnostic::new("no manifests were given").hint("name files, or pipe manifests to standard input"))
            }
            [] => Ok(vec![read(Path::new("-"))?]),
            files => files.iter().map(|file| read(file)).collect(),
        }
    }
}

fn read(file: &Path) -> Result<Input, Diagnostic> {
    if file == "-" {
        return Ok(Input { name: Input::PIPE.to_owned(), text: yaml::decode(Input::PIPE, std::io::stdin().lock())? });
    }
    Ok(Input { name: file.display().to_string(), text: yaml::read_text(file)? })
}
