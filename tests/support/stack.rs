//! A Pulumi project in a temporary folder, run by the real CLI apart from the user's own settings.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use super::cluster::Cluster;
use super::tools::{self, KUBERNETES_PROVIDER_VERSION, tool};

/// A command that takes longer has hung.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(300);

/// Inherited variables that begin with one of these are not passed on.
const CLEARED_PREFIXES: [&str; 7] = ["PULUMI_", "KUBE", "HELM_", "INLAY_", "XDG_", "DOCKER_", "COSIGN_"];

/// Variables that name a folder of the stack's own.
const PRIVATE_FOLDERS: [(&str, &str); 6] = [
    ("HOME", "home"),
    ("TMPDIR", "tmp"),
    ("PULUMI_HOME", "pulumi"),
    ("HELM_CACHE_HOME", "helm/cache"),
    ("HELM_CONFIG_HOME", "helm/config"),
    ("HELM_DATA_HOME", "helm/data"),
];

/// Pinned programs that lead PATH.
const PROGRAMS: [&str; 7] = ["pulumi", "pulumi-language-yaml", "helm", "helm4", "kubectl", "kustomize", "conftest"];

/// Pulumi prefers a plugin on PATH, so a folder that holds one of these is left out of it.
const PLUGINS: [&str; 3] = ["pulumi-resource-kubernetes", "pulumi-resource-inlay", "pulumi-language-inlay"];

/// An empty project with inlay installed, and the stack `dev` on a file backend.
///
/// On drop its folder is removed, and any process that it left behind is ended.
pub struct Stack {
    variables: BTreeMap<OsString, OsString>,
    project: PathBuf,
    created: OnceLock<()>,
    folder: TempDir,
}

/// What a finished command did.
#[derive(Debug)]
pub struct Run {
    /// The exit status, or 128 plus the signal that ended it.
    pub code: i32,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl Stack {
    /// Prepares the folder and runs `inlay install` with the given executable.
    pub fn new(inlay: &Path) -> Result<Stack> {
        let stack = Stack::without_inlay()?;
        stack.link_inlay(inlay)?;
        stack.run(stack.command(inlay).arg("install"))?.ok().context("`inlay install` failed")?;
        Ok(stack)
    }

    /// Prepares the folder, in which Pulumi does not know inlay.
    pub fn without_inlay() -> Result<Stack> {
        let folder = TempDir::with_prefix("inlay-stack-")?;
        let root = folder.path().canonicalize()?;
        let mut stack =
            Stack { variables: BTreeMap::new(), project: root.join("project"), created: OnceLock::new(), folder };
        for name in ["project", "backend", "bin"] {
            fs::create_dir(root.join(name))?;
        }
        for (variable, name) in PRIVATE_FOLDERS {
            fs::create_dir_all(root.join(name))?;
            stack = stack.with_env(variable, root.join(name));
        }
        link_programs(&root)?;
        let backend = format!("file://{}", root.join("backend").display());
        Ok(stack
            .with_env("PATH", search_path(root.join("bin"))?)
            .with_env("KUBECONFIG", root.join("missing-kubeconfig"))
            // Without a kubeconfig, clients try this in place of `localhost:8080`. It is no URL.
            .with_env("KUBERNETES_MASTER", "this stack has no cluster")
            .with_env("INLAY_CACHE_DIR", tools::root().join("target/pack-cache"))
            .with_env("PULUMI_BACKEND_URL", backend)
            .with_env("PULUMI_CONFIG_PASSPHRASE", "passphrase")
            .with_env("PULUMI_SKIP_UPDATE_CHECK", "true")
            .with_env("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"))
    }

    /// Makes an executable the command `inlay`.
    pub fn link_inlay(&self, inlay: &Path) -> Result<()> {
        let inlay = inlay.canonicalize().with_context(|| format!("cannot find {}", inlay.display()))?;
        Ok(symlink(inlay, self.bin().join("inlay"))?)
    }

    /// The folder that leads PATH.
    pub fn bin(&self) -> PathBuf {
        self.project.with_file_name("bin")
    }

    /// Points the default Kubernetes provider, Helm and kubectl at a cluster.
    pub fn with_cluster(self, cluster: &Cluster) -> Stack {
        self.with_env("KUBECONFIG", cluster.kubeconfig())
    }

    /// Sets a variable for every later command.
    pub fn with_env(mut self, name: &str, value: impl AsRef<OsStr>) -> Stack {
        self.variables.insert(name.into(), value.as_ref().into());
        self
    }

    /// The folder for `Pulumi.yaml`, where every command starts.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// The stack's `PULUMI_HOME`.
    pub fn pulumi_home(&self) -> &Path {
        Path::new(&self.variables[OsStr::new("PULUMI_HOME")])
    }

    /// Writes a file below the project, making its folders.
    pub fn write(&self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) -> Result<()> {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.project))?;
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Copies what a folder holds into the project, following links.
    pub fn copy_from(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        copy_folder(folder, &self.project).with_context(|| format!("cannot copy {}", folder.display()))
    }

    /// A command with the stack's environment and working folder.
    ///
    /// `inlay` and the pinned `pulumi`, `helm`, `helm4`, `kubectl`, `kustomize` and `conftest` are on its PATH.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            let begins_with = |prefix: &&str| name.as_bytes().starts_with(prefix.as_bytes());
            if CLEARED_PREFIXES.iter().any(begins_with) {
                command.env_remove(name);
            }
        }
        command.envs(&self.variables).current_dir(&self.project).stdin(Stdio::null());
        command
    }

    /// Runs a [`Stack::command`] to its end. One that hangs is killed, and is an error.
    pub fn run(&self, command: &mut Command) -> Result<Run> {
        let program = command.get_program().to_string_lossy().into_owned();
        if PROGRAMS.contains(&program.as_str()) {
            tool(&program)?;
        }
        // Files, since a pipe stays open for as long as any process left behind holds it.
        let stdout = tempfile::tempfile_in(&self.folder)?;
        let stderr = tempfile::tempfile_in(&self.folder)?;
        let mut process = command
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()
            .with_context(|| format!("cannot start `{program}`"))?;
        let deadline = Instant::now() + COMMAND_TIMEOUT;
        let status = loop {
            if let Some(status) = process.try_wait()? {
                break status;
            }
            if Instant::now() > deadline {
                process.kill()?;
                process.wait()?;
                let output = read_text(stdout)? + &read_text(stderr)?;
                bail!("`{program}` was still running after {COMMAND_TIMEOUT:?}:\n{output}");
            }
            sleep(Duration::from_millis(10));
        };
        let signal = status.signal().unwrap_or_default();
        Ok(Run { code: status.code().unwrap_or(128 + signal), stdout: read_text(stdout)?, stderr: read_text(stderr)? })
    }

    /// Runs Pulumi without prompts or colour. `up` and `destroy` need `--yes`.
    pub fn pulumi(&self, args: &[&str]) -> Result<Run> {
        self.run(&mut self.pulumi_command(args)?)
    }

    /// What [`Stack::pulumi`] runs, for a caller that streams its output or interrupts it.
    ///
    /// The first call creates the stack, so `Pulumi.yaml` must exist by then.
    pub fn pulumi_command(&self, args: &[&str]) -> Result<Command> {
        let pulumi = |args: &[&str]| {
            let mut command = self.command("pulumi");
            command.args(["--non-interactive", "--color=never"]);
            command.args(args);
            command
        };
        if self.created.get().is_none() {
            let init = self.run(&mut pulumi(&["stack", "init", "dev"]))?;
            init.ok().context("cannot create the stack")?;
            self.created.get_or_init(|| ());
        }
        Ok(pulumi(args))
    }

    /// `pulumi stack export`, with secrets encrypted.
    pub fn export(&self) -> Result<Value> {
        self.pulumi_json(&["stack", "export"])
    }

    /// `pulumi stack export --show-secrets`.
    pub fn export_with_secrets(&self) -> Result<Value> {
        self.pulumi_json(&["stack", "export", "--show-secrets"])
    }

    /// The id and command line of each live process that has this stack's `PULUMI_HOME`.
    ///
    /// # Panics
    ///
    /// Where there is no `/proc` to ask.
    pub fn leftover_processes(&self) -> Vec<String> {
        let describe = |id: i32| {
            let arguments = fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
            let arguments = String::from_utf8_lossy(&arguments).replace('\0', " ");
            format!("{id} {}", arguments.trim_end())
        };
        let ids = self.process_ids().expect("/proc lists the processes");
        ids.into_iter().map(describe).collect()
    }

    fn pulumi_json(&self, args: &[&str]) -> Result<Value> {
        Ok(serde_json::from_str(&self.pulumi(args)?.ok()?.stdout)?)
    }

    fn process_ids(&self) -> Result<Vec<i32>> {
        let marker = [b"PULUMI_HOME=", self.pulumi_home().as_os_str().as_bytes()].concat();
        let has_marker = |id: &i32| {
            // Empty for a process that has ended but is not yet reaped.
            let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
            let mut variables = environment.split(|byte| *byte == 0);
            variables.any(|variable| variable == marker)
        };
        Ok(fs::read_dir("/proc")?
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
            .filter(has_marker)
            .collect())
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        let ids = self.process_ids().unwrap_or_default();
        for id in ids.into_iter().filter_map(Pid::from_raw) {
            let _ = kill_process(id, Signal::KILL);
        }
    }
}

impl Run {
    /// Standard output, then standard error.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// This run if it succeeded, else an error that shows its output.
    pub fn ok(self) -> Result<Run> {
        ensure!(self.code == 0, "exit status {}\n{}", self.code, self.text());
        Ok(self)
    }
}

fn link_programs(root: &Path) -> Result<()> {
    tool("pulumi-language-yaml")?;
    for name in PROGRAMS {
        symlink(tools::bin().join(name), root.join("bin").join(name))?;
    }
    let provider = "pulumi-resource-kubernetes";
    let plugin = root.join(format!("pulumi/plugins/resource-kubernetes-v{KUBERNETES_PROVIDER_VERSION}"));
    fs::create_dir_all(&plugin)?;
    Ok(symlink(tool(provider)?, plugin.join(provider))?)
}

fn search_path(first: PathBuf) -> Result<OsString> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let rest = env::split_paths(&inherited).filter(|folder| !PLUGINS.iter().any(|plugin| folder.join(plugin).exists()));
    Ok(env::join_paths([first].into_iter().chain(rest))?)
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let destination = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &destination)?;
        } else {
            fs::copy(entry.path(), destination)?;
        }
    }
    Ok(())
}

fn read_text(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
