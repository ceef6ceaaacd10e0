//! Rendering a chart with a private copy of the real Kubernetes provider, which needs no `helm`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use parking_lot::Mutex;
use tokio::task::JoinSet;
use tonic::transport::{Channel, Server};
use tonic::{Request, Response, Status};

use super::plugin;
use super::started::Started;
use super::wire::proto::engine_server::{Engine, EngineServer};
use super::wire::proto::resource_monitor_server::{ResourceMonitor, ResourceMonitorServer};
use super::wire::proto::resource_provider_client::ResourceProviderClient;
use super::wire::proto::{
    Callback, ConfigureRequest, ConstructRequest, Empty, InvokeRequest, LogRequest, RegisterResourceOutputsRequest,
    RegisterResourceRequest, RegisterResourceResponse, ResourceInvokeRequest, ResourceInvokeResponse,
    SupportsFeatureRequest, SupportsFeatureResponse,
};
use super::wire::{MAX_MESSAGE_BYTES, properties};
use crate::kubernetes::chart::PROVIDER_ENDED;
use crate::model::value::{Map, Secrets, Value};
use crate::model::{Deployment, Resource};

/// A configured provider whose engine only takes notes.
pub struct Renderer {
    provider: Started,
    recorder: Arc<Recorder>,
    address: String,
    _server: JoinSet<()>,
}

impl Renderer {
    /// Starts the provider `program` with `config`, which is a provider resource's inputs.
    pub async fn start(program: &Path, config: &Map, deployment: &Deployment) -> anyhow::Result<Self> {
        let recorder = Arc::new(Recorder { deployment: deployment.clone(), children: Mutex::default() });
        let (port, incoming) = plugin::listen().await?;
        let monitor = ResourceMonitorServer::from_arc(recorder.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
        let router = Server::builder().add_service(monitor).add_service(EngineServer::from_arc(recorder.clone()));
        let mut server = JoinSet::new();
        server.spawn(async { _ = router.serve_with_incoming(incoming).await });

        let address = format!("127.0.0.1:{port}");
        let provider = Started::start(program, std::slice::from_ref(&address)).await?;
        let as_text =
            |value: &Value| value.spelling().map_or_else(|| value.to_json(Secrets::Expose).to_string(), String::from);
        let variables: BTreeMap<_, _> =
            config.iter().map(|(key, it)| (format!("kubernetes:config:{key}"), as_text(it))).collect();
        let args = properties::encode(&config.clone().into());
        let request = ConfigureRequest { variables, args, accept_secrets: true, accept_resources: true, name: None };
        // Its message could quote a kubeconfig.
        let configured = ResourceProviderClient::new(provider.channel.clone()).configure(request).await;
        configured.ok().context("a copy of its provider cannot be configured")?;
        Ok(Self { provider, recorder, address, _server: server })
    }

    /// The children that `chart` would have with these `inputs`.
    pub async fn render(&self, chart: &Resource, inputs: &Value) -> Result<Vec<Resource>, String> {
        let request = ConstructRequest {
            project: self.recorder.deployment.project.clone(),
            stack: self.recorder.deployment.stack.clone(),
            dry_run: true,
            monitor_endpoint: self.address.clone(),
            r#type: chart.type_token.clone(),
            name: chart.name.clone(),
            inputs: properties::encode(inputs),
            ..ConstructRequest::default()
        };
        let constructed = self.client().construct(request).await;
        let children = std::mem::take(&mut *self.recorder.children.lock());
        match constructed {
            Ok(_) => Ok(children),
            Err(status) => Err(self.cause_of(&status).await),
        }
    }

    /// What the provider's function `token` returns for these `arguments`. The error may hold a secret.
    pub async fn invoke(&self, token: &str, arguments: &Value) -> Result<Value, String> {
        let request = InvokeRequest { tok: token.to_owned(), args: properties::encode(arguments) };
        match self.client().invoke(request).await {
            Ok(answer) => properties::decode(&answer.into_inner().r#return).map_err(|error| error.to_string()),
            Err(status) => Err(self.cause_of(&status).await),
        }
    }

    fn client(&self) -> ResourceProviderClient<Channel> {
        ResourceProviderClient::new(self.provider.channel.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES)
    }

    async fn cause_of(&self, status: &Status) -> String {
        // A status that the provider sent has no source.
        let ended = if std::error::Error::source(status).is_some() { self.provider.exit_status().await } else { None };
        ended.map_or_else(|| status.message().to_owned(), |ended| format!("{PROVIDER_ENDED} ({ended})"))
    }

    /// Ends the provider.
    pub async fn stop(&self) {
        self.provider.interrupt().await;
        self.provider.wait_or_kill().await;
    }
}

struct Recorder {
    deployment: Deployment,
    children: Mutex<Vec<Resource>>,
}

#[tonic::async_trait]
impl Engine for Recorder {
    /// What it says is about stand-ins, or is said again by the real provider.
    async fn log(&self, _: Request<LogRequest>) -> Result<Response<Empty>, Status> {
        Ok(Response::new(Empty {}))
    }
}

#[tonic::async_trait]
impl ResourceMonitor for Recorder {
    async fn supports_feature(
        &self,
        _: Request<SupportsFeatureRequest>,
    ) -> Result<Response<SupportsFeatureResponse>, Status> {
        Ok(Response::new(SupportsFeatureResponse { has_support: true }))
    }

    async fn register_resource(
        &self,
        request: Request<RegisterResourceRequest>,
    ) -> Result<Response<RegisterResourceResponse>, Status> {
        let RegisterResourceRequest { r#type, name, parent, custom, object, .. } = request.into_inner();
        let urn = self.deployment.urn(&parent, &r#type, &name);
        if custom {
            let props = properties::decode(&object).map_err(|error| Status::invalid_argument(error.to_string()))?;
            self.children.lock().push(Resource::new(r#type, name, props));
        }
        Ok(Response::new(RegisterResourceResponse { urn }))
    }

    async fn register_resource_outputs(
        &self,
        _: Request<RegisterResourceOutputsRequest>,
    ) -> Result<Response<Empty>, Status> {
        Ok(Response::new(Empty {}))
    }

    async fn register_stack_transform(&self, _: Request<Callback>) -> Result<Response<Empty>, Status> {
        Err(Status::unimplemented("a chart registers no transform"))
    }

    async fn invoke(&self, _: Request<ResourceInvokeRequest>) -> Result<Response<ResourceInvokeResponse>, Status> {
        Err(Status::unimplemented("a chart invokes nothing"))
    }
}
