//! `cargo install`, from copies of the sources that are gone by the time the executable runs.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::dist::VERSION;
use crate::files;
use crate::host::PACKAGE;
use crate::process::{CommandExt, cargo, cargo_home, remove_variables};
use crate::support::tools::root;

/// Installs under `prefix` from a new repository, whose one commit holds the working tree.
pub fn git(prefix: &Path) -> Result<PathBuf> {
    let repository = TempDir::with_prefix("inlay-git-")?;
    let git = |args: &[&str]| {
        let mut git = Command::new("git");
        remove_variables(&mut git, &["GIT_"]);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git.env("GIT_DIR", repository.path()).env("GIT_WORK_TREE", root()).current_dir(root());
        git.args(["-c", "user.name=inlay", "-c", "user.email=inlay@example.com"]).args(args).run()
    };
    git(&["init", "--quiet", "--initial-branch=main"])?;
    git(&["add", "--all"])?;
    git(&["commit", "--quiet", "--message=The working tree"])?;

    let url = format!("file://{}", repository.path().display());
    let installed = install(prefix, &["--git", &url, PACKAGE]);
    forget(repository.path())?;
    installed
}

/// Removes cargo's copies of a repository, which it names after the last part of the URL.
fn forget(repository: &Path) -> Result<()> {
    let start = format!("{}-", repository.file_name().unwrap_or_default().display());
    let is_copy = |path: &&PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&start));
    for cache in ["git/db", "git/checkouts"] {
        files::list(&cargo_home()?.join(cache))?.iter().filter(is_copy).try_for_each(|copy| files::remove(copy))?;
    }
    Ok(())
}

/// Installs under `prefix` from the unpacked `.crate` file.
pub fn package(prefix: &Path) -> Result<PathBuf> {
    let (scratch, name) = (tempfile::tempdir()?, format!("{PACKAGE}-{VERSION}"));
    let mut package = cargo("package");
    package.args(["--package", PACKAGE, "--locked", "--allow-dirty", "--no-verify", "--no-metadata"]);
    package.arg("--target-dir").arg(scratch.path()).run()?;
    let mut tar = Command::new("tar");
    tar.args(["--extract", &format!("--file=package/{name}.crate")]).current_dir(&scratch).run()?;

    let sources = scratch.path().join(name);
    for file in ["LICENSE", "README.md"] {
        ensure!(fs::read(sources.join(file)).ok() == Some(fs::read(root().join(file))?), "the package lacks {file}");
    }
    install(prefix, &["--path".as_ref(), sources.as_os_str()])
}

/// Runs `cargo install` with the checkout's release builds of the dependencies, and returns the executable.
fn install(prefix: &Path, source: &[impl AsRef<OsStr>]) -> Result<PathBuf> {
    let target = root().join("target");
    // Cargo tells copies of a workspace apart only by their files' times, which in a package are fixed and in its
    // own Git checkouts are never looked at. It would install an earlier run's build.
    cargo("clean").args(["--quiet", "--release", "--package", PACKAGE, "--target-dir"]).arg(&target).run()?;

    let mut install = cargo("install");
    install.arg("--locked").args(source).arg("--root").arg(prefix).arg("--target-dir").arg(&target);
    // Under another profile this build cannot pass for the checkout's own, even after an interruption. It is quicker too.
    install.arg(format!("--config=profile.release.package.{PACKAGE}.opt-level=0"));
    // A package lacks the workspace's profile, and would build each dependency again.
    install.arg(r#"--config=profile.release.package."*".codegen-units=1"#);
    // Any build for WebAssembly fails, as it would for a user without that target.
    install.env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", "--there-is-no-webassembly-target");
    let installed = install.run();
    // A script could take this for the checkout's release build.
    files::remove(&target.join("release/inlay"))?;
    installed.map(|()| prefix.join("bin/inlay"))
}
