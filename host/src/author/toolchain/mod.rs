//! How each language's toolchain turns a folder into a component.

mod command;
mod environment;
mod go;
mod python;
mod rust;
mod typescript;

use std::path::Path;

pub use self::environment::BuildEnvironment;
use super::language::Language;

/// Builds the pack in `folder` into the file `component`. Both paths are absolute.
pub(super) fn compile(
    language: Language,
    folder: &Path,
    component: &Path,
    environment: &BuildEnvironment,
) -> anyhow::Result<()> {
    match language {
        Language::Rust => rust::compile(folder, component, environment),
        Language::Python => python::compile(folder, component),
        Language::TypeScript => typescript::compile(folder, component),
        Language::Go => go::compile(folder, component),
    }
}
