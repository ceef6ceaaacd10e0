//! The engine's role with calls that block, so that each can be timed. [`crate::preview`] measures with the real engine.

use anyhow::{Context, Result};
use inlay::front::pulumi::wire::proto::Empty;
use prost::Message;
use serde_json::Value as Json;
use tokio::runtime::{Builder, Runtime};
use tonic::transport::Channel;

use crate::support::engine_role::{EngineRole, connect, send};

/// A resource monitor on a thread of its own, and the one client that calls every contender.
pub struct Engine {
    pub role: EngineRole,
    pub client: Runtime,
    monitor: Runtime,
}

impl Engine {
    pub fn start() -> Result<Self> {
        let monitor = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let role = monitor.block_on(EngineRole::start())?;
        Ok(Self { role, monitor, client: Builder::new_current_thread().enable_all().build()? })
    }

    pub fn connect(&self, address: &str) -> Result<Channel> {
        self.client.block_on(connect(address))
    }

    /// Calls a method such as `/pulumirpc.Callbacks/Invoke`, and returns its answer.
    pub fn call<Answer: Message + Default + 'static>(
        &self,
        channel: &Channel,
        method: &'static str,
        request: impl Message + 'static,
    ) -> Result<Answer> {
        self.client.block_on(async {
            let mut answers = send(channel.clone(), method, request).await?;
            let answer = answers.message().await?.with_context(|| format!("`{method}` gave no answer"))?;
            // A stream that is dropped before its status arrives is reset, and Node.js hangs up after many such.
            answers.trailers().await?;
            Ok(answer)
        })
    }

    /// Makes a call that will not be answered, on a connection of its own.
    pub fn leave_running(&self, address: String, method: &'static str, request: impl Message + 'static) {
        self.monitor.spawn(async move { send::<Empty>(connect(&address).await?, method, request).await.map(drop) });
    }
}

/// The Pulumi type of a Kubernetes object outside the core group.
pub fn type_of(object: &Json) -> String {
    let [version, kind] = ["apiVersion", "kind"].map(|key| object[key].as_str().unwrap_or_default());
    format!("kubernetes:{version}:{kind}")
}
