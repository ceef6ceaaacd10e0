//! Calls to the engine.

use anyhow::Context;
use tonic::transport::{Channel, Endpoint};

use super::wire::proto::engine_client::EngineClient;
use super::wire::proto::resource_monitor_client::ResourceMonitorClient;
use super::wire::proto::{
    Callback, LogRequest, LogSeverity, RegisterResourceOutputsRequest, RegisterResourceRequest, ResourceInvokeRequest,
};
use super::wire::{MAX_MESSAGE_BYTES, properties};
use crate::model::value::{Map, Value};
use crate::report::{Event, Line, Settings, Severity};

/// A connection to a gRPC server that Pulumi named by its address, made on first use.
pub fn connect(address: &str) -> anyhow::Result<Channel> {
    let endpoint = Endpoint::from_shared(format!("http://{address}"));
    Ok(endpoint.with_context(|| format!("`{address}` is not an address"))?.connect_lazy())
}

/// Puts messages in Pulumi's own output.
#[derive(Clone)]
pub struct Log {
    client: EngineClient<Channel>,
    address: String,
}

impl Log {
    pub fn new(engine_address: &str) -> anyhow::Result<Self> {
        Ok(Self { client: EngineClient::new(connect(engine_address)?), address: engine_address.to_owned() })
    }

    /// `settings` with an id that is the same in each of inlay's processes during one preview or update, and no other.
    pub fn shared_settings(&self, settings: &Settings, preview: bool) -> Settings {
        let port = self.address.rsplit(':').next().unwrap_or_default();
        Settings { run: Some(format!("{}-{port}", if preview { "preview" } else { "update" })), ..settings.clone() }
    }

    /// Shows each of `events` in turn.
    pub async fn tell(&self, events: &[Event]) {
        for event in events {
            self.say(Line::of(event)).await;
        }
    }

    /// Shows why inlay cannot start on the steps.
    pub async fn error(&self, error: &anyhow::Error) {
        self.say(Line { severity: Severity::Error, text: format!("{error:#}") }).await;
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
        if self.client.clone().log(request).await.is_err() {
            crate::base::terminal::tell(&message);
        }
    }
}

/// The engine reads `<{%fg 1%}>` and the like in any message as colours.
pub fn without_directives(text: &str) -> String {
    text.replace("<{%", r"<{\%")
}

fn monitor(address: &str) -> anyhow::Result<ResourceMonitorClient<Channel>> {
    Ok(ResourceMonitorClient::new(connect(address)?).max_decoding_message_size(MAX_MESSAGE_BYTES))
}

/// Has the engine call `callback` for every resource that is registered from now on.
pub async fn register_stack_transform(monitor_address: &str, callback: Callback) -> anyhow::Result<()> {
    let registered = monitor(monitor_address)?.register_stack_transform(callback).await;
    registered.map(drop).context("the engine did not accept inlay's stack transform")
}

/// Registers a component that has no outputs, and returns its URN.
pub async fn register_component(monitor_address: &str, request: RegisterResourceRequest) -> anyhow::Result<String> {
    let mut monitor = monitor(monitor_address)?;
    let urn = monitor.register_resource(request).await?.into_inner().urn;
    monitor.register_resource_outputs(RegisterResourceOutputsRequest { urn: urn.clone() }).await?;
    Ok(urn)
}

/// The outputs of a resource that is registered already. A provider's are its configuration.
pub async fn state_of(monitor_address: &str, urn: &str) -> anyhow::Result<Value> {
    let args = properties::encode(&Map::from_iter([("urn".to_owned(), urn.into())]).into());
    let request = ResourceInvokeRequest { tok: "pulumi:pulumi:getResource".to_owned(), args };
    let mut monitor = monitor(monitor_address)?;
    let found = properties::decode(&monitor.invoke(request).await?.into_inner().r#return)?;
    found.get("state").cloned().with_context(|| format!("the engine has no state for `{urn}`"))
}
