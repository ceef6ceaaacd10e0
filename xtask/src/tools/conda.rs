//! Programs that conda-forge has ready built.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::stamp::Stamp;
use super::{Prerequisite, Tool};
use crate::files;
use crate::process::find_program;
use crate::support::tools::bin;

const KUBERNETES: Environment =
    Environment { name: "kubernetes", packages: &["kubernetes-server==1.34.3", "kubernetes-client==1.34.3"] };

/// Each program and its pin.
pub static PROGRAMS: [Program; 12] = [
    Program::alone("helm", "helm", &["kubernetes-helm==3.19.0"]),
    Program::alone("helm4", "helm", &["kubernetes-helm==4.2.0"]),
    Program::alone("kustomize", "kustomize", &["kustomize==5.8.1"]),
    Program::alone("conftest", "conftest", &["conftest==0.68.0"]),
    Program::alone("crane", "crane", &["crane==0.21.6"]),
    Program::alone("oras", "oras", &["oras==1.2.3"]),
    Program::alone("cosign", "cosign", &["cosign==3.0.4"]),
    Program::alone("actionlint", "actionlint", &["actionlint==1.7.12"]),
    Program::alone("etcd", "etcd", &["etcd==3.4.16"]),
    Program::part_of(KUBERNETES, "kube-apiserver"),
    Program::part_of(KUBERNETES, "kube-controller-manager"),
    Program::part_of(KUBERNETES, "kubectl"),
];

/// A conda environment under `target/tools/conda`.
pub struct Environment {
    /// The name of its folder.
    pub name: &'static str,
    /// What it holds, each with an exact version.
    pub packages: &'static [&'static str],
}

/// A link in `target/tools/bin` to an executable of an environment.
pub struct Program {
    name: &'static str,
    executable: &'static str,
    environment: Environment,
}

/// The conda client on PATH, if there is one.
pub fn client() -> Option<PathBuf> {
    find_program(&["micromamba", "mamba", "conda"])
}

impl Environment {
    /// The path of an executable, if the environment is whole, up to date and has it.
    pub fn find(&self, executable: &str) -> Option<PathBuf> {
        let path = self.prefix().join("bin").join(executable);
        self.stamp().is_current(std::slice::from_ref(&path)).then_some(path)
    }

    /// Makes the environment afresh.
    pub fn create(&self) -> Result<()> {
        let client = client().context("no conda client (`micromamba`, `mamba` or `conda`) is on PATH")?;
        self.stamp().renew(|| {
            files::remove(&self.prefix())?;
            let output = Command::new(&client)
                .args(["create", "--yes", "--quiet", "--prefix"])
                .arg(self.prefix())
                .args(["--override-channels", "--channel", "conda-forge"])
                .args(self.packages)
                .output()?;
            ensure!(
                output.status.success(),
                "{} cannot get {}:\n{}{}",
                client.display(),
                self.pin(),
                String::from_utf8_lossy(&output.stdout),
                String::from_utf8_lossy(&output.stderr)
            );
            Ok(())
        })
    }

    fn pin(&self) -> String {
        self.packages.join(" ")
    }

    fn prefix(&self) -> PathBuf {
        super::folder().join("conda").join(self.name)
    }

    fn stamp(&self) -> Stamp {
        Stamp::new(&format!("conda-{}", self.name), self.pin())
    }
}

impl Program {
    const fn alone(name: &'static str, executable: &'static str, packages: &'static [&'static str]) -> Program {
        Program { name, executable, environment: Environment { name, packages } }
    }

    const fn part_of(environment: Environment, name: &'static str) -> Program {
        Program { name, executable: name, environment }
    }
}

impl Tool for Program {
    fn name(&self) -> &'static str {
        self.name
    }

    fn pin(&self) -> Result<String> {
        Ok(self.environment.pin())
    }

    fn prerequisite(&self) -> Prerequisite {
        Prerequisite::Conda
    }

    fn install(&self) -> Result<()> {
        if self.environment.find(self.executable).is_none() {
            self.environment.create()?;
        }
        let executable = self.environment.find(self.executable);
        let executable =
            executable.with_context(|| format!("no `{}` in {}", self.executable, self.environment.pin()))?;
        let link = bin().join(self.name);
        files::remove(&link)?;
        Ok(symlink(Path::new("..").join(executable.strip_prefix(super::folder())?), link)?)
    }
}
