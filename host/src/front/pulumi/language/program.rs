//! `Run`: load the steps, register them, run the program, and report.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use parking_lot::Mutex;
use tonic::body::Body;
use tonic::{Code, Status};

use super::grpc;
use super::wrapped::WrappedHost;
use crate::base::diagnostic::Location;
use crate::front::pulumi::Plugins;
use crate::front::pulumi::charts::Charts;
use crate::front::pulumi::engine::Log;
use crate::front::pulumi::providers::EngineProviders;
use crate::front::pulumi::transform::StackTransform;
use crate::front::pulumi::wire::proto::{RunRequest, RunResponse};
use crate::model::Deployment;
use crate::model::value::Value;
use crate::project::{Project, StackConfig};
use crate::report::{Event, Line, Reporter, Settings, Severity, Verdict};
use crate::run::{Profile, Run};
use crate::steps::Steps;

/// Runs programs under their project's steps.
pub(super) struct Programs {
    settings: Settings,
    plugins: Plugins,
    log: Log,
    /// Each has a report to write and files to remove, however the plugin ends.
    transforms: Mutex<Vec<Arc<StackTransform>>>,
}

impl Programs {
    pub(super) fn new(settings: Settings, plugins: Plugins, log: Log) -> Self {
        Self { settings, plugins, log, transforms: Mutex::default() }
    }

    /// Answers the engine's call of `Run`.
    pub(super) async fn run(
        &self,
        call: http::Request<Body>,
        host: &WrappedHost,
    ) -> Result<http::Response<Body>, Status> {
        let (request, call) = grpc::peek::<RunRequest>(call).await?;
        let mut settings = self.log.shared_settings(&self.settings, request.dry_run);
        settings.file = settings.file.map(|file| root_of(&request).join(file));
        let reporter = Reporter::new(&settings);
        let transform = match self.register(request, host.language().await?, reporter).await {
            Ok(Some(transform)) => transform,
            Ok(None) => return host.forward(call).await,
            Err(error) => {
                self.log.error(&error).await;
                return Ok(bail());
            }
        };
        self.transforms.lock().push(transform.clone());

        let answered = async { grpc::peek_answer::<RunResponse>(host.forward(call).await?).await }.await;
        let succeeded = matches!(&answered, Ok((Some(answer), _)) if answer.error.is_empty() && !answer.bail);
        if !succeeded {
            transform.run.abandon(answered.as_ref().err().map_or("the program failed", Status::message));
        }
        let summary = transform.finish();
        if let Some(summary) = &summary {
            self.log.tell(&summary.events).await;
        }
        if succeeded && summary.is_none_or(|summary| summary.verdict != Verdict::Passed) {
            return Ok(bail());
        }
        answered.map(|(_, response)| response)
    }

    /// Registers the project's steps. If it has none, only a strict run has anything to say.
    async fn register(
        &self,
        request: RunRequest,
        language: String,
        mut reporter: Reporter,
    ) -> anyhow::Result<Option<Arc<StackTransform>>> {
        let monitor_address = request.monitor_address.clone();
        let providers = EngineProviders::new(&monitor_address, &request.config, &request.config_secret_keys);
        let charts = Charts::for_transform(providers.clone(), deployment_of(&request), self.plugins.clone());
        let loaded = tokio::task::spawn_blocking(move || load(&request, &language)).await??;
        let Loaded { steps, config, ignored_transforms } = loaded;
        reporter.learn_secrets(&config.secrets());
        for location in ignored_transforms {
            reporter.add(Event::IgnoredTransforms { location });
        }
        if steps.list.is_empty() && !reporter.is_strict() {
            self.log.tell(&reporter.take_events()).await;
            self.log.say(Line::new(Severity::Warning, "the project file has no `transforms:`")).await;
            return Ok(None);
        }
        let run = Run::new(steps, Profile::STACK, Some(Box::new(charts)), reporter);
        // The engine answers so when a policy blocks, and SDKs then end without a stack trace. Whatever their exit
        // status, the run's own verdict fails the update.
        StackTransform::register(run, providers, &monitor_address, self.log.clone(), Code::Unavailable).await.map(Some)
    }

    /// Ends the runs whose programs have not ended.
    pub(super) fn abandon(&self) {
        for transform in self.transforms.lock().iter() {
            transform.abandon();
        }
    }
}

struct Loaded {
    steps: Steps,
    config: StackConfig,
    /// The places of steps that are written where they have no effect.
    ignored_transforms: Vec<Location>,
}

fn load(request: &RunRequest, wrapped: &str) -> anyhow::Result<Loaded> {
    let project = Project::read(&Project::file_in(root_of(request)).context("cannot find the project's Pulumi.yaml")?)?;
    project.check_program()?;
    let language = project.language()?;
    ensure!(
        language == wrapped,
        "`main` lies outside the project, where `options.language: {language}` cannot be seen"
    );

    let deployment = deployment_of(request);
    let values = request.config.iter().map(|(key, text)| {
        let text = Value::from(text.as_str());
        (key.clone(), if request.config_secret_keys.contains(key) { text.into_secret() } else { text })
    });
    let config = StackConfig::new(&project, &deployment, &request.organization, values.collect());
    let steps = Steps::load(&project.steps(&config)?, &Profile::STACK.capabilities, deployment)?;
    Ok(Loaded { steps, config, ignored_transforms: project.ignored_transforms(&request.stack) })
}

fn deployment_of(request: &RunRequest) -> Deployment {
    Deployment {
        organization: request.organization.clone(),
        project: request.project.clone(),
        stack: request.stack.clone(),
        preview: request.dry_run,
        tags: None,
    }
}

fn root_of(request: &RunRequest) -> &Path {
    Path::new(request.info.as_ref().map_or(".", |info| &info.root_directory))
}

/// The answer that fails a run whose errors the user has been shown.
fn bail() -> http::Response<Body> {
    grpc::answer(RunResponse { error: String::new(), bail: true })
}
