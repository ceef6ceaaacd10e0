//! The engine's side of the protocol, for loads that the real one would take minutes over.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};

use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Request, Response, Status};

use self::proto::engine_server::{Engine, EngineServer};
use self::proto::resource_monitor_server::{ResourceMonitor, ResourceMonitorServer};
use self::proto::*;
use crate::support::process::Process;
use crate::support::stack::Stack;

pub use inlay::front::pulumi::wire::proto;

/// What a plugin has told the engine.
#[derive(Default)]
pub struct Heard {
    pub messages: Mutex<Vec<String>>,
    pub callback: Mutex<Option<Callback>>,
}

/// One of inlay's plugins, started as the engine would.
pub struct Plugin {
    child: Child,
    pub channel: Channel,
    /// The address of the engine and its resource monitor.
    pub engine: String,
    pub heard: Arc<Heard>,
}

impl Plugin {
    /// `kind` is `language` or `resource`.
    pub fn start(stack: &Stack, kind: &str) -> Self {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true));
        let (engine, heard) = (incoming.local_addr().unwrap().to_string(), Arc::new(Heard::default()));
        let router = Server::builder().add_service(EngineServer::from_arc(heard.clone()));
        tokio::spawn(router.add_service(ResourceMonitorServer::from_arc(heard.clone())).serve_with_incoming(incoming));

        let program = format!("plugins/{kind}-inlay-v{}/pulumi-{kind}-inlay", env!("CARGO_PKG_VERSION"));
        let mut child =
            stack.command(stack.pulumi_home().join(program)).arg(&engine).stdout(Stdio::piped()).spawn().unwrap();
        let port = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, channel: connect(&format!("127.0.0.1:{port}")), engine, heard }
    }

    pub fn process(&self) -> Process {
        Process(self.child.id())
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub fn connect(address: &str) -> Channel {
    Endpoint::from_shared(format!("http://{address}")).unwrap().connect_lazy()
}

/// The URN of a resource without a parent.
pub fn urn(type_token: &str, name: &str) -> String {
    format!("urn:pulumi:dev::test::{type_token}::{name}")
}

type Answer<T> = Result<Response<T>, Status>;

#[tonic::async_trait]
impl Engine for Heard {
    async fn log(&self, request: Request<LogRequest>) -> Answer<Empty> {
        self.messages.lock().unwrap().push(request.into_inner().message);
        Ok(Response::new(Empty {}))
    }
}

#[tonic::async_trait]
impl ResourceMonitor for Heard {
    async fn register_stack_transform(&self, request: Request<Callback>) -> Answer<Empty> {
        *self.callback.lock().unwrap() = Some(request.into_inner());
        Ok(Response::new(Empty {}))
    }

    async fn register_resource(&self, request: Request<RegisterResourceRequest>) -> Answer<RegisterResourceResponse> {
        Ok(Response::new(RegisterResourceResponse { urn: urn(&request.get_ref().r#type, &request.get_ref().name) }))
    }

    async fn register_resource_outputs(&self, _: Request<RegisterResourceOutputsRequest>) -> Answer<Empty> {
        Ok(Response::new(Empty {}))
    }

    async fn supports_feature(&self, _: Request<SupportsFeatureRequest>) -> Answer<SupportsFeatureResponse> {
        Err(Status::unimplemented("inlay does not ask"))
    }

    async fn invoke(&self, _: Request<ResourceInvokeRequest>) -> Answer<ResourceInvokeResponse> {
        Err(Status::unimplemented("only `chart-outputs` asks"))
    }
}
