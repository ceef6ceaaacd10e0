//! `runtime: inlay`: a language plugin that stands in front of the real one.
//!
//! Calls are forwarded as HTTP/2 requests, undecoded, so methods and fields that Pulumi adds later
//! pass through too. On `Run`, inlay registers its stack transform first. The calls that start a policy
//! pack it answers itself, since the program may then be in any language.

mod grpc;
mod run;
mod wrapped;

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use tokio_stream::StreamExt;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::Server;

use self::wrapped::WrappedHost;
use super::engine::Log;
use super::plugin::{self, Ending};
use super::policy::{self, Policy};
use super::transform::StackTransform;
use super::wire::proto::run_plugin_response::Output;
use super::wire::proto::{Empty, InstallDependenciesRequest, RunPluginRequest, RunPluginResponse};
use crate::project::Project;
use crate::steps::{Line, Severity};

struct Language {
    wrapped: WrappedHost,
    log: Log,
    served: Mutex<Served>,
}

/// What has a report to write and files to remove, however the plugin ends.
#[derive(Default)]
struct Served {
    transforms: Vec<Arc<StackTransform>>,
    policies: Vec<Policy>,
}

impl Language {
    fn served(&self) -> MutexGuard<'_, Served> {
        self.served.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn answer(&self, mut request: http::Request<Body>) -> Result<http::Response<Body>, Status> {
        match request.uri().path().strip_prefix("/pulumirpc.LanguageRuntime/") {
            Some("Run") => return run::run(self, request).await,
            Some("GetPluginInfo") => return Ok(grpc::answer(plugin::info())),
            Some("Cancel") if !self.wrapped.is_started() => return Ok(grpc::answer(Empty {})),
            Some("RunPlugin") => {
                let call: RunPluginRequest;
                (call, request) = grpc::peek(request).await?;
                if let Some(info) = call.info.filter(|_| call.kind == "analyzer") {
                    return self.run_policy(Path::new(&info.program_directory)).await;
                }
            }
            Some("InstallDependencies") => {
                let call: InstallDependenciesRequest;
                (call, request) = grpc::peek(request).await?;
                let folder = PathBuf::from(call.info.unwrap_or_default().program_directory);
                if folder.join(policy::FILE).is_file() && Project::file_in(&folder).is_none() {
                    return Ok(grpc::answer_stream(tokio_stream::empty::<Empty>()));
                }
            }
            _ => {}
        }
        self.wrapped.forward(request).await
    }

    /// The engine reads a port from the plugin's output, and the plugin lives as long as that stream.
    async fn run_policy(&self, folder: &Path) -> Result<http::Response<Body>, Status> {
        let (port, server, policy) = match policy::start(folder, self.log.clone()).await {
            Ok(started) => started,
            Err(error) => {
                self.log.say(Line { severity: Severity::Error, text: format!("{error:#}") }).await;
                return Err(Status::invalid_argument("inlay cannot start the policy pack"));
            }
        };
        self.served().policies.push(policy);
        let port = RunPluginResponse { output: Some(Output::Stdout(format!("{port}\n").into())) };
        Ok(grpc::answer_stream(tokio_stream::once(port).chain(tokio_stream::pending()).map(move |message| {
            let _alive = &server;
            message
        })))
    }
}

/// Serves until the engine ends the plugin. The last argument is the engine's address.
pub async fn serve(arguments: Vec<String>) -> anyhow::Result<()> {
    let engine =
        arguments.last().context("this is a plugin for Pulumi to start: put `runtime: inlay` in Pulumi.yaml")?;
    let log = Log::new(engine)?;
    let language = Arc::new(Language { log, wrapped: WrappedHost::new(arguments), served: Mutex::default() });
    let (port, incoming) = plugin::listen().await?;
    let serving = language.clone();
    let service = tower::service_fn(move |request: http::Request<Body>| {
        let language = serving.clone();
        async move { Ok::<_, Infallible>(language.answer(request).await.unwrap_or_else(Status::into_http)) }
    });
    let ending = plugin::serve(port, Server::builder().serve_with_incoming(service, incoming)).await;

    let Served { transforms, policies } = std::mem::take(&mut *language.served());
    transforms.iter().for_each(|transform| transform.abandon());
    policies.iter().for_each(Policy::abandon);
    language.wrapped.stop().await;
    // Once this process has ended, the engine takes the rest for gone.
    if ending? == Ending::Orphaned || language.wrapped.left_work_unfinished() {
        crate::sys::descendants::kill();
    }
    Ok(())
}
