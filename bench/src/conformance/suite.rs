//! Pulumi's language conformance suite, which has the providers and the config for pulumi-yaml's conformance programs.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use crate::support::stack::Stack;
use crate::support::tools::root;

/// The program in `xtask/go/pulumi/suite`, built, and the tests that it describes.
pub struct Suite {
    folder: TempDir,
    tests: HashMap<String, Test>,
}

/// One of the suite's tests.
#[derive(Deserialize)]
pub struct Test {
    pub providers: Vec<Provider>,
    /// The config of each run.
    pub runs: Vec<Vec<Setting>>,
}

#[derive(Deserialize)]
pub struct Provider {
    name: String,
    version: String,
}

/// One value of a stack's config.
#[derive(Clone, Deserialize, PartialEq)]
pub struct Setting {
    pub key: String,
    pub text: String,
    pub secret: bool,
}

impl Suite {
    /// Builds it in the module that pins the Pulumi CLI, whose build has left most of it in Go's cache.
    pub fn build() -> Result<Self> {
        let folder = TempDir::with_prefix("inlay-suite-")?;
        let executable = folder.path().join("suite");
        let mut build = Command::new("go");
        build.current_dir(root().join("xtask/go/pulumi")).env("CGO_ENABLED", "0").env("GOWORK", "off");
        build.args(["build", "-ldflags=-s -w", "-o"]).arg(&executable).arg("./suite");
        ensure!(build.status().context("cannot start `go`")?.success(), "cannot build xtask/go/pulumi/suite");

        let described = Command::new(executable).arg("describe").stderr(Stdio::inherit()).output()?;
        let tests = serde_json::from_slice(&described.stdout).context("the suite did not describe its tests")?;
        Ok(Self { folder, tests })
    }

    pub fn test(&self, name: &str) -> Option<&Test> {
        self.tests.get(name)
    }

    /// Installs the providers of the test called `name` as plugins of `stack`.
    pub fn install_providers(&self, name: &str, stack: &Stack) -> Result<()> {
        let executable = self.folder.path().join("suite");
        for (index, provider) in self.test(name).iter().flat_map(|test| &test.providers).enumerate() {
            let folder = stack.pulumi_home().join(format!("plugins/resource-{}-v{}", provider.name, provider.version));
            fs::create_dir_all(&folder)?;
            let script = folder.join(format!("pulumi-resource-{}", provider.name));
            fs::write(&script, format!("#!/bin/sh\nexec '{}' serve {name} {index}\n", executable.display()))?;
            fs::set_permissions(script, fs::Permissions::from_mode(0o755))?;
        }
        Ok(())
    }
}
