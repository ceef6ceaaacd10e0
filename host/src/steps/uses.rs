//! What a step's `uses` names, and whether that is what was pinned.

use std::path::{Path, PathBuf};

use super::Level;
use super::source::Origin;
use super::spec::StepSpec;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::Value;
use crate::pack::{self, PackFile};

/// The step that has no pack.
pub(super) const CHART_OUTPUTS: &str = "chart-outputs";

pub(super) fn check_chart_outputs(
    spec: &StepSpec,
    settings: &Value,
    level: Option<Level>,
    origin: &Origin,
) -> Result<(), Diagnostic> {
    let refuse = |key, cause| Err(origin.join(key).blame(Diagnostic::new(format!("`{CHART_OUTPUTS}` {cause}"))));
    match level {
        _ if settings.members().next().is_some() => refuse("with", "takes no settings"),
        _ if spec.sha256.is_some() => refuse("sha256", "is part of inlay, and has no digest"),
        Some(Level::Mandatory | Level::Advisory) => {
            refuse("level", "finds nothing, so it is `remediate` or `disabled`")
        }
        _ => Ok(()),
    }
}

pub(super) const RELATIVE: &str = "a path is relative to the file that names it";

pub(super) fn beside(folder: &Path, location: &str) -> PathBuf {
    folder.join(location.trim_start_matches("./"))
}

/// The pack that `uses` names, and whether it is built in.
pub(super) fn find(folder: &Path, location: &str) -> Result<(PackFile, bool), Diagnostic> {
    if location.ends_with(".wasm") {
        return Ok((PackFile::read(&beside(folder, location)).map_err(|error| error.hint(RELATIVE))?, false));
    }
    let unknown =
        Diagnostic::new(format!("`{location}` is not a built-in pack, a `.wasm` pack or a `.yaml` file of steps"));
    Ok((
        pack::built_in(location)
            .ok_or_else(|| unknown.suggest(location, pack::built_in_names().chain([CHART_OUTPUTS])))?,
        true,
    ))
}

pub(super) fn check_digest(spec: &StepSpec, digest: &str, origin: &Origin) -> Result<(), Diagnostic> {
    spec.sha256.as_ref().filter(|pinned| !pinned.eq_ignore_ascii_case(digest)).map_or(Ok(()), |pinned| {
        let cause = format!("`{}` has the digest {digest}, not {pinned}", spec.uses);
        Err(origin.join("sha256").blame(Diagnostic::new(cause).hint("it is not the file that was pinned")))
    })
}
