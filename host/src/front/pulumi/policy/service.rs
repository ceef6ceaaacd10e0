//! The Analyzer's side of the protocol.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tonic::transport::Server;
use tonic::{Request, Response, Status};

use super::analyzer::{Analyzer, Override, Verdict};
use super::{FILE, PolicyFile, WAY_IN};
use crate::base::terminal::printable;
use crate::front::pulumi::engine::{Log, without_directives};
use crate::front::pulumi::plugin;
use crate::front::pulumi::turns;
use crate::front::pulumi::wire::proto::analyzer_server::{self, AnalyzerServer};
use crate::front::pulumi::wire::proto::{
    AnalyzeDiagnostic, AnalyzeRequest, AnalyzeResponse, AnalyzeStackRequest, AnalyzerInfo,
    AnalyzerStackConfigureRequest, AnalyzerStackConfigureResponse, ConfigureAnalyzerRequest, Empty, EnforcementLevel,
    PluginInfo, PolicyInfo, RemediateResponse, Remediation,
};
use crate::front::pulumi::wire::{MAX_MESSAGE_BYTES, options, properties};
use crate::model::{Class, Deployment, Resource, STACK_TYPE};
use crate::steps::{Level, Pipeline, Step};

const LEVELS: [(Level, EnforcementLevel); 4] = [
    (Level::Advisory, EnforcementLevel::Advisory),
    (Level::Mandatory, EnforcementLevel::Mandatory),
    (Level::Disabled, EnforcementLevel::Disabled),
    (Level::Remediate, EnforcementLevel::Remediate),
];

/// Serves the policy pack in `folder` on the port that is returned, until the task set is dropped.
pub async fn start(folder: &Path, log: Log) -> anyhow::Result<(u16, JoinSet<()>, Policy)> {
    let file = Arc::new(PolicyFile::read(&folder.join(FILE))?);
    let policy = Policy(Arc::new(Service { file, log, set_up: Mutex::default() }));
    let service = AnalyzerServer::from_arc(policy.0.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
    let (port, incoming) = plugin::listen().await?;
    let mut tasks = JoinSet::new();
    tasks.spawn(async { _ = Server::builder().serve_with_incoming(service, incoming).await });
    Ok((port, tasks, policy))
}

/// A policy pack that has been served.
pub struct Policy(Arc<Service>);

impl Policy {
    /// Writes the report, if that is still to do. The engine does not ask about the stack after a blocked update.
    pub fn abandon(&self) {
        // The lock is held for longer than a moment only while packs load, when there is nothing to report.
        let analyzer = self.0.set_up.try_lock().ok().and_then(|set_up| set_up.analyzer.clone());
        if let Some(Err(error)) = analyzer.map(|analyzer| analyzer.conclude(Some(plugin::ENDED_EARLY.to_owned()))) {
            crate::base::terminal::tell(&format!("inlay: {error:#}"));
        }
    }
}

struct Service {
    file: Arc<PolicyFile>,
    log: Log,
    set_up: Mutex<SetUp>,
}

/// The engine names the stack, asks for the policies, and then configures them.
#[derive(Default)]
struct SetUp {
    deployment: Deployment,
    /// The steps as the file has them, kept so that configuring them loads no pack again.
    written: Option<Arc<Pipeline>>,
    analyzer: Option<Arc<Analyzer>>,
    /// Whether a resource has been judged, after which nothing may change the policies.
    in_use: bool,
}

fn refuse(error: impl std::fmt::Display) -> Status {
    Status::failed_precondition(without_directives(&format!("inlay: {error:#}")))
}

fn shown(text: &str) -> String {
    without_directives(&printable(text))
}

impl Service {
    async fn load(&self, set_up: &mut SetUp, overrides: BTreeMap<String, Override>) -> Result<Arc<Analyzer>, Status> {
        if set_up.in_use {
            return Err(refuse("the policies are in use already"));
        }
        let (file, deployment, written) = (self.file.clone(), set_up.deployment.clone(), set_up.written.take());
        let run_id = self.log.run_id(deployment.preview);
        let loaded = turns::take(move || {
            let written = written.map_or_else(|| Pipeline::load(&file.steps, WAY_IN, deployment).map(Arc::new), Ok)?;
            Analyzer::new(&written, &overrides, run_id).map(|analyzer| (written, analyzer))
        });
        let (written, analyzer) = loaded.await.map_err(refuse)?.map_err(refuse)?;
        set_up.written = Some(written);
        Ok(set_up.analyzer.insert(Arc::new(analyzer)).clone())
    }

    /// Runs `work` off the async threads, one for each core at a time.
    async fn judge<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Analyzer) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, Status> {
        let analyzer = {
            let mut set_up = self.set_up.lock().await;
            set_up.in_use = true;
            set_up.analyzer.clone().ok_or_else(|| refuse("the engine has not asked for the policies"))?
        };
        turns::take(move || work(&analyzer)).await.map_err(refuse)?.map_err(refuse)
    }

    fn respond(&self, verdicts: Vec<Verdict>) -> Response<AnalyzeResponse> {
        let diagnostics = verdicts.into_iter().map(|Verdict { step, urn, message, blocks }| AnalyzeDiagnostic {
            policy_name: shown(&step.name),
            policy_pack_name: shown(&self.file.name),
            policy_pack_version: shown(&self.file.version),
            description: description(&step),
            message: without_directives(&message),
            enforcement_level: if blocks { EnforcementLevel::Mandatory } else { EnforcementLevel::Advisory }.into(),
            urn,
        });
        Response::new(AnalyzeResponse { diagnostics: diagnostics.collect() })
    }
}

fn description(step: &Step) -> String {
    shown(&step.summary())
}

/// The resource that `request` is about, unless it is the stack.
fn resource(analyzer: &Analyzer, request: AnalyzeRequest) -> anyhow::Result<Option<Resource>> {
    let AnalyzeRequest { r#type, properties, urn, name, options, provider } = request;
    let options = options.unwrap_or_default();
    let mut resource = Resource::new(r#type, name, properties::decode(&properties)?);
    if provider.is_none() && resource.class == Class::Custom {
        resource.class = Class::Component;
    }
    (resource.urn, resource.options, resource.parent) = (urn, options::of_policy(&options), Some(options.parent));
    analyzer.place(&mut resource);
    Ok((resource.type_token != STACK_TYPE).then_some(resource))
}

#[tonic::async_trait]
impl analyzer_server::Analyzer for Service {
    async fn get_plugin_info(&self, _: Request<Empty>) -> Result<Response<PluginInfo>, Status> {
        Ok(Response::new(plugin::info()))
    }

    async fn configure_stack(
        &self,
        request: Request<AnalyzerStackConfigureRequest>,
    ) -> Result<Response<AnalyzerStackConfigureResponse>, Status> {
        let AnalyzerStackConfigureRequest { stack, project, dry_run } = request.into_inner();
        let mut set_up = self.set_up.lock().await;
        (set_up.deployment, set_up.written) = (Deployment { project, stack, preview: dry_run }, None);
        Ok(Response::new(AnalyzerStackConfigureResponse {}))
    }

    async fn get_analyzer_info(&self, _: Request<Empty>) -> Result<Response<AnalyzerInfo>, Status> {
        let mut set_up = self.set_up.lock().await;
        let analyzer = match set_up.analyzer.clone() {
            Some(analyzer) => analyzer,
            None => self.load(&mut set_up, BTreeMap::new()).await?,
        };
        let policies = analyzer.steps().map(|step| PolicyInfo {
            name: shown(&step.name),
            description: description(step),
            enforcement_level: LEVELS.iter().find(|(ours, _)| *ours == step.level).map_or(0, |(_, it)| (*it).into()),
        });
        let (name, version) = (shown(&self.file.name), shown(&self.file.version));
        Ok(Response::new(AnalyzerInfo { name, version, policies: policies.collect(), supports_config: true }))
    }

    /// The engine does nothing with levels, not even `disabled`: they are ours to apply.
    async fn configure(&self, request: Request<ConfigureAnalyzerRequest>) -> Result<Response<Empty>, Status> {
        let overrides = request.into_inner().policy_config.into_iter().map(|(name, config)| {
            let level = LEVELS.iter().find(|(_, theirs)| config.enforcement_level == i32::from(*theirs));
            let (level, _) = *level.ok_or_else(|| refuse("the engine names a level that inlay does not know"))?;
            Ok((name, Override { level, settings: properties::decode(&config.properties).map_err(refuse)? }))
        });
        self.load(&mut *self.set_up.lock().await, overrides.collect::<Result<_, Status>>()?).await?;
        Ok(Response::new(Empty {}))
    }

    async fn remediate(&self, request: Request<AnalyzeRequest>) -> Result<Response<RemediateResponse>, Status> {
        let remediated =
            self.judge(|analyzer| Ok(resource(analyzer, request.into_inner())?.map(|it| analyzer.remediate(it))));
        let remediations = remediated.await?.into_iter().flatten().map(|(step, props)| Remediation {
            policy_name: shown(&step.name),
            policy_pack_name: shown(&self.file.name),
            policy_pack_version: shown(&self.file.version),
            description: description(&step),
            properties: properties::encode(&props),
        });
        Ok(Response::new(RemediateResponse { remediations: remediations.collect() }))
    }

    async fn analyze(&self, request: Request<AnalyzeRequest>) -> Result<Response<AnalyzeResponse>, Status> {
        let analyzed =
            self.judge(|analyzer| Ok(resource(analyzer, request.into_inner())?.map(|it| analyzer.analyze(&it))));
        let (verdicts, lines) = analyzed.await?.unwrap_or_default();
        self.log.say_all(lines).await;
        Ok(self.respond(verdicts))
    }

    async fn analyze_stack(&self, request: Request<AnalyzeStackRequest>) -> Result<Response<AnalyzeResponse>, Status> {
        let analyzed = self.judge(|analyzer| {
            let resources = request.into_inner().resources.into_iter().map(|it| {
                let outputs = properties::decode(&it.properties)?;
                Ok(Resource { urn: it.urn, parent: Some(it.parent), ..Resource::new(it.r#type, it.name, outputs) })
            });
            let verdicts = analyzer.analyze_stack(&resources.collect::<anyhow::Result<Vec<_>>>()?);
            let lines = analyzer.conclude(verdicts.first().map(|dropped| dropped.message.clone()))?;
            Ok((verdicts, lines))
        });
        let (verdicts, lines) = analyzed.await?;
        self.log.say_all(lines).await;
        Ok(self.respond(verdicts))
    }
}
