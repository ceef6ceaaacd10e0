//! The provider's side of the protocol.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use tokio::sync::OnceCell;
use tonic::transport::Server;
use tonic::{Code, Request, Response, Status};

use super::schema;
use crate::front::pulumi::charts::Charts;
use crate::front::pulumi::engine::{self, Log, without_directives};
use crate::front::pulumi::plugin::{self, Ending};
use crate::front::pulumi::providers::EngineProviders;
use crate::front::pulumi::transform::{STACK_HAS_CHART_OUTPUTS, StackTransform};
use crate::front::pulumi::wire::proto::resource_provider_server::{ResourceProvider, ResourceProviderServer};
use crate::front::pulumi::wire::proto::{
    ConfigureRequest, ConfigureResponse, ConstructRequest, ConstructResponse, Empty, GetSchemaRequest,
    GetSchemaResponse, InvokeRequest, InvokeResponse, PluginInfo, RegisterResourceRequest,
};
use crate::front::pulumi::wire::{MAX_MESSAGE_BYTES, properties};
use crate::front::pulumi::{Plugins, config, turns};
use crate::model::value::{Data, Marks, Value};
use crate::model::{Deployment, Resource};
use crate::report::{Reporter, Settings};
use crate::run::{Profile, Run};
use crate::steps::{Steps, TRANSFORMS_TYPE};
use crate::sys::descendants;

struct Provider {
    log: Log,
    settings: Settings,
    plugins: Plugins,
    /// One stack transform serves every component, so that their order is inlay's to keep.
    transform: OnceCell<Arc<StackTransform>>,
}

/// Serves until the engine ends the plugin. The last argument is the engine's address.
pub async fn serve(arguments: Vec<String>, settings: Settings, plugins: Plugins) -> anyhow::Result<()> {
    let engine = arguments.last().context("this is a plugin for Pulumi to start")?;
    let provider = Arc::new(Provider { log: Log::new(engine)?, settings, plugins, transform: OnceCell::new() });
    let service = ResourceProviderServer::from_arc(provider.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
    let (port, incoming) = plugin::listen().await?;
    let ending = plugin::serve(port, Server::builder().serve_with_incoming(service, incoming)).await;
    if let Some(transform) = provider.transform.get() {
        transform.abandon();
    }
    if ending? == Ending::Orphaned {
        descendants::kill();
    }
    Ok(())
}

impl Provider {
    /// Starts the run, when the first resource comes.
    async fn start(&self, request: &ConstructRequest) -> anyhow::Result<Arc<StackTransform>> {
        let mut reporter = Reporter::new(&self.log.shared_settings(&self.settings, request.dry_run));
        reporter.probe_file()?;
        reporter.learn_secrets(&config::secrets(&request.config, &request.config_secret_keys));
        let ConstructRequest { organization, project, stack, dry_run, monitor_endpoint, config, .. } = request;
        let deployment = Deployment {
            organization: organization.clone(),
            project: project.clone(),
            stack: stack.clone(),
            preview: *dry_run,
            tags: None,
        };
        let providers = EngineProviders::new(monitor_endpoint, config, &request.config_secret_keys);
        let charts = Charts::for_transform(providers.clone(), deployment.clone(), self.plugins.clone());
        let run = Run::new(Steps::none(deployment), Profile::TRANSFORMS, Some(Box::new(charts)), reporter);
        // Only the program can fail this run. The Node.js SDK takes the codes that spare a stack trace for a quiet end,
        // after which the engine would delete all that the program had not registered.
        StackTransform::register(run, providers, monitor_endpoint, self.log.clone(), Code::Aborted).await
    }

    async fn add_steps(&self, request: ConstructRequest) -> anyhow::Result<String> {
        let ConstructRequest { monitor_endpoint, r#type, name, parent, .. } = &request;
        ensure!(r#type == TRANSFORMS_TYPE, "inlay has no resource type `{}`", r#type);
        let run = self.transform.get_or_try_init(|| self.start(&request)).await?.run.clone();
        let urn = run.deployment().urn(parent, r#type, name);
        let transforms =
            Resource { urn, parent: Some(parent.clone()), ..Resource::new(r#type, name, inputs(&request)?) };
        if transforms.props.get(STACK_HAS_CHART_OUTPUTS).is_some() {
            run.note_outputs_carried_earlier();
        }
        let loading = run.clone();
        if let Err(diagnostic) = turns::take(move || loading.add_transforms(&transforms, Path::new(""))).await? {
            run.fail(diagnostic.into());
            self.log.tell(&run.take_events()).await;
            bail!("the steps of `{name}` are not valid");
        }
        let inputs = request.input_dependencies.values().flat_map(|dependencies| dependencies.urns.clone());
        let registration = RegisterResourceRequest {
            r#type: r#type.clone(),
            name: name.clone(),
            parent: parent.clone(),
            protect: request.protect,
            dependencies: inputs.chain(request.dependencies.clone()).collect(),
            aliases: request.aliases.clone(),
            alias_specs: true,
            ..RegisterResourceRequest::default()
        };
        engine::register_component(monitor_endpoint, registration).await
    }
}

/// The inputs of a `Transforms` resource. An SDK that sends no output values says only what the whole input depends on.
fn inputs(request: &ConstructRequest) -> anyhow::Result<Value> {
    let mut props = properties::decode(&request.inputs)?;
    let declared = request.input_dependencies.values().flat_map(|dependencies| &dependencies.urns);
    let declared = Marks { secret: false, dependencies: declared.map(|urn| urn.as_str().into()).collect() };
    if props.marks_within().dependencies.is_empty()
        && let Data::Map(inputs) = props.data_mut()
    {
        inputs.values_mut().for_each(|input| input.mark(&declared));
    }
    Ok(props)
}

#[tonic::async_trait]
impl ResourceProvider for Provider {
    async fn get_plugin_info(&self, _: Request<Empty>) -> Result<Response<PluginInfo>, Status> {
        Ok(Response::new(plugin::info()))
    }

    async fn get_schema(&self, _: Request<GetSchemaRequest>) -> Result<Response<GetSchemaResponse>, Status> {
        Ok(Response::new(GetSchemaResponse { schema: schema::package().to_string() }))
    }

    async fn configure(&self, request: Request<ConfigureRequest>) -> Result<Response<ConfigureResponse>, Status> {
        // Each provider is a process of its own, and between processes the order of steps would hang on timing.
        if request.get_ref().name.as_ref().is_some_and(|name| !name.starts_with("default")) {
            return Err(Status::invalid_argument("inlay has nothing to configure: leave out the explicit provider"));
        }
        let (accept_secrets, supports_preview, accept_resources, accept_outputs) = (true, true, true, true);
        Ok(Response::new(ConfigureResponse { accept_secrets, supports_preview, accept_resources, accept_outputs }))
    }

    async fn construct(&self, request: Request<ConstructRequest>) -> Result<Response<ConstructResponse>, Status> {
        let refuse = |error| Status::invalid_argument(without_directives(&format!("inlay: {error:#}")));
        Ok(Response::new(ConstructResponse { urn: self.add_steps(request.into_inner()).await.map_err(refuse)? }))
    }

    async fn invoke(&self, _: Request<InvokeRequest>) -> Result<Response<InvokeResponse>, Status> {
        Err(Status::unimplemented("inlay has no functions"))
    }

    /// A provider is not told when the program ends, but it is sent this before it is shut down.
    async fn cancel(&self, _: Request<Empty>) -> Result<Response<Empty>, Status> {
        if let Some(summary) = self.transform.get().and_then(|transform| transform.finish()) {
            self.log.tell(&summary.events).await;
        }
        Ok(Response::new(Empty {}))
    }
}
