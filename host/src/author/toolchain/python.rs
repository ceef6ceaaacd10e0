//! Building a pack with componentize-py.

use std::path::Path;

use anyhow::Result;

use super::command::{run, tool};
use crate::author::templates::VENDOR;
use crate::base::diagnostic::Diagnostic;

const GET_COMPONENTIZE_PY: &str = "run `pip install componentize-py==0.25.1`, or the same with `pipx`";
const REQUIREMENTS: &str = "requirements.txt";
/// The version of the interpreter that componentize-py puts into a pack.
const PYTHON_VERSION: &str = "3.14";

pub(super) fn compile(folder: &Path, component: &Path) -> Result<()> {
    let mut command = tool("componentize-py", folder, GET_COMPONENTIZE_PY)?;
    command.args(["--quiet", "-d", &format!("{VENDOR}/wit"), "-w", "pack", "componentize", "--stub-wasi"]);
    command.args(["-p", ".", "-p", VENDOR]);
    let libraries = tempfile::tempdir()?;
    if folder.join(REQUIREMENTS).is_file() {
        install_requirements(folder, libraries.path())?;
        command.arg("-p").arg(libraries.path());
    }
    run(command.args(["inlay_sdk._component", "-o"]).arg(component).env("RUST_BACKTRACE", "0"))
}

fn install_requirements(folder: &Path, libraries: &Path) -> Result<()> {
    let mut pip = tool("python3", folder, "install Python 3, with pip")?;
    pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile", "-r", REQUIREMENTS]);
    pip.args(["--only-binary=:all:", "--platform=any", "--python-version", PYTHON_VERSION, "--target"]).arg(libraries);
    run(&mut pip).map_err(|_| {
        let hint = "a pack can hold only libraries that are all Python, whose wheels end in `none-any.whl`: native code \
                    cannot run in its sandbox. Keep tools such as mypy in another file";
        Diagnostic::new(format!("cannot install `{REQUIREMENTS}` into the pack")).hint(hint).into()
    })
}
