//! Pulumi's own SDKs for Python and Node.js, as the programs in `examples/languages` pin them.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::scripting::{npm_install, pip_install};
use super::{Prerequisite, Tool, folder};
use crate::files;
use crate::support::tools::{node_sdks, python_sdks, root};

/// What the Python SDKs are called on the command line.
pub const PYTHON: &str = "python-sdks";
/// What the Node.js SDKs are called on the command line.
pub const NODE: &str = "node-sdks";
/// The program whose lock file pins the Node.js SDKs.
pub const TYPESCRIPT_EXAMPLE: &str = "examples/languages/typescript";

const REQUIREMENTS: &str = "examples/languages/python/requirements.txt";

/// A virtual environment.
pub(super) struct Python;

impl Tool for Python {
    fn name(&self) -> &'static str {
        PYTHON
    }

    /// A virtual environment cannot be moved, so its place counts.
    fn pin(&self) -> Result<String> {
        Ok(format!("{} in {}", files::digest(&root(), &[REQUIREMENTS])?, folder().canonicalize()?.display()))
    }

    fn outputs(&self) -> Vec<PathBuf> {
        vec![python_sdks().join("bin/python")]
    }

    fn prerequisite(&self) -> Prerequisite {
        Prerequisite::Python
    }

    fn install(&self) -> Result<()> {
        let requirements = format!("--requirement={}", root().join(REQUIREMENTS).display());
        pip_install(&python_sdks(), &["--no-compile", &requirements])
    }
}

/// What the TypeScript program's lock file names.
pub(super) struct Node;

impl Tool for Node {
    fn name(&self) -> &'static str {
        NODE
    }

    fn pin(&self) -> Result<String> {
        files::digest(&root().join(TYPESCRIPT_EXAMPLE), &["package-lock.json"])
    }

    fn outputs(&self) -> Vec<PathBuf> {
        vec![node_sdks().join(".package-lock.json")]
    }

    fn prerequisite(&self) -> Prerequisite {
        Prerequisite::Node
    }

    fn install(&self) -> Result<()> {
        npm_install(node_sdks().parent().context("`node_modules` is in a folder")?, &root().join(TYPESCRIPT_EXAMPLE))
    }
}
