//! Other plugins: starting one and ending it.

use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, bail};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::Mutex;
use tokio::time::timeout;
use tonic::transport::Channel;

use crate::sys::descendants::MARK;
use crate::sys::process;

/// How long a plugin gets to end by itself. The engine gives inlay five seconds.
const GRACE: Duration = Duration::from_secs(3);

/// A plugin that inlay has started. It is killed if this is dropped.
pub struct Started {
    child: Mutex<Child>,
    /// The connection to it.
    pub channel: Channel,
}

impl Started {
    /// Starts `program` and reads its port. Whatever else it prints goes to the engine, as it would have.
    pub async fn start(program: &Path, arguments: &[String]) -> anyhow::Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).env(MARK.0, &MARK.1).stdout(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().with_context(|| format!("cannot start `{}`", program.display()))?;
        let mut stdout = BufReader::new(child.stdout.take().context("its output is piped")?);
        let mut line = String::new();
        stdout.read_line(&mut line).await?;
        let Ok(port) = line.trim().parse::<u16>() else {
            bail!("`{}` did not print a port when it started", program.display());
        };
        tokio::spawn(async move { tokio::io::copy(&mut stdout, &mut tokio::io::stdout()).await });
        Ok(Self { child: child.into(), channel: super::engine::connect(&format!("127.0.0.1:{port}"))? })
    }

    /// How it ended, if it has or is about to.
    pub async fn exit_status(&self) -> Option<ExitStatus> {
        timeout(GRACE, async { self.child.lock().await.wait().await }).await.ok()?.ok()
    }

    /// Asks it to end, as the engine would.
    pub async fn interrupt(&self) {
        if let Some(id) = self.child.lock().await.id() {
            process::interrupt(id);
        }
    }

    /// Waits for it to end, and uses force if it takes too long.
    pub async fn wait_or_kill(&self) {
        if self.exit_status().await.is_none() {
            let _ = self.child.lock().await.kill().await;
        }
    }
}
