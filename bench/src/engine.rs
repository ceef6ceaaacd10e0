//! The engine's part, played just far enough to start a plugin or a program and to call it.
//!
//! The real engine's own work would hide what is being timed. [`crate::preview`] measures with it.

use std::convert::Infallible;
use std::io::{BufRead, BufReader};
use std::net::Ipv4Addr;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use inlay::front::pulumi::wire::MAX_MESSAGE_BYTES;
use inlay::front::pulumi::wire::proto::{
    Callback, Empty, ProgramInfo, RegisterResourceResponse, SupportsFeatureResponse,
};
use prost::Message;
use serde_json::Value as Json;
use tokio::runtime::Runtime;
use tonic::body::Body;
use tonic::client::Grpc;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Request, Response, Streaming};
use tonic_prost::ProstCodec;

use crate::support::stack::Stack;

pub const STACK_URN: &str = "urn:pulumi:dev::bench::pulumi:pulumi:Stack::bench-dev";

/// A resource monitor on a thread of its own, and the one client that calls every contender.
pub struct Engine {
    pub address: String,
    callbacks: mpsc::Receiver<Callback>,
    monitor: Runtime,
    client: Runtime,
}

impl Engine {
    pub fn start() -> Result<Self> {
        let monitor = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = monitor.block_on(tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
        let address = listener.local_addr()?.to_string();
        let (registered, callbacks) = mpsc::channel();
        let service = tower::service_fn(move |request| answer(request, registered.clone()));
        monitor.spawn(Server::builder().serve_with_incoming(service, TcpIncoming::from(listener)));
        let client = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { address, callbacks, monitor, client })
    }

    /// Waits for the next stack transform that a program registers.
    pub fn next_transform(&self) -> Result<Callback> {
        self.callbacks.recv_timeout(Duration::from_secs(300)).context("the program registered no transform")
    }

    pub fn connect(&self, address: &str) -> Result<Channel> {
        Ok(self.client.block_on(Endpoint::from_shared(format!("http://{address}"))?.connect())?)
    }

    /// Calls a method such as `/pulumirpc.Callbacks/Invoke`, and returns its answer.
    pub fn call<Answer: Message + Default + 'static>(
        &self,
        channel: &Channel,
        method: &'static str,
        request: impl Message + 'static,
    ) -> Result<Answer> {
        let (answer, mut rest) = self.open(channel, method, request)?;
        // A stream that is dropped before its status arrives is reset, and Node.js hangs up after many such.
        self.client.block_on(rest.trailers())?;
        Ok(answer)
    }

    /// As [`Engine::call`], for an answer that goes on for as long as the stream is kept.
    pub fn open<Answer: Message + Default + 'static>(
        &self,
        channel: &Channel,
        method: &'static str,
        request: impl Message + 'static,
    ) -> Result<(Answer, Streaming<Answer>)> {
        self.client.block_on(async {
            let mut answers = send(channel.clone(), method, request).await?;
            Ok((answers.message().await?.with_context(|| format!("`{method}` gave no answer"))?, answers))
        })
    }

    /// Makes a call that will not be answered, on a connection of its own.
    pub fn leave_running(&self, address: &str, method: &'static str, request: impl Message + 'static) -> Result<()> {
        let endpoint = Endpoint::from_shared(format!("http://{address}"))?;
        self.monitor.spawn(async move { send::<Empty>(endpoint.connect().await?, method, request).await.map(drop) });
        Ok(())
    }

    /// Starts inlay's language plugin in the stack's project, and returns it with its address.
    pub fn start_inlay(&self, stack: &Stack) -> Result<(Process, String)> {
        let folder = format!("plugins/language-inlay-v{}", env!("CARGO_PKG_VERSION"));
        let plugin = stack.pulumi_home().join(folder).join(inlay::front::pulumi::LANGUAGE_PLUGIN);
        Process::serving(stack.command(plugin).arg(&self.address))
    }
}

async fn send<Answer: Message + Default + 'static>(
    channel: Channel,
    method: &'static str,
    request: impl Message + 'static,
) -> Result<Streaming<Answer>> {
    let mut client = Grpc::new(channel).max_decoding_message_size(MAX_MESSAGE_BYTES);
    client.ready().await?;
    let path = http::uri::PathAndQuery::from_static(method);
    Ok(client.server_streaming(Request::new(request), path, ProstCodec::default()).await?.into_inner())
}

async fn answer(
    request: http::Request<Body>,
    registered: mpsc::Sender<Callback>,
) -> Result<http::Response<Body>, Infallible> {
    Ok(match request.uri().path().rsplit('/').next().unwrap_or_default() {
        "SupportsFeature" => reply(request, |_: Empty| SupportsFeatureResponse { has_support: true }).await,
        "RegisterResource" => reply(request, |_: Empty| RegisterResourceResponse { urn: STACK_URN.to_owned() }).await,
        "RegisterStackTransform" => reply(request, |callback| registered.send(callback).unwrap_or_default()).await,
        // A program's last call. While it waits, its transform is served.
        "RegisterResourceOutputs" => std::future::pending().await,
        _ => reply(request, |_: Empty| ()).await,
    })
}

async fn reply<Question: Message + Default + 'static, Answer: Message + 'static>(
    request: http::Request<Body>,
    answer: impl Fn(Question) -> Answer,
) -> http::Response<Body> {
    let service =
        tower::service_fn(|it: Request<Question>| std::future::ready(Ok(Response::new(answer(it.into_inner())))));
    tonic::server::Grpc::new(ProstCodec::default()).unary(service, request).await
}

/// The stack's project, as the place of a program or a policy pack.
pub fn program_in(stack: &Stack) -> Option<ProgramInfo> {
    let folder = stack.project().display().to_string();
    Some(ProgramInfo { root_directory: folder.clone(), program_directory: folder })
}

/// The Pulumi type of a Kubernetes object outside the core group.
pub fn type_of(object: &Json) -> String {
    let [version, kind] = ["apiVersion", "kind"].map(|key| object[key].as_str().unwrap_or_default());
    format!("kubernetes:{version}:{kind}")
}

/// A contender's process, which ends when this is dropped.
pub struct Process(Child);

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        Ok(Self(command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?))
    }

    /// Starts a plugin, and returns it with the address whose port it prints.
    pub fn serving(command: &mut Command) -> Result<(Self, String)> {
        let mut process = Self::start(command.stdout(Stdio::piped()))?;
        let mut port = String::new();
        BufReader::new(process.0.stdout.as_mut().context("its output is piped")?).read_line(&mut port)?;
        Ok((process, address_of(&port)?))
    }

    /// The most bytes that it has had resident.
    pub fn peak_memory(&self) -> Result<f64> {
        self.bytes_of("VmHWM:")
    }

    /// The bytes that it has resident, less the pages of files, which processes share and the system can drop.
    pub fn own_memory(&self) -> Result<f64> {
        self.bytes_of("RssAnon:")
    }

    fn bytes_of(&self, field: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let figure = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
        Ok(figure.context("the process has ended")?.trim().parse::<f64>()? * 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The address that a plugin means by the port that it prints.
pub fn address_of(port: &str) -> Result<String> {
    Ok(format!("127.0.0.1:{}", port.trim().parse::<u16>().context("the plugin printed no port")?))
}
