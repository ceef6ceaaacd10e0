//! Where the repository and the programs from `cargo xtask tools` are.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

/// The version that the Kubernetes provider reports: that of the SDK which its pinned commit requires.
pub const KUBERNETES_PROVIDER_VERSION: &str = "4.24.0";

/// The root of the repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the package is a folder of the repository").to_path_buf()
}

/// The folder that `cargo xtask tools` fills.
pub fn bin() -> PathBuf {
    root().join("target/tools/bin")
}

/// The virtual environment that holds Pulumi's Python SDKs.
pub fn python_sdks() -> PathBuf {
    root().join("target/tools/python-sdks")
}

/// The `node_modules` that holds Pulumi's Node.js SDKs.
pub fn node_sdks() -> PathBuf {
    root().join("target/tools/node-sdks/node_modules")
}

/// The path of a pinned program. A missing one is an error, so that no test passes without it.
pub fn tool(name: &str) -> Result<PathBuf> {
    let path = bin().join(name);
    ensure!(path.is_file(), "`{name}` is not in {}; run `cargo xtask tools`", bin().display());
    Ok(path)
}
