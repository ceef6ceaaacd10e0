//! `Run`: load the steps, register them, run the program, and report.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use tonic::Status;
use tonic::body::Body;

use super::{Language, grpc};
use crate::front::pulumi::charts::Charts;
use crate::front::pulumi::transform::{Blocking, StackTransform, WAY_IN};
use crate::front::pulumi::wire::proto::{RunRequest, RunResponse};
use crate::model::Deployment;
use crate::model::value::Value;
use crate::project::{Project, StackConfig};
use crate::steps::{Line, Pipeline, Reporter, Severity};

pub(super) async fn run(language: &Language, request: http::Request<Body>) -> Result<http::Response<Body>, Status> {
    let (run, request) = grpc::peek::<RunRequest>(request).await?;
    let wrapped = language.wrapped.language().await?;
    let transform = match prepare(language, run, wrapped).await {
        Ok(transform) => transform,
        Err(error) => {
            language.log.say(Line { severity: Severity::Error, text: format!("{error:#}") }).await;
            return Ok(bail());
        }
    };
    let Some(transform) = transform else { return language.wrapped.forward(request).await };
    language.served().transforms.push(transform.clone());

    let answered = async { grpc::peek_answer::<RunResponse>(language.wrapped.forward(request).await?).await }.await;
    let succeeded = matches!(&answered, Ok((Some(answer), _)) if answer.error.is_empty() && !answer.bail);
    if let Err(status) = &answered {
        transform.fail_with(status.message().to_owned(), String::new());
    }
    let (lines, passed) = transform.conclude(succeeded);
    language.log.say_all(lines).await;
    if succeeded && !passed { Ok(bail()) } else { answered.map(|(_, response)| response) }
}

/// Registers the project's steps, if it has any.
async fn prepare(language: &Language, run: RunRequest, wrapped: String) -> anyhow::Result<Option<Arc<StackTransform>>> {
    let charts = Charts::new(&run.monitor_address, &run.config);
    let root = root_of(&run).to_owned();
    let pipeline = tokio::task::spawn_blocking(move || load(&run, &wrapped)).await??;
    if pipeline.steps().is_empty() {
        language.log.say(Line::new(Severity::Warning, "the project file has no `transforms:`")).await;
        return Ok(None);
    }
    let reporter =
        Reporter::new(pipeline.steps(), &root).shared_within(language.log.run_id(pipeline.deployment().preview));
    StackTransform::register(pipeline, reporter, Blocking::AtTheEnd, charts, language.log.clone()).await.map(Some)
}

fn load(run: &RunRequest, wrapped: &str) -> anyhow::Result<Pipeline> {
    let project = Project::read(&Project::file_in(root_of(run)).context("cannot find the project's Pulumi.yaml")?)?;
    project.check_program()?;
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

/// The answer that fails a run whose errors the user has been shown.
fn bail() -> http::Response<Body> {
    grpc::answer(RunResponse { error: String::new(), bail: true })
}
