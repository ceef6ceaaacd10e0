//! Programs built from Go modules, whose `go.mod` files hold the pins.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::{Prerequisite, Tool};
use crate::process::CommandExt;
use crate::support::tools::{KUBERNETES_PROVIDER_VERSION, bin, root};
use crate::{files, progress};

const SDK_MODULE: &str = "github.com/pulumi/pulumi/sdk/v3";
/// The script with which the Python host starts a program. It must lie beside the host.
const PYTHON_SCRIPT: &str = "pulumi-language-python-exec";
const PROVIDER_MODULE: &str = "github.com/pulumi/pulumi-kubernetes/provider/v4";

/// The modules that hold Go code of ours, and not only a pin.
pub const MODULES_WITH_CODE: [&str; 7] = [
    "xtask/go/pulumi",
    "xtask/go/kubernetes-provider",
    "examples/languages/go",
    "guest-sdk/go",
    "examples/packs/teaching/go",
    "examples/rules/bucket-region",
    "tests/foreign/go",
];

/// Each program and how it is built.
pub static PROGRAMS: [Program; 7] = [
    Program {
        name: "pulumi-language-yaml",
        module: "xtask/go/yaml-host",
        package: "github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml",
        sources: &[],
        cold_minutes: 2,
        product: Product::Executable {
            version_variable: "github.com/pulumi/pulumi-yaml/pkg/version.Version",
            version_of: "github.com/pulumi/pulumi-yaml",
        },
    },
    // Later hosts for these two languages are not published as Go modules.
    Program {
        name: "pulumi-language-nodejs",
        module: "xtask/go/language-hosts",
        package: "github.com/pulumi/pulumi/sdk/v3/nodejs/cmd/pulumi-language-nodejs",
        sources: &[],
        cold_minutes: 1,
        product: Product::Unversioned,
    },
    Program {
        name: "pulumi-language-python",
        module: "xtask/go/language-hosts",
        package: "github.com/pulumi/pulumi/sdk/v3/python/cmd/pulumi-language-python",
        sources: &[],
        cold_minutes: 1,
        product: Product::PythonHost,
    },
    Program {
        name: "pulumi",
        module: "xtask/go/pulumi",
        package: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
        sources: &[],
        cold_minutes: 8,
        product: Product::Executable {
            version_variable: "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version",
            version_of: "github.com/pulumi/pulumi/pkg/v3",
        },
    },
    Program {
        name: "pulumi-descriptors",
        module: "xtask/go/pulumi",
        package: "./descriptors",
        sources: &["descriptors"],
        cold_minutes: 1,
        product: Product::Output("pulumi-descriptors.pb"),
    },
    Program {
        name: "pulumi-resource-kubernetes",
        module: "xtask/go/kubernetes-provider",
        package: ".",
        sources: &["main.go"],
        cold_minutes: 12,
        product: Product::KubernetesProvider,
    },
    // After the provider, whose build leaves nearly all that this needs in Go's cache.
    Program {
        name: "go-example",
        module: "examples/languages/go",
        package: ".",
        sources: &["main.go"],
        cold_minutes: 1,
        product: Product::Unversioned,
    },
];

/// A Go `main` package.
pub struct Program {
    name: &'static str,
    /// The folder of its module, in the repository.
    pub module: &'static str,
    package: &'static str,
    /// Our own code in it, relative to the module.
    sources: &'static [&'static str],
    /// Roughly how long it takes on two cores, with nothing in Go's cache.
    cold_minutes: u32,
    product: Product,
}

#[derive(Debug)]
enum Product {
    /// The program, with the pinned version of a module linked into a variable.
    Executable { version_variable: &'static str, version_of: &'static str },
    /// The program as it is.
    Unversioned,
    /// The program, and beside it the schema that it serves.
    KubernetesProvider,
    /// The program, and beside it [`PYTHON_SCRIPT`].
    PythonHost,
    /// What the program prints, in this file of `target/tools`.
    Output(&'static str),
}

/// The folder of a module.
pub fn folder(module: &str) -> PathBuf {
    root().join(module)
}

/// The `go` command in a module. Builds and vet share these settings, and so Go's cache.
pub fn command(module: &str) -> Command {
    let mut command = Command::new("go");
    command.current_dir(folder(module)).env("CGO_ENABLED", "0").env("GOWORK", "off");
    command
}

impl Tool for Program {
    fn name(&self) -> &'static str {
        self.name
    }

    fn pin(&self) -> Result<String> {
        let inputs = [&["go.mod", "go.sum"], self.sources].concat();
        let digest = files::digest(&folder(self.module), &inputs)?;
        let recipe = match &self.product {
            Product::KubernetesProvider => KUBERNETES_PROVIDER_VERSION.to_owned(),
            product => format!("{product:?}"),
        };
        Ok(format!("{} {recipe} {digest}", self.package))
    }

    fn outputs(&self) -> Vec<PathBuf> {
        match self.product {
            Product::Executable { .. } | Product::Unversioned => vec![bin().join(self.name)],
            Product::KubernetesProvider => vec![bin().join(self.name), provider_schema()],
            Product::PythonHost => vec![bin().join(self.name), bin().join(PYTHON_SCRIPT)],
            Product::Output(file) => vec![super::folder().join(file)],
        }
    }

    fn prerequisite(&self) -> Prerequisite {
        Prerequisite::Go
    }

    fn install(&self) -> Result<()> {
        let minutes = self.cold_minutes;
        progress::step("Building", format!("with Go; the first time, about {minutes} min on two cores"));
        match self.product {
            Product::Executable { version_variable, version_of } => {
                self.build(&format!("-X {version_variable}={}", self.describe(version_of, "Version")?))
            }
            Product::Unversioned => self.build(""),
            Product::KubernetesProvider => {
                self.build(&format!("-X {PROVIDER_MODULE}/pkg/version.Version={KUBERNETES_PROVIDER_VERSION}"))?;
                copy_provider_schema(Path::new(&self.describe(PROVIDER_MODULE, "Dir")?))
            }
            Product::PythonHost => {
                self.build("")?;
                let script = Path::new(&self.describe(SDK_MODULE, "Dir")?).join("python/cmd").join(PYTHON_SCRIPT);
                files::write(&bin().join(PYTHON_SCRIPT), &fs::read(script)?)
            }
            Product::Output(file) => {
                let output = command(self.module).args(["run", self.package]).read_bytes()?;
                files::write(&super::folder().join(file), &output)
            }
        }
    }
}

impl Program {
    fn build(&self, linker_flags: &str) -> Result<()> {
        let partial = super::folder().join(format!("{}.partial", self.name));
        files::remove(&partial)?;
        command(self.module)
            .args(["build", "-buildvcs=false", "-ldflags"])
            .arg(format!("-s -w {linker_flags}"))
            .arg("-o")
            .arg(&partial)
            .arg(self.package)
            .run()?;
        Ok(fs::rename(partial, bin().join(self.name))?)
    }

    /// One field of what `go list` knows about a dependency.
    fn describe(&self, dependency: &str, field: &str) -> Result<String> {
        command(self.module).args(["list", "-m", "-f", &format!("{{{{.{field}}}}}"), dependency]).read()
    }
}

/// Where the provider's `main.go` looks for its schema.
fn provider_schema() -> PathBuf {
    bin().join("kubernetes-schema.json")
}

fn copy_provider_schema(module: &Path) -> Result<()> {
    let source = fs::read(module.join("cmd/pulumi-resource-kubernetes/schema.json"))?;
    let mut schema: Value = serde_json::from_slice(&source)?;
    schema["version"] = KUBERNETES_PROVIDER_VERSION.into();
    files::write(&provider_schema(), &serde_json::to_vec(&schema)?)
}
