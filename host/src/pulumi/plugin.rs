//! The life of a plugin process: inlay's own, and one that it starts.

use std::io::Write;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail};
use rustix::process::{Pid, Signal};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};
use tonic::transport::Channel;
use tonic::transport::server::TcpIncoming;

use super::wire::proto::PluginInfo;

/// How long a plugin gets to end by itself.
const GRACE: Duration = Duration::from_secs(3);

/// What each of inlay's plugins says of itself.
pub fn info() -> PluginInfo {
    PluginInfo { version: env!("CARGO_PKG_VERSION").to_owned() }
}

/// One turn for each core, so that memory stays flat however many resources wait.
pub fn turns() -> tokio::sync::Semaphore {
    tokio::sync::Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from))
}

/// Listens on a free loopback port.
pub async fn listen() -> anyhow::Result<(u16, TcpIncoming)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("cannot listen on loopback")?;
    Ok((listener.local_addr()?.port(), TcpIncoming::from(listener).with_nodelay(Some(true))))
}

/// Tells the engine the port, then waits until it asks this process to end, or is gone itself.
pub async fn announce_and_wait(port: u16) -> anyhow::Result<()> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let parent = rustix::process::getppid();
    writeln!(std::io::stdout(), "{port}")?;
    let orphaned = async {
        while rustix::process::getppid() == parent {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    };
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
        () = orphaned => {}
    }
    Ok(())
}

/// The folder in which Pulumi keeps plugins.
pub fn plugins_folder() -> anyhow::Result<PathBuf> {
    let chosen = std::env::var_os("PULUMI_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let home = chosen.or_else(|| Some(std::env::home_dir()?.join(".pulumi")));
    Ok(home.context("neither PULUMI_HOME nor HOME is set")?.join("plugins"))
}

/// Finds a plugin where Pulumi would: on PATH, beside `pulumi`, then the newest one installed.
pub fn find(kind: &str, name: &str) -> Option<PathBuf> {
    let file = format!("pulumi-{kind}-{name}");
    let ignore_path = std::env::var("PULUMI_IGNORE_AMBIENT_PLUGINS").is_ok_and(|flag| matches!(&*flag, "1" | "true"));
    let on_path = which::which(&file).ok().filter(|_| !ignore_path);
    let parent = rustix::process::getppid().map(|parent| PathBuf::from(format!("/proc/{}/exe", parent.as_raw_pid())));
    let engines = parent.into_iter().chain(which::which("pulumi")).filter_map(|engine| engine.canonicalize().ok());
    let bundled = engines.map(|engine| engine.with_file_name(&file));
    let installed = || {
        let folders = std::fs::read_dir(plugins_folder().ok()?).ok()?.flatten().filter_map(|folder| {
            let folder_name = folder.file_name().into_string().ok()?;
            let version = semver::Version::parse(folder_name.strip_prefix(&format!("{kind}-{name}-v"))?).ok()?;
            Some((version, folder.path().join(&file)))
        });
        folders.filter(|(_, plugin)| plugin.is_file()).max().map(|(_, plugin)| plugin)
    };
    on_path.into_iter().chain(bundled).find(|plugin| plugin.is_file()).or_else(installed)
}

/// A plugin that inlay has started. It is killed if this is dropped.
pub struct Started {
    child: Child,
    /// The connection to it.
    pub channel: Channel,
}

impl Started {
    /// Starts `program` and reads its port. Whatever else it prints goes to the engine, as it would have.
    pub async fn start(program: &Path, arguments: &[String]) -> anyhow::Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).stdout(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().with_context(|| format!("cannot start `{}`", program.display()))?;
        let mut stdout = BufReader::new(child.stdout.take().context("its output is piped")?);
        let mut line = String::new();
        stdout.read_line(&mut line).await?;
        let Ok(port) = line.trim().parse::<u16>() else {
            bail!("`{}` did not print a port when it started", program.display());
        };
        tokio::spawn(async move { tokio::io::copy(&mut stdout, &mut tokio::io::stdout()).await });
        Ok(Self { child, channel: super::engine::connect(&format!("127.0.0.1:{port}"))? })
    }

    /// Ends it as the engine would: with SIGINT, and then by force.
    pub async fn stop(mut self) {
        if let Some(pid) = self.child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = rustix::process::kill_process(pid, Signal::INT);
        }
        drop(self.channel);
        if tokio::time::timeout(GRACE, self.child.wait()).await.is_err() {
            let _ = self.child.kill().await;
        }
    }
}
