//! The stack transform: the engine calls it for each resource, and it hands that to the run.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Context;
use bytes::Bytes;
use prost::Message;
use tonic::{Code, Request, Response, Status};

use super::engine::{self, Log, without_directives};
use super::post_render::PostRenderers;
use super::providers::EngineProviders;
use super::wire::proto::callbacks_server::{Callbacks, CallbacksServer};
use super::wire::proto::{
    Callback, CallbackInvokeRequest, CallbackInvokeResponse, TransformRequest, TransformResponse,
};
use super::wire::{MAX_MESSAGE_BYTES, options, properties};
use super::{plugin, turns};
use crate::base::terminal::printable;
use crate::model::value::{Data, Marks, Value};
use crate::model::{Class, Resource};
use crate::report::{Event, Failure, Summary};
use crate::run::{Decision, Run};
use crate::steps::{Outcome, TRANSFORMS_TYPE};

/// The input by which a stack's own steps tell the provider of a `Transforms` resource that they include
/// `chart-outputs`. The two are separate processes, and that provider keeps no input in state.
pub const STACK_HAS_CHART_OUTPUTS: &str = "stackHasChartOutputs";

/// A run that the engine calls back.
pub struct StackTransform {
    /// The run.
    pub run: Arc<Run>,
    providers: Arc<EngineProviders>,
    post_renderers: PostRenderers,
    log: Log,
    /// Only a secret shared with the engine makes a call, since other users can reach a loopback port.
    token: String,
    /// The code with which a resource is refused. The engine passes it on to the program.
    refusal: Code,
}

impl StackTransform {
    /// Serves `run`, and registers it with the resource monitor.
    pub(super) async fn register(
        run: Run,
        providers: Arc<EngineProviders>,
        monitor_address: &str,
        log: Log,
        refusal: Code,
    ) -> anyhow::Result<Arc<Self>> {
        let mut token = [0; 16];
        getrandom::fill(&mut token).map_err(|error| anyhow::anyhow!("cannot get random bytes: {error}"))?;
        let run = Arc::new(run);
        let post_renderers = PostRenderers::new(run.clone(), log.clone());
        let this = Arc::new(Self { run, providers, post_renderers, log, token: hex::encode(token), refusal });

        let (port, incoming) = plugin::listen().await?;
        let service = CallbacksServer::new(Service(this.clone())).max_decoding_message_size(MAX_MESSAGE_BYTES);
        tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
        let callback =
            Callback { target: format!("127.0.0.1:{port}"), token: this.token.clone(), accepts_byte_string: true };
        engine::register_stack_transform(monitor_address, callback).await?;
        Ok(this)
    }

    /// Removes the post-renderers and ends the run, unless that has been done.
    pub fn finish(&self) -> Option<Summary> {
        self.post_renderers.close();
        self.run.finish_once()
    }

    /// The same, for a plugin that is ended before the program has.
    pub fn abandon(&self) {
        self.run.abandon(plugin::ENDED_EARLY);
        plugin::tell_failures(self.finish());
    }

    /// The answer to one callback, or the line that refuses it. What to tell the user first is added to `events`.
    fn answer(&self, request: Bytes, events: &mut Vec<Event>) -> Result<TransformResponse, String> {
        let request = TransformRequest::decode(request).map_err(|error| self.fail(&error.into()))?;
        let resource = self.decode(&request).map_err(|error| self.fail(&error))?;
        // A packaged component comes by a second time, when it registers itself without inputs.
        if !request.custom && self.run.has_seen(&resource.urn) {
            return Ok(TransformResponse::default());
        }
        let (props, options) = (resource.props.clone(), resource.options.clone());
        let mut decision = self.run.admit(resource).map_err(|failure| failure.headline())?;
        events.append(&mut decision.events);
        if decision.stops {
            let has_finding = decision.outcome.is_blocked() || decision.objects.iter().any(Outcome::is_blocked);
            let cause = if has_finding { "a finding" } else { "something unjudged" };
            return Err(format!("{cause} blocks `{}`", printable(&request.name)));
        }
        let edited_props = self.props_to_return(&decision, &props, &options).map_err(|error| self.fail(&error))?;
        Ok(TransformResponse {
            properties: edited_props.as_ref().map(properties::encode),
            options: decision.outcome.options.map(|edited| options::encode(&request.options, &options, &edited)),
        })
    }

    fn fail(&self, error: &anyhow::Error) -> String {
        self.run.fail(Failure::Other(format!("{error:#}"))).headline()
    }

    fn decode(&self, request: &TransformRequest) -> anyhow::Result<Resource> {
        let TransformRequest { r#type, name, custom, parent, .. } = request;
        let unreadable = || format!("cannot read `{name}`");
        let mut resource = Resource {
            urn: self.run.deployment().urn(parent, r#type, name),
            class: if *custom { Class::of(r#type) } else { Class::Component },
            parent: Some(parent.clone()),
            options: options::decode(&request.options).with_context(unreadable)?,
            ..Resource::new(r#type, name, properties::decode(&request.properties).with_context(unreadable)?)
        };
        if self.run.needs_provider_of(&resource) {
            let inputs = self.providers.inputs_for(&resource);
            resource.provider = Some(inputs.with_context(|| format!("cannot read the provider of `{name}`"))?);
        }
        if *custom { resource.typed_as_created().map_err(anyhow::Error::msg) } else { Ok(resource) }
    }

    /// The properties to send back, if any, for the resource that came with `props` and `options`.
    fn props_to_return(&self, decision: &Decision, props: &Value, options: &Value) -> anyhow::Result<Option<Value>> {
        let mut edited = decision.outcome.props.clone();
        let dependencies = new_dependencies(options, &decision.outcome);
        if !dependencies.is_empty() {
            add_dependencies(edited.get_or_insert_with(|| props.clone()), dependencies);
        }
        let mut added_input = self.post_renderers.prepare(decision)?;
        if decision.outcome.resource.type_token == TRANSFORMS_TYPE && self.run.carries_outputs() {
            added_input = Some((STACK_HAS_CHART_OUTPUTS, true.into()));
        }
        if let Some((key, value)) = added_input
            && let Data::Map(entries) = edited.get_or_insert_with(|| props.clone()).data_mut()
        {
            entries.insert(key.to_owned(), value);
        }
        Ok(edited)
    }
}

/// What the steps have added to `dependsOn`, which was as in `options`.
fn new_dependencies(options: &Value, outcome: &Outcome) -> BTreeSet<Arc<str>> {
    if outcome.options.is_none() {
        return BTreeSet::new();
    }
    let mut added: BTreeSet<Arc<str>> = outcome.resource.depends_on().map(Arc::from).collect();
    for old in options.get("dependsOn").into_iter().flat_map(Value::members).filter_map(Value::as_text) {
        added.remove(old);
    }
    added
}

/// The engine ignores a stack transform's `dependsOn`, but records what a property depends on.
/// So new dependencies travel on a property that is unlikely to matter.
fn add_dependencies(props: &mut Value, dependencies: BTreeSet<Arc<str>>) {
    if let Data::Map(entries) = props.data_mut()
        && let Some((_, carrier)) = entries.get_index_mut(entries.get_index_of("apiVersion").unwrap_or(0))
    {
        carrier.mark(&Marks { secret: false, dependencies });
    }
}

struct Service(Arc<StackTransform>);

#[tonic::async_trait]
impl Callbacks for Service {
    async fn invoke(
        &self,
        request: Request<CallbackInvokeRequest>,
    ) -> Result<Response<CallbackInvokeResponse>, Status> {
        let CallbackInvokeRequest { token, request } = request.into_inner();
        if token != self.0.token {
            return Err(Status::permission_denied("unknown token"));
        }
        let transform = self.0.clone();
        let answered = turns::take(move || {
            let mut events = Vec::new();
            (transform.answer(request, &mut events), events)
        });
        let (response, mut events) = match answered.await {
            Ok(answered) => answered,
            Err(_) => (Err(self.0.fail(&anyhow::anyhow!("inlay crashed; please report this"))), Vec::new()),
        };
        if response.is_err() {
            events.extend(self.0.run.take_events());
        }
        self.0.log.tell(&events).await;
        let response =
            response.map_err(|cause| Status::new(self.0.refusal, format!("inlay: {}", without_directives(&cause))))?;
        Ok(Response::new(CallbackInvokeResponse { response: response.encode_to_vec().into() }))
    }
}
