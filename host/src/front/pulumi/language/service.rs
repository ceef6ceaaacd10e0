//! The language plugin's side of the protocol.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use parking_lot::Mutex;
use tokio_stream::StreamExt;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::Server;

use super::grpc;
use super::program::Programs;
use super::wrapped::WrappedHost;
use crate::front::pulumi::Plugins;
use crate::front::pulumi::engine::Log;
use crate::front::pulumi::plugin::{self, Ending};
use crate::front::pulumi::policy::{self, Policy};
use crate::front::pulumi::wire::proto::run_plugin_response::Output;
use crate::front::pulumi::wire::proto::{Empty, InstallDependenciesRequest, RunPluginRequest, RunPluginResponse};
use crate::project::{PolicyFile, Project};
use crate::report::Settings;
use crate::sys::descendants;

struct Language {
    wrapped: WrappedHost,
    programs: Programs,
    /// Each has a report to write, however the plugin ends.
    policies: Mutex<Vec<Policy>>,
    settings: Settings,
    plugins: Plugins,
    log: Log,
}

impl Language {
    async fn answer(&self, mut request: http::Request<Body>) -> Result<http::Response<Body>, Status> {
        match request.uri().path().strip_prefix("/pulumirpc.LanguageRuntime/") {
            Some("Run") => return self.programs.run(request, &self.wrapped).await,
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
                if folder.join(PolicyFile::NAME).is_file() && Project::file_in(&folder).is_none() {
                    return Ok(grpc::answer_stream(tokio_stream::empty::<Empty>()));
                }
            }
            _ => {}
        }
        self.wrapped.forward(request).await
    }

    /// The engine reads a port from the plugin's output, and the plugin lives as long as that stream.
    async fn run_policy(&self, folder: &Path) -> Result<http::Response<Body>, Status> {
        let (port, server, policy) =
            match policy::start(folder, self.settings.clone(), self.plugins.clone(), self.log.clone()).await {
                Ok(started) => started,
                Err(error) => {
                    self.log.error(&error).await;
                    return Err(Status::invalid_argument("inlay cannot start the policy pack"));
                }
            };
        self.policies.lock().push(policy);
        let port = RunPluginResponse { output: Some(Output::Stdout(format!("{port}\n").into())) };
        Ok(grpc::answer_stream(tokio_stream::once(port).chain(tokio_stream::pending()).map(move |message| {
            let _alive = &server;
            message
        })))
    }
}

/// Serves until the engine ends the plugin. The last argument is the engine's address.
pub async fn serve(arguments: Vec<String>, settings: Settings, plugins: Plugins) -> anyhow::Result<()> {
    let engine =
        arguments.last().context("this is a plugin for Pulumi to start: put `runtime: inlay` in Pulumi.yaml")?;
    let log = Log::new(engine)?;
    let language = Arc::new(Language {
        wrapped: WrappedHost::new(arguments, plugins.clone()),
        programs: Programs::new(settings.clone(), plugins.clone(), log.clone()),
        policies: Mutex::default(),
        settings,
        plugins,
        log,
    });
    let (port, incoming) = plugin::listen().await?;
    let serving = language.clone();
    let service = tower::service_fn(move |request: http::Request<Body>| {
        let language = serving.clone();
        async move { Ok::<_, Infallible>(language.answer(request).await.unwrap_or_else(Status::into_http)) }
    });
    let ending = plugin::serve(port, Server::builder().serve_with_incoming(service, incoming)).await;

    language.programs.abandon();
    language.policies.lock().iter().for_each(Policy::abandon);
    language.wrapped.stop().await;
    // Once this process has ended, the engine takes the rest for gone.
    if ending? == Ending::Orphaned || language.wrapped.left_work_unfinished() {
        descendants::kill();
    }
    Ok(())
}
