//! The engine's part, played just far enough to start a plugin or a program and to call it.
//!
//! It is for loads that the real engine would take minutes over, and for timing what that engine's own work would hide.
//! It proves nothing about Pulumi.

use std::convert::Infallible;
use std::future::ready;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use inlay::front::pulumi::wire::MAX_MESSAGE_BYTES;
use inlay::front::pulumi::wire::proto::run_plugin_response::Output;
use inlay::front::pulumi::wire::proto::{
    Callback, Empty, LogRequest, ProgramInfo, RegisterResourceOutputsRequest, RegisterResourceRequest,
    RegisterResourceResponse, RunPluginRequest, RunPluginResponse, SupportsFeatureResponse,
};
use prost::Message;
use tonic::body::Body;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Request, Response, Streaming};
use tonic_prost::ProstCodec;

use super::process_status;
use super::stack::Stack;

pub const PROJECT: &str = "test";
pub const STACK: &str = "dev";
pub const STACK_TYPE: &str = "pulumi:pulumi:Stack";

/// The URN of a resource without a parent.
pub fn urn(type_token: &str, name: &str) -> String {
    format!("urn:pulumi:{STACK}::{PROJECT}::{type_token}::{name}")
}

/// An engine and its resource monitor, on one address.
pub struct EngineRole {
    pub address: String,
    /// What plugins have told the user.
    pub messages: Receiver<String>,
    transforms: Receiver<Callback>,
}

/// Where the server puts what it is told.
#[derive(Clone)]
struct Heard {
    messages: Sender<String>,
    transforms: Sender<Callback>,
}

impl EngineRole {
    /// Serves for as long as the caller's runtime lives.
    pub async fn start() -> Result<Self> {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
        let address = incoming.local_addr()?.to_string();
        let (messages, transforms) = (mpsc::channel(), mpsc::channel());
        let heard = Heard { messages: messages.0, transforms: transforms.0 };
        let service = tower::service_fn(move |request| answer(request, heard.clone()));
        tokio::spawn(Server::builder().serve_with_incoming(service, incoming));
        Ok(Self { address, messages: messages.1, transforms: transforms.1 })
    }

    /// Waits for the next stack transform that a program or a provider registers.
    pub fn next_transform(&self) -> Result<Callback> {
        self.transforms.recv_timeout(Duration::from_secs(300)).context("no transform was registered")
    }

    /// Starts inlay's `language` or `resource` plugin in the stack's project, and returns it with its address.
    pub fn start_inlay(&self, stack: &Stack, kind: &str) -> Result<(Started, String)> {
        let plugin = format!("plugins/{kind}-inlay-v{}/pulumi-{kind}-inlay", env!("CARGO_PKG_VERSION"));
        Started::serving(stack.command(stack.pulumi_home().join(plugin)).arg(&self.address))
    }
}

async fn answer(request: http::Request<Body>, heard: Heard) -> Result<http::Response<Body>, Infallible> {
    let registered = |it: RegisterResourceRequest| RegisterResourceResponse { urn: urn(&it.r#type, &it.name) };
    // The stack's outputs are a program's last call. While it waits for the answer, its transform is served.
    let hold_program = |outputs: RegisterResourceOutputsRequest| async move {
        if outputs.urn.contains(STACK_TYPE) {
            std::future::pending::<()>().await;
        }
    };
    Ok(match request.uri().path().rsplit('/').next().unwrap_or_default() {
        "Log" => reply(request, |log: LogRequest| ready(_ = heard.messages.send(log.message))).await,
        "SupportsFeature" => reply(request, |_: Empty| ready(SupportsFeatureResponse { has_support: true })).await,
        "RegisterResource" => reply(request, |resource| ready(registered(resource))).await,
        "RegisterStackTransform" => reply(request, |callback| ready(_ = heard.transforms.send(callback))).await,
        "RegisterResourceOutputs" => reply(request, hold_program).await,
        _ => reply(request, |_: Empty| ready(())).await,
    })
}

async fn reply<Question: Message + Default + 'static, Answer: Future<Output: Message + 'static>>(
    request: http::Request<Body>,
    answer: impl Fn(Question) -> Answer,
) -> http::Response<Body> {
    let service = tower::service_fn(|question: Request<Question>| {
        let answer = answer(question.into_inner());
        async { Ok(Response::new(answer.await)) }
    });
    tonic::server::Grpc::new(ProstCodec::default()).unary(service, request).await
}

pub async fn connect(address: &str) -> Result<Channel> {
    Ok(Endpoint::from_shared(format!("http://{address}"))?.connect().await?)
}

/// Calls a method such as `/pulumirpc.Callbacks/Invoke`, and returns its answers.
pub async fn send<Answer: Message + Default + 'static>(
    channel: Channel,
    method: &'static str,
    request: impl Message + 'static,
) -> Result<Streaming<Answer>> {
    let mut client = tonic::client::Grpc::new(channel).max_decoding_message_size(MAX_MESSAGE_BYTES);
    client.ready().await?;
    let path = http::uri::PathAndQuery::from_static(method);
    Ok(client.server_streaming(Request::new(request), path, ProstCodec::default()).await?.into_inner())
}

/// Has the language plugin at `address` run the stack's project as a policy pack.
///
/// Returns the policy's address, and the stream for whose life it is served.
pub async fn start_policy(address: &str, stack: &Stack) -> Result<(String, Streaming<RunPluginResponse>)> {
    let request = RunPluginRequest { info: program_in(stack), kind: "analyzer".to_owned() };
    let mut output = send(connect(address).await?, "/pulumirpc.LanguageRuntime/RunPlugin", request).await?;
    let Some(RunPluginResponse { output: Some(Output::Stdout(port)) }) = output.message().await? else {
        bail!("the policy printed no port")
    };
    Ok((address_of(str::from_utf8(&port)?)?, output))
}

/// The stack's project, as the place of a program or a policy pack.
pub fn program_in(stack: &Stack) -> Option<ProgramInfo> {
    let folder = stack.project().display().to_string();
    Some(ProgramInfo { root_directory: folder.clone(), program_directory: folder })
}

/// The address that a plugin means by the port that it prints.
fn address_of(port: &str) -> Result<String> {
    Ok(format!("127.0.0.1:{}", port.trim().parse::<u16>().context("the plugin printed no port")?))
}

/// A plugin or a program, which ends when this is dropped.
pub struct Started(Child);

impl Started {
    pub fn new(command: &mut Command) -> Result<Self> {
        Ok(Self(command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?))
    }

    /// Starts a plugin, and returns it with the address whose port it prints.
    pub fn serving(command: &mut Command) -> Result<(Self, String)> {
        let mut plugin = Self::new(command.stdout(Stdio::piped()))?;
        let mut port = String::new();
        BufReader::new(plugin.0.stdout.as_mut().context("its output is piped")?).read_line(&mut port)?;
        Ok((plugin, address_of(&port)?))
    }

    pub fn peak_memory(&self) -> Result<usize> {
        process_status::peak_memory(self.0.id()).context("the process has ended")
    }

    pub fn own_memory(&self) -> Result<usize> {
        process_status::own_memory(self.0.id()).context("the process has ended")
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
