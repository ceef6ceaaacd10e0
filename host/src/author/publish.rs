//! What `inlay push` publishes.

use std::path::Path;

use super::StepFile;
use super::step_file::Role;
use crate::base::diagnostic::Diagnostic;
use crate::pack::{Limits, Pack, PackFile};
use crate::registry::{Artifact, Bundle};
use crate::steps::Survey;

/// The pack at `path`, or the file of steps there with all that it uses. It is an error if that does not load.
pub fn artifact_of(path: &Path) -> Result<Artifact, Diagnostic> {
    if path.is_dir() {
        let hint = "name the `.wasm` pack that `inlay build` has written, or a `.yaml` file of steps";
        return Err(Diagnostic::new(format!("`{}` is a folder", path.display())).hint(hint));
    }
    if !StepFile::is_named_by(path) {
        let file = PackFile::read(path)?;
        Pack::load(&path.to_string_lossy(), &file, Limits::default())?;
        return Ok(Artifact::Pack(file.bytes().to_vec()));
    }
    let steps = StepFile::read(path)?;
    if !matches!(steps.role, Role::Shared) {
        let hint = "move its steps to a file of their own, which it can then use by an `oci://` reference";
        return Err(
            Diagnostic::new(format!("`{}` is Pulumi's file, and no step can use it", path.display())).hint(hint)
        );
    }
    // Its references are for the lock of whoever uses it.
    let mut leave = |_: &_| Ok(None);
    let mut survey = Survey::new(&mut leave);
    survey.add(path)?;
    if let Some(open_name) = survey.open_name {
        return Err(open_name);
    }
    steps.load_for_any()?;
    Ok(Artifact::Steps(Bundle::of(path, &survey.files)?))
}
