//! `Run`: load the steps, register them, run the program, and report.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use prost::Message;
use tonic::Status;
use tonic::body::Body;

use super::Language;
use crate::call::Deployment;
use crate::pipeline::{Line, Pipeline, Reporter, Severity};
use crate::project::{Project, StackConfig};
use crate::pulumi::transform::{StackTransform, WAY_IN};
use crate::pulumi::wire::MAX_MESSAGE_BYTES;
use crate::pulumi::wire::proto::{RunRequest, RunResponse};
use crate::value::Value;

/// The bytes before a gRPC message: a flag for compression, which Pulumi does not use, and the length.
const FRAME_HEADER: usize = 5;

pub(super) async fn run(language: &Language, request: http::Request<Body>) -> Result<http::Response<Body>, Status> {
    let (head, body) = request.into_parts();
    let frame = Limited::new(body, MAX_MESSAGE_BYTES).collect().await.map_err(Status::from_error)?.to_bytes();
    let run: RunRequest = unframe(&frame).ok_or_else(|| Status::invalid_argument("inlay cannot read the request"))?;
    let (wrapped, _) = language.wrapped.connect().await?;
    let transform = match prepare(language, run, wrapped).await {
        Ok(transform) => transform,
        Err(error) => {
            language.log.say(Line { severity: Severity::Error, text: format!("{error:#}") }).await;
            return Ok(bail());
        }
    };

    let forwarded = language.wrapped.forward(http::Request::from_parts(head, Body::new(Full::new(frame)))).await?;
    let Some(transform) = transform else { return Ok(forwarded) };
    let (head, body) = forwarded.into_parts();
    let body = body.collect().await?;
    let trailers = body.trailers().cloned();
    let frame = body.to_bytes();
    let succeeded = unframe(&frame).is_some_and(|response: RunResponse| response.error.is_empty() && !response.bail);
    if !transform.conclude(succeeded).await && succeeded {
        return Ok(bail());
    }
    Ok(http::Response::from_parts(head, with_trailers(frame, trailers)))
}

/// Registers the project's steps, if it has any.
async fn prepare(language: &Language, run: RunRequest, wrapped: String) -> anyhow::Result<Option<Arc<StackTransform>>> {
    let monitor_address = run.monitor_address.clone();
    let root = root_of(&run).to_owned();
    let pipeline = tokio::task::spawn_blocking(move || load(&run, &wrapped)).await??;
    if pipeline.steps().is_empty() {
        language.log.say(Line::new(Severity::Warning, "the project has no `transforms:`, so nothing is patched")).await;
        return Ok(None);
    }
    let reporter = Reporter::new(pipeline.steps(), &root);
    StackTransform::register(pipeline, reporter, &monitor_address, language.log.clone()).await.map(Some)
}

fn load(run: &RunRequest, wrapped: &str) -> anyhow::Result<Pipeline> {
    let project = Project::read(&Project::file_in(root_of(run)).context("cannot find the project's Pulumi.yaml")?)?;
    let language = project.language()?;
    ensure!(
        language == wrapped,
        "`main` lies outside the project, where `options.language: {language}` cannot be seen"
    );

    let deployment = Deployment { project: run.project.clone(), stack: run.stack.clone(), preview: run.dry_run };
    let values = run.config.iter().map(|(key, text)| {
        let text = Value::from(text.as_str());
        (key.clone(), if run.config_secret_keys.contains(key) { text.into_secret() } else { text })
    });
    let config = StackConfig::new(&project, &deployment, &run.organization, values.collect());
    Ok(Pipeline::load(&project.steps(&config)?, WAY_IN, deployment.clone())?)
}

fn root_of(run: &RunRequest) -> &Path {
    Path::new(run.info.as_ref().map_or(".", |info| &info.root_directory))
}

fn unframe<M: Message + Default>(frame: &Bytes) -> Option<M> {
    M::decode(frame.get(FRAME_HEADER..).filter(|_| frame[0] == 0)?).ok()
}

/// The answer that fails a run whose errors the user has been shown.
fn bail() -> http::Response<Body> {
    let message = RunResponse { error: String::new(), bail: true }.encode_to_vec();
    let frame = [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat();
    let trailers = http::HeaderMap::from_iter([(Status::GRPC_STATUS, 0.into())]);
    let mut response = http::Response::new(with_trailers(frame.into(), Some(trailers)));
    response.headers_mut().insert(http::header::CONTENT_TYPE, tonic::metadata::GRPC_CONTENT_TYPE);
    response
}

fn with_trailers(frame: Bytes, trailers: Option<http::HeaderMap>) -> Body {
    match trailers {
        Some(trailers) => Body::new(Full::new(frame).with_trailers(async { Some(Ok(trailers)) })),
        // A call that failed at once has its status in the headers.
        None => Body::empty(),
    }
}
