//! Calls to the engine.

use anyhow::Context;
use tonic::transport::{Channel, Endpoint};

use super::wire::proto::engine_client::EngineClient;
use super::wire::proto::resource_monitor_client::ResourceMonitorClient;
use super::wire::proto::{Callback, LogRequest, LogSeverity};
use crate::pipeline::{Line, Severity};

/// A connection to a gRPC server that Pulumi named by its address, made on first use.
pub fn connect(address: &str) -> anyhow::Result<Channel> {
    let endpoint = Endpoint::from_shared(format!("http://{address}"));
    Ok(endpoint.with_context(|| format!("`{address}` is not an address"))?.connect_lazy())
}

/// Puts messages in Pulumi's own output.
#[derive(Clone)]
pub struct Log(EngineClient<Channel>);

impl Log {
    pub fn new(engine_address: &str) -> anyhow::Result<Self> {
        Ok(Self(EngineClient::new(connect(engine_address)?)))
    }

    /// Shows `line` under the stack, or on standard error if the engine does not take it.
    pub async fn say(&self, line: Line) {
        let severity = match line.severity {
            Severity::Info => LogSeverity::Info,
            Severity::Warning => LogSeverity::Warning,
            Severity::Error => LogSeverity::Error,
        };
        let message = format!("inlay: {}", without_directives(&line.text));
        let request = LogRequest { severity: severity.into(), message: message.clone(), urn: String::new() };
        if self.0.clone().log(request).await.is_err() {
            crate::terminal::tell(&message);
        }
    }
}

/// The engine reads `<{%fg 1%}>` and the like in any message as colours.
pub fn without_directives(text: &str) -> String {
    text.replace("<{%", r"<{\%")
}

/// Has the engine call `callback` for every resource that is registered from now on.
pub async fn register_stack_transform(monitor_address: &str, callback: Callback) -> anyhow::Result<()> {
    let registered = ResourceMonitorClient::new(connect(monitor_address)?).register_stack_transform(callback).await;
    registered.map(drop).context("the engine did not accept inlay's stack transform")
}
