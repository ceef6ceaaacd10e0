//! The Analyzer's side of the protocol.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use tokio::runtime::Handle;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tonic::transport::Server;
use tonic::{Request, Response, Status};

use super::configuration::{configure, enforcement_level, policy_severity};
use super::request;
use crate::base::terminal::printable;
use crate::front::pulumi::engine::{Log, without_directives};
use crate::front::pulumi::providers::Providers;
use crate::front::pulumi::wire::proto::analyzer_server::{Analyzer, AnalyzerServer};
use crate::front::pulumi::wire::proto::{
    AnalyzeDiagnostic, AnalyzeRequest, AnalyzeResponse, AnalyzeStackRequest, AnalyzerInfo,
    AnalyzerStackConfigureRequest, AnalyzerStackConfigureResponse, ConfigureAnalyzerRequest, Empty, EnforcementLevel,
    PluginInfo, PolicyInfo, RemediateResponse, Remediation,
};
use crate::front::pulumi::wire::{MAX_MESSAGE_BYTES, properties};
use crate::front::pulumi::{Charts, Plugins, config, plugin, turns};
use crate::model::Deployment;
use crate::model::call::Guidance;
use crate::model::value::Value;
use crate::project::PolicyFile;
use crate::report::policy::{self, Violation};
use crate::report::{Event, Reporter, Settings, Summary, Verdict};
use crate::run::{Decision, Profile, Run};
use crate::steps::{Step, Steps};

/// Serves the policy pack in `folder` on the port that is returned, until the task set is dropped.
pub async fn start(
    folder: &Path,
    settings: Settings,
    plugins: Plugins,
    log: Log,
) -> anyhow::Result<(u16, JoinSet<()>, Policy)> {
    settings.remove_earlier_report();
    let file = Arc::new(PolicyFile::read(&folder.join(PolicyFile::NAME))?);
    let service =
        Arc::new(Service { file, settings, plugins, log, set_up: Mutex::default(), judging: OnceLock::new() });
    let server = AnalyzerServer::from_arc(service.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
    let (port, incoming) = plugin::listen().await?;
    let mut tasks = JoinSet::new();
    tasks.spawn(async { _ = Server::builder().serve_with_incoming(server, incoming).await });
    Ok((port, tasks, Policy(service)))
}

/// A policy pack that has been served.
pub struct Policy(Arc<Service>);

impl Policy {
    /// Writes the report, if that is still to do.
    pub fn abandon(&self) {
        plugin::tell_failures(self.0.abandon());
    }
}

struct Service {
    file: Arc<PolicyFile>,
    settings: Settings,
    plugins: Plugins,
    log: Log,
    set_up: Mutex<SetUp>,
    /// Starts with the first resource, after which nothing may change the policies.
    judging: OnceLock<Arc<Judging>>,
}

#[derive(Default)]
struct SetUp {
    /// Nothing for stored state, for which the engine names no stack.
    deployment: Option<Deployment>,
    /// The secrets in that stack's config.
    secrets: Option<Value>,
    /// The steps as the file has them.
    written: Option<Steps>,
    configured: Option<Steps>,
}

struct Judging {
    run: Run,
    steps: Vec<Arc<Step>>,
    is_stored: bool,
}

fn refuse(error: impl std::fmt::Display) -> Status {
    Status::failed_precondition(without_directives(&format!("inlay: {error:#}")))
}

fn shown(text: &str) -> String {
    without_directives(&printable(text))
}

/// A step as a policy. What Pulumi keeps for a whole policy is that of the step's rule, if it has just one.
fn policy_info(step: &Step) -> PolicyInfo {
    let guidance = match step.rules().collect::<Vec<_>>()[..] {
        [only] => only.guidance.clone(),
        _ => Guidance::default(),
    };
    PolicyInfo {
        name: shown(&step.name),
        description: shown(&step.summary()),
        enforcement_level: enforcement_level(step.level).into(),
        severity: policy_severity(guidance.severity).into(),
        remediation_steps: shown(&guidance.remediation.unwrap_or_default()),
        url: shown(&guidance.url.unwrap_or_default()),
    }
}

impl Service {
    async fn written(&self, set_up: &mut SetUp) -> Result<Steps, Status> {
        if let Some(written) = &set_up.written {
            return Ok(written.clone());
        }
        // In stored state, as in a preview, a value may be unknown: one that is encrypted.
        let deployment = set_up.deployment.clone().unwrap_or(Deployment { preview: true, ..Deployment::default() });
        let file = self.file.clone();
        let loaded = turns::take(move || Steps::load(&file.steps, &Profile::POLICY.capabilities, deployment));
        Ok(set_up.written.insert(loaded.await.map_err(refuse)?.map_err(refuse)?).clone())
    }

    async fn steps(&self, set_up: &mut SetUp) -> Result<Steps, Status> {
        match &set_up.configured {
            Some(configured) => Ok(configured.clone()),
            None => self.written(set_up).await,
        }
    }

    /// The set-up, for as long as it may be changed.
    async fn set_up(&self) -> Result<tokio::sync::MutexGuard<'_, SetUp>, Status> {
        let set_up = self.set_up.lock().await;
        if self.judging.get().is_some() { Err(refuse("the policies are in use already")) } else { Ok(set_up) }
    }

    async fn judging(&self) -> Result<Arc<Judging>, Status> {
        let mut set_up = self.set_up.lock().await;
        if let Some(judging) = self.judging.get() {
            return Ok(judging.clone());
        }
        let steps = self.steps(&mut set_up).await?;
        steps.check_configured().map_err(refuse)?;
        let is_stored = set_up.deployment.is_none();
        let profile = if is_stored { Profile::POLICY_ON_STATE } else { Profile::POLICY };
        let mut reporter = Reporter::new(&self.log.shared_settings(&self.settings, steps.deployment.preview));
        if let Some(secrets) = &set_up.secrets {
            reporter.learn_secrets(secrets);
        }
        let source = if is_stored { Providers::Stored } else { Providers::Shown };
        let charts = Charts::new(source, steps.deployment.clone(), self.plugins.clone(), Handle::current());
        let list = steps.list.clone();
        let run = Run::new(steps, profile, Some(Box::new(charts)), reporter);
        let judging = Judging { run, steps: list, is_stored };
        Ok(self.judging.get_or_init(|| Arc::new(judging)).clone())
    }

    /// Runs `work` off the async threads, one for each core at a time.
    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Judging) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<(Arc<Judging>, T), Status> {
        let judging = self.judging().await?;
        let working = judging.clone();
        Ok((judging, turns::take(move || work(&working)).await.map_err(refuse)?.map_err(refuse)?))
    }

    /// The violations among `events`. The other events go to the log.
    async fn violations(&self, judging: &Judging, events: &[Event]) -> Vec<Violation> {
        let mut all = Vec::new();
        // A failure is a violation on each resource that it stops.
        for event in events.iter().filter(|event| !matches!(event, Event::Failed(_))) {
            let own = policy::violations(event, !judging.is_stored);
            if own.is_empty() {
                self.log.tell(std::slice::from_ref(event)).await;
            }
            all.extend(own);
        }
        all
    }

    fn respond(&self, judging: &Judging, violations: Vec<Violation>) -> Response<AnalyzeResponse> {
        let diagnostics = violations.into_iter().map(|violation| self.diagnostic(violation, judging)).collect();
        Response::new(AnalyzeResponse { diagnostics })
    }

    fn diagnostic(
        &self,
        Violation { step, urn, message, blocks, severity }: Violation,
        judging: &Judging,
    ) -> AnalyzeDiagnostic {
        let summary = judging.steps.iter().find(|known| known.name == step).map(|step| step.summary());
        AnalyzeDiagnostic {
            policy_name: shown(&step),
            policy_pack_name: shown(&self.file.name),
            policy_pack_version: shown(&self.file.version),
            description: shown(&summary.unwrap_or_default()),
            message: without_directives(&message),
            enforcement_level: if blocks { EnforcementLevel::Mandatory } else { EnforcementLevel::Advisory }.into(),
            severity: policy_severity(severity).into(),
            urn,
        }
    }

    /// Ends a run that has started and not ended. The engine does not ask about the stack after a blocked update.
    fn abandon(&self) -> Option<Summary> {
        let run = &self.judging.get()?.run;
        run.abandon(plugin::ENDED_EARLY);
        run.finish_once()
    }
}

#[tonic::async_trait]
impl Analyzer for Service {
    async fn get_plugin_info(&self, _: Request<Empty>) -> Result<Response<PluginInfo>, Status> {
        Ok(Response::new(plugin::info()))
    }

    async fn configure_stack(
        &self,
        request: Request<AnalyzerStackConfigureRequest>,
    ) -> Result<Response<AnalyzerStackConfigureResponse>, Status> {
        let AnalyzerStackConfigureRequest { stack, project, organization, dry_run, config, config_secret_keys, tags } =
            request.into_inner();
        if !stack.is_empty() {
            let deployment = Some(Deployment { organization, project, stack, preview: dry_run, tags: Some(tags) });
            let secrets = Some(config::secrets(&config, &config_secret_keys));
            *self.set_up().await? = SetUp { deployment, secrets, ..SetUp::default() };
        }
        Ok(Response::new(AnalyzerStackConfigureResponse {}))
    }

    async fn get_analyzer_info(&self, _: Request<Empty>) -> Result<Response<AnalyzerInfo>, Status> {
        let steps = self.steps(&mut *self.set_up.lock().await).await?;
        let policies = steps.list.iter().map(|step| policy_info(step));
        let (name, version) = (shown(&self.file.name), shown(&self.file.version));
        Ok(Response::new(AnalyzerInfo { name, version, policies: policies.collect(), supports_config: true }))
    }

    async fn configure(&self, request: Request<ConfigureAnalyzerRequest>) -> Result<Response<Empty>, Status> {
        let mut set_up = self.set_up().await?;
        let written = self.written(&mut set_up).await?;
        let configured = turns::take(move || configure(&written, &request.get_ref().policy_config));
        set_up.configured = Some(configured.await.map_err(refuse)?.map_err(refuse)?);
        Ok(Response::new(Empty {}))
    }

    async fn remediate(&self, request: Request<AnalyzeRequest>) -> Result<Response<RemediateResponse>, Status> {
        let remediated = self.in_turn(|judging| {
            let resource = request::resource(request.into_inner(), judging.is_stored)?;
            // A step that fails here fails again when it judges the resource, which is where the engine can be told.
            Ok(judging.run.remediate(resource).unwrap_or_default())
        });
        let (_, remediations) = remediated.await?;
        let remediations = remediations.into_iter().map(|remediation| Remediation {
            policy_name: shown(&remediation.step.name),
            policy_pack_name: shown(&self.file.name),
            policy_pack_version: shown(&self.file.version),
            description: shown(&remediation.step.summary()),
            properties: properties::encode(&remediation.props),
        });
        Ok(Response::new(RemediateResponse { remediations: remediations.collect() }))
    }

    async fn analyze(&self, request: Request<AnalyzeRequest>) -> Result<Response<AnalyzeResponse>, Status> {
        let request = request.into_inner();
        let urn = request.urn.clone();
        let judged = self.in_turn(|judging| {
            let resource = request::resource(request, judging.is_stored)?;
            Ok(judging.run.judge(resource))
        });
        let (judging, judged) = judged.await?;
        let mut violations;
        match judged {
            Ok(Decision { outcome, objects, events, .. }) => {
                violations = self.violations(&judging, &events).await;
                violations.extend(objects.iter().chain([&outcome]).flat_map(policy::exemptions));
                policy::move_to_release(&mut violations, &urn, &objects);
            }
            Err(failure) => {
                let violation = policy::of_failure(&failure, &urn).ok_or_else(|| refuse(&failure))?;
                violations = self.violations(&judging, &judging.run.take_events()).await;
                violations.push(violation);
            }
        }
        Ok(self.respond(&judging, violations))
    }

    async fn analyze_stack(&self, request: Request<AnalyzeStackRequest>) -> Result<Response<AnalyzeResponse>, Status> {
        let resources = request.into_inner().resources;
        let urns: HashSet<String> = resources.iter().map(|resource| resource.urn.clone()).collect();
        let finished = self.in_turn(|judging| {
            for resource in resources {
                judging.run.take_deployed(&request::deployed(resource, judging.is_stored)?);
            }
            Ok(judging.run.finish_once())
        });
        let (judging, Some(summary)) = finished.await? else { return Err(refuse(plugin::ENDED_EARLY)) };
        if summary.verdict == Verdict::BadInput {
            self.log.tell(&summary.events).await;
            return Err(refuse("the run has no report"));
        }
        let mut violations = self.violations(&judging, &summary.events).await;
        // The engine knows no object of a Release.
        let subjects = summary.events.iter().filter_map(Event::subject).filter(|subject| !urns.contains(&subject.urn));
        let labels: HashMap<_, _> = subjects.map(|subject| (subject.urn.clone(), &subject.label)).collect();
        for violation in &mut violations {
            if let Some(label) = labels.get(&violation.urn) {
                violation.move_to("", label);
            }
        }
        // A step that has waited for every resource may fail only now.
        for event in &summary.events {
            if let Event::Failed(failure) = event {
                violations.extend(policy::of_failure(failure, ""));
            }
        }
        Ok(self.respond(&judging, violations))
    }

    /// The engine sends this before it ends the plugin, while it still shows what is logged.
    async fn cancel(&self, _: Request<Empty>) -> Result<Response<Empty>, Status> {
        if let Some(summary) = self.abandon() {
            self.log.tell(&summary.events).await;
        }
        Ok(Response::new(Empty {}))
    }
}
