//! `inlay:index:Transforms`: a provider whose one component holds steps, for programs in any language.

mod schema;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use tokio::sync::OnceCell;
use tonic::transport::Server;
use tonic::{Request, Response, Status};

use super::charts::Charts;
use super::engine::{self, Log, without_directives};
use super::plugin::{self, Ending};
use super::transform::{Blocking, StackTransform, WAY_IN};
use super::wire::proto::resource_provider_server::{ResourceProvider, ResourceProviderServer};
use super::wire::proto::{
    ConfigureRequest, ConfigureResponse, ConstructRequest, ConstructResponse, Empty, GetSchemaRequest,
    GetSchemaResponse, PluginInfo, RegisterResourceRequest,
};
use super::wire::{MAX_MESSAGE_BYTES, properties};
use crate::model::value::{Data, Marks};
use crate::model::{Deployment, Resource};
use crate::steps::{Line, Pipeline, Reporter, Severity, TRANSFORMS_TYPE};

struct Provider {
    log: Log,
    /// One stack transform serves every component, so that their order is inlay's to keep.
    transform: OnceCell<Arc<StackTransform>>,
}

/// Serves until the engine ends the plugin. The last argument is the engine's address.
pub async fn serve(arguments: Vec<String>) -> anyhow::Result<()> {
    let engine = arguments.last().context("this is a plugin for Pulumi to start")?;
    let provider = Arc::new(Provider { log: Log::new(engine)?, transform: OnceCell::new() });
    let service = ResourceProviderServer::from_arc(provider.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
    let (port, incoming) = plugin::listen().await?;
    let ending = plugin::serve(port, Server::builder().serve_with_incoming(service, incoming)).await;
    if let Some(transform) = provider.transform.get() {
        transform.abandon();
    }
    if ending? == Ending::Orphaned {
        crate::sys::descendants::kill();
    }
    Ok(())
}

impl Provider {
    async fn add_steps(&self, request: ConstructRequest) -> anyhow::Result<String> {
        let ConstructRequest { project, stack, dry_run, monitor_endpoint, r#type, name, parent, .. } = &request;
        ensure!(r#type == TRANSFORMS_TYPE, "inlay has no resource type `{}`", r#type);
        let deployment = Deployment { project: project.clone(), stack: stack.clone(), preview: *dry_run };
        let mut props = properties::decode(&request.inputs)?;
        let declared = request.input_dependencies.values().flat_map(|dependencies| &dependencies.urns);
        let declared = Marks { secret: false, dependencies: declared.map(|urn| urn.as_str().into()).collect() };
        // An SDK that sends no output values says only what the whole input depends on.
        if let (true, Data::Map(inputs)) = (props.marks_within().dependencies.is_empty(), props.data_mut()) {
            inputs.values_mut().for_each(|input| input.mark(&declared));
        }
        let urn = deployment.urn(parent, r#type, name);
        let component = Resource { urn, parent: Some(parent.clone()), ..Resource::new(r#type, name, props) };

        let start = || async {
            let reporter = Reporter::new(&[], Path::new("")).shared_within(self.log.run_id(*dry_run));
            reporter.probe_file()?;
            let (pipeline, charts) =
                (Pipeline::empty(WAY_IN, deployment), Charts::new(monitor_endpoint, &request.config));
            StackTransform::register(pipeline, reporter, Blocking::AtOnce, charts, self.log.clone()).await
        };
        let transform = self.transform.get_or_try_init(start).await?.clone();
        if let Err(diagnostic) = super::turns::take(move || transform.add_component(&component)).await? {
            self.log.say(Line { severity: Severity::Error, text: diagnostic.to_string() }).await;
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

    /// A provider is not told when the program ends, but it is sent this before it is shut down.
    async fn cancel(&self, _: Request<Empty>) -> Result<Response<Empty>, Status> {
        let lines = self.transform.get().map(|transform| transform.conclude(true).0);
        self.log.say_all(lines.unwrap_or_default()).await;
        Ok(Response::new(Empty {}))
    }
}
