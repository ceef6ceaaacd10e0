//! A throw-away Kubernetes control plane on loopback. It has no nodes, so no pod ever runs.

use std::fs::{self, File, Permissions};
use std::io::{Read, Seek, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::OnceLock;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::tools::tool;

/// How long one server may take to start on a busy machine.
const START_TIMEOUT: Duration = Duration::from_secs(120);

/// Another process may take a port between our choosing it and a server's binding it.
const START_ATTEMPTS: u32 = 3;

/// Collects process ids until its input closes, which happens however the owning process ends,
/// then ends those processes and removes the folder `$1`.
const WATCHDOG: &str = r#"kill -s KILL $(cat); rm -rf "$1" || { sleep 1; rm -rf "$1"; }"#;

/// etcd, kube-apiserver and kube-controller-manager.
///
/// They stop, and their folder is removed, on drop or when this process ends, even by SIGKILL.
pub struct Cluster {
    servers: Vec<Server>,
    watchdog: Child,
    kubeconfig: PathBuf,
    folder: TempDir,
}

struct Server {
    name: &'static str,
    process: Child,
    log: PathBuf,
}

impl Cluster {
    /// Starts an empty cluster and waits until the namespace `default` is usable.
    pub fn start() -> Result<Cluster> {
        let mut attempt = 1;
        loop {
            let mut cluster = Cluster::without_servers()?;
            match cluster.start_servers() {
                Ok(()) => return Ok(cluster),
                Err(_) if attempt < START_ATTEMPTS && cluster.lost_a_port() => attempt += 1,
                Err(error) => return Err(error),
            }
        }
    }

    /// The one cluster of this process. Tests that use it must keep their objects' names apart.
    ///
    /// # Panics
    ///
    /// If the cluster cannot start.
    pub fn shared() -> &'static Cluster {
        static SHARED: OnceLock<Result<Cluster>> = OnceLock::new();
        match SHARED.get_or_init(Cluster::start) {
            Ok(cluster) => cluster,
            Err(error) => panic!("cannot start the shared cluster: {error:#}"),
        }
    }

    /// A kubeconfig file with every right in this cluster.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// Runs kubectl against this cluster. The caller checks the exit status.
    pub fn kubectl(&self, args: &[&str], stdin: &str) -> Result<Output> {
        let mut input = tempfile::tempfile_in(&self.folder)?;
        input.write_all(stdin.as_bytes())?;
        input.rewind()?;
        self.command("kubectl")?
            .env("KUBECONFIG", &self.kubeconfig)
            .args(args)
            .stdin(input)
            .output()
            .context("cannot run kubectl")
    }

    /// Reads one object, managed fields included. `namespace` is ignored for cluster-wide kinds.
    pub fn get(&self, kind: &str, namespace: &str, name: &str) -> Result<Value> {
        let fields = "--show-managed-fields";
        let output = self.kubectl(&["get", kind, name, "-n", namespace, "-ojson", fields], "")?;
        ensure!(
            output.status.success(),
            "cannot get {kind} {namespace}/{name}: {}",
            String::from_utf8_lossy(&output.stderr).trim_end()
        );
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    /// Starts `kubectl proxy`, and gives the socket on which it will listen.
    pub fn proxy(&mut self) -> Result<PathBuf> {
        self.spawn("kubectl", &["proxy", "--kubeconfig=kubeconfig", "--unix-socket=proxy"])?;
        Ok(self.folder.path().join("proxy"))
    }

    fn without_servers() -> Result<Cluster> {
        let folder =
            tempfile::Builder::new().prefix("inlay-cluster-").permissions(Permissions::from_mode(0o700)).tempdir()?;
        let watchdog = Command::new("sh")
            .args(["-c", WATCHDOG, "watchdog"])
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // In a group of its own, it outlives a Ctrl-C.
            .process_group(0)
            .spawn()
            .context("cannot start the cluster's watchdog")?;
        Ok(Cluster { servers: Vec::new(), watchdog, kubeconfig: folder.path().join("kubeconfig"), folder })
    }

    fn start_servers(&mut self) -> Result<()> {
        let [client_port, peer_port, api_port] = free_ports()?;
        let etcd = format!("http://127.0.0.1:{client_port}");
        let peer = format!("http://127.0.0.1:{peer_port}");
        self.write_credentials(api_port)?;
        self.spawn(
            "etcd",
            &[
                "--data-dir=etcd",
                &format!("--listen-client-urls={etcd}"),
                &format!("--advertise-client-urls={etcd}"),
                &format!("--listen-peer-urls={peer}"),
                &format!("--initial-advertise-peer-urls={peer}"),
                &format!("--initial-cluster=default={peer}"),
            ],
        )?;
        self.spawn(
            "kube-apiserver",
            &[
                &format!("--etcd-servers={etcd}"),
                &format!("--secure-port={api_port}"),
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--allow-privileged",
                "--feature-gates=MutatingAdmissionPolicy=true",
                "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
                // With no pod to answer it, a chart's webhook would dial an address beyond loopback.
                "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
                // The server makes itself a TLS key at start, which can sign tokens too.
                "--cert-dir=certificates",
                "--service-account-key-file=certificates/apiserver.key",
                "--service-account-signing-key-file=certificates/apiserver.key",
                "--service-account-issuer=https://127.0.0.1",
            ],
        )?;
        self.wait_until(&["get", "--raw=/readyz"])?;
        self.spawn(
            "kube-controller-manager",
            &[
                "--kubeconfig=kubeconfig",
                "--secure-port=0",
                "--leader-elect=false",
                // Without the garbage collector, `pulumi destroy` waits on a finalizer for ever.
                "--controllers=garbage-collector-controller,namespace-controller,serviceaccount-controller",
            ],
        )?;
        self.wait_until(&["get", "serviceaccount", "default", "-n", "default"])
    }

    fn write_credentials(&self, api_port: u16) -> Result<()> {
        let mut random = [0; 16];
        File::open("/dev/urandom")?.read_exact(&mut random)?;
        let token = format!("{:032x}", u128::from_le_bytes(random));
        let folder = self.folder.path();
        fs::write(folder.join("tokens.csv"), format!("{token},admin,admin,system:masters\n"))?;
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "inlay", "cluster": {
                "server": format!("https://127.0.0.1:{api_port}"),
                "certificate-authority": folder.join("certificates/apiserver.crt"),
            }}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "inlay", "context": {"cluster": "inlay", "user": "admin"}}],
            "current-context": "inlay",
        });
        Ok(fs::write(&self.kubeconfig, kubeconfig.to_string())?)
    }

    /// A pinned program that sees nothing of the user's environment.
    fn command(&self, name: &str) -> Result<Command> {
        let mut command = Command::new(tool(name)?);
        command.current_dir(&self.folder).env_clear().env("HOME", self.folder.path());
        Ok(command)
    }

    fn spawn(&mut self, name: &'static str, args: &[&str]) -> Result<()> {
        let log = self.folder.path().join(format!("{name}.log"));
        let output = File::create(&log)?;
        let process = self
            .command(name)?
            .args(args)
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output)
            .spawn()
            .with_context(|| format!("cannot start {name}"))?;
        let id = process.id();
        self.servers.push(Server { name, process, log });
        let watchdog = self.watchdog.stdin.as_mut();
        writeln!(watchdog.context("the watchdog has no input")?, "{id}")?;
        Ok(())
    }

    /// Repeats a kubectl command until it succeeds, a server exits or the time is up.
    fn wait_until(&mut self, probe: &[&str]) -> Result<()> {
        let deadline = Instant::now() + START_TIMEOUT;
        loop {
            let output = self.kubectl(&[&["--request-timeout=5s"], probe].concat(), "")?;
            if output.status.success() {
                return Ok(());
            }
            for server in &mut self.servers {
                if let Some(status) = server.process.try_wait()? {
                    bail!("{} ended ({status})\n{}", server.name, server.log_tail());
                }
            }
            if Instant::now() > deadline {
                let logs: Vec<_> = self.servers.iter().map(Server::log_tail).collect();
                bail!(
                    "the cluster was not ready after {START_TIMEOUT:?}: {}\n{}",
                    String::from_utf8_lossy(&output.stderr),
                    logs.join("\n")
                );
            }
            sleep(Duration::from_millis(250));
        }
    }

    fn lost_a_port(&self) -> bool {
        let mut logs = self.servers.iter().map(Server::log_tail);
        logs.any(|log| log.contains("address already in use"))
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let servers = self.servers.iter_mut().map(|server| &mut server.process);
        // The watchdog goes first, so that it never signals an id that has been given up.
        for process in [&mut self.watchdog].into_iter().chain(servers) {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}

impl Server {
    fn log_tail(&self) -> String {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        let lines: Vec<_> = log.lines().collect();
        let tail = &lines[lines.len().saturating_sub(15)..];
        format!("end of the log of {}:\n{}", self.name, tail.join("\n"))
    }
}

fn free_ports<const COUNT: usize>() -> Result<[u16; COUNT]> {
    let mut ports = [0; COUNT];
    // Each stays bound until all are chosen, so that they differ.
    let mut listeners = Vec::new();
    for port in &mut ports {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        *port = listener.local_addr()?.port();
        listeners.push(listener);
    }
    Ok(ports)
}
