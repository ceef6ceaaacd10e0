//! `runtime: inlay`: a language plugin that stands in front of the real one.
//!
//! Calls are forwarded as HTTP/2 requests, undecoded, so methods and fields that Pulumi adds later
//! pass through too. Only `Run` is looked at: inlay registers its stack transform first.

mod run;
mod wrapped;

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::Context;
use tonic::body::Body;
use tonic::transport::Server;

use self::wrapped::WrappedHost;
use super::engine::Log;
use super::plugin;

const RUN: &str = "/pulumirpc.LanguageRuntime/Run";

struct Language {
    wrapped: WrappedHost,
    log: Log,
}

/// Serves until the engine ends the plugin. The last argument is the engine's address.
pub async fn serve(arguments: Vec<String>) -> anyhow::Result<()> {
    let engine =
        arguments.last().context("this is a plugin for Pulumi to start: put `runtime: inlay` in Pulumi.yaml")?;
    let language = Arc::new(Language { log: Log::new(engine)?, wrapped: WrappedHost::new(arguments) });
    let (port, incoming) = plugin::listen().await?;
    let serving = language.clone();
    let service = tower::service_fn(move |request: http::Request<Body>| {
        let language = serving.clone();
        async move {
            let response = match request.uri().path() {
                RUN => run::run(&language, request).await,
                _ => language.wrapped.forward(request).await,
            };
            Ok::<_, Infallible>(response.unwrap_or_else(tonic::Status::into_http))
        }
    });
    let ended = tokio::select! {
        served = Server::builder().serve_with_incoming(service, incoming) => served.context("the gRPC server failed"),
        ended = plugin::announce_and_wait(port) => ended,
    };
    language.wrapped.stop().await;
    ended
}
