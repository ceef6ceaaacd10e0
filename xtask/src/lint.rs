//! Formatters, linters and type checkers, for Rust, Python, TypeScript and Go.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use walkdir::{DirEntry, WalkDir};

use crate::files::is_source;
use crate::process::{CommandExt, cargo};
use crate::support::tools::{node_sdks, python_sdks, root};
use crate::tools::target::MACOS;
use crate::tools::{self, Prerequisite, go, node, python};
use crate::{host, progress};

/// Fails on the first formatter or linter that objects. Changes no file.
pub fn check() -> Result<()> {
    Prerequisite::check(&[Prerequisite::Go, Prerequisite::CCompiler])?;

    progress::step("Linting", "Rust");
    cargo("fmt").args(["--all", "--check"]).run()?;
    cargo("clippy").args(["--workspace", "--all-targets", "--", "-D", "warnings"]).run()?;
    macos()?;

    tools::install(&[python::TOOLCHAIN.name, node::TOOLCHAIN.name, python::SDKS.name, node::SDKS.name])?;
    python()?;
    typescript()?;

    progress::step("Linting", "Go");
    for module in go::MODULES_WITH_CODE {
        let go_root = go::command(module).args(["env", "GOROOT"]).read()?;
        let unformatted =
            Command::new(Path::new(&go_root).join("bin/gofmt")).arg("-l").arg(go::folder(module)).read()?;
        ensure!(unformatted.is_empty(), "run `gofmt -w` on:\n{unformatted}");
        // The first time, vet analyses every dependency too.
        progress::with_reminders("go vet", || go::command(module).args(["vet", "./..."]).run())?;
    }
    Ok(())
}

/// Checks that inlay, and the tasks that make its archives, compile for a Mac. Nothing is linked or run.
fn macos() -> Result<()> {
    tools::install(&[MACOS.name])?;
    progress::step("Checking", "Rust for macOS");
    let mut check = cargo("check");
    check.args(["--locked", "--package", host::PACKAGE, "--package", "xtask", "--target", MACOS.triple]);
    // Some dependencies hold C, which takes Apple's SDK to compile. Only linking would need the result.
    check.env(format!("CC_{}", MACOS.triple), "true").env(format!("AR_{}", MACOS.triple), "true");
    check.env("RUSTC", MACOS.compiler()?).run()
}

fn python() -> Result<()> {
    progress::step("Linting", "Python");
    let (sdk, config) = (root().join("guest-sdk/python"), "guest-sdk/python/pyproject.toml");
    let command = |name| {
        let mut command = Command::new(python::program(name));
        command.current_dir(root());
        command
    };
    let files = sources("py")?;
    command("ruff").args(["format", "--check", "--no-cache", "--config", config]).args(&files).run()?;
    command("ruff").args(["check", "--no-cache", "--config", config]).args(&files).run()?;
    // One at a time, since every pack is a module called `pack`. The tests' provider is built on untyped stubs.
    for file in files.iter().filter(|file| !file.starts_with(&sdk) && !file.ends_with("providers/echo.py")) {
        let mut mypy = command("mypy");
        mypy.args(["--cache-dir", "target/mypy", "--config-file", config, "--no-error-summary"]);
        if !file.ends_with("pack.py") {
            mypy.arg("--python-executable").arg(python_sdks().join("bin/python"));
        }
        mypy.arg(sdk.join("inlay_sdk")).arg(file).run()?;
    }
    Ok(())
}

fn typescript() -> Result<()> {
    progress::step("Linting", "TypeScript");
    let sdk = root().join(node::TOOLCHAIN.package);
    let command = |name| {
        let mut command = Command::new(sdk.join("node_modules/.bin").join(name));
        command.current_dir(&sdk);
        command
    };
    let others: Vec<_> = sources("ts")?.into_iter().filter(|file| !file.starts_with(&sdk)).collect();
    command("biome").args(["ci", "--error-on-warnings", "--config-path=biome.json", "."]).args(&others).run()?;
    command("tsc").run()?;

    let packs: Vec<_> = others.iter().filter(|file| file.ends_with("pack.ts")).collect();
    let type_check = |name: &str, config: Value| {
        let project = root().join(format!("target/tsconfig.{name}.json"));
        crate::files::write(&project, config.to_string().as_bytes())?;
        command("tsc").args(["--noEmit", "--project"]).arg(project).run()
    };
    type_check("packs", json!({"extends": sdk.join("tsconfig.pack.json"), "files": packs}))?;

    let (example, modules) = (root().join(node::SDKS.package), node_sdks());
    let options =
        json!({"rootDir": root(), "paths": {"*": [modules.join("*")]}, "typeRoots": [modules.join("@types")]});
    let programs = [example.join("main.ts"), root().join("bench/peers/transform.ts")];
    type_check(
        "example",
        json!({"extends": example.join("tsconfig.json"), "compilerOptions": options, "files": programs}),
    )
}

/// The repository's own files with this extension.
fn sources(extension: &str) -> Result<Vec<PathBuf>> {
    let is_ours = |entry: &DirEntry| is_source(entry) && entry.file_name() != "target" && entry.file_name() != "venv";
    let mut files = Vec::new();
    for entry in WalkDir::new(root()).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_ours) {
        let entry = entry?;
        if entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it == extension) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
