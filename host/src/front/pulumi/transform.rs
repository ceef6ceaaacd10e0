//! The stack transform: the engine calls it for each resource, and it runs the pipeline.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use prost::Message;
use tonic::{Request, Response, Status};

use super::charts::Charts;
use super::engine::{self, Log, without_directives};
use super::lineage::Lineage;
use super::plugin;
use super::post_render::PostRenderers;
use super::turns;
use super::wire::proto::callbacks_server::{Callbacks, CallbacksServer};
use super::wire::proto::{
    Callback, CallbackInvokeRequest, CallbackInvokeResponse, TransformRequest, TransformResponse,
};
use super::wire::{MAX_MESSAGE_BYTES, options, properties};
use crate::base::diagnostic::Diagnostic;
use crate::base::terminal::printable;
use crate::model::value::{Data, Marks, Value};
use crate::model::{Class, Resource, STACK_TYPE};
use crate::steps::{Fate, Level, Line, Outcome, Pipeline, Reporter, Severity, WayIn, out_of_reach, shortfalls};

/// What a stack transform can carry out.
pub const WAY_IN: WayIn = WayIn {
    default_level: Level::Remediate,
    options: Ok(()),
    omit: Err("only a Release's objects can be left out, and a Chart's by the built-in `omit`. \
               Remove it from the program, or use `inlay apply`"),
    secrecy: Ok(()),
};

/// When a blocking finding fails a preview. In an update it always does so at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blocking {
    /// There will be no later chance.
    AtOnce,
    /// A preview touches nothing, so it can go on and list every finding.
    AtTheEnd,
}

/// A pipeline that the engine calls back.
pub struct StackTransform {
    pub(super) pipeline: Pipeline,
    pub(super) post_renderers: PostRenderers,
    charts: Charts,
    blocking: Blocking,
    pub(super) log: Log,
    /// Only a secret shared with the engine makes a call, since other users can reach a loopback port.
    token: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    reporter: Reporter,
    lineage: Lineage,
    /// The first reason for which a callback failed.
    failure: Option<String>,
    concluded: bool,
}

/// The answer to one callback, and what to tell the user first.
struct Answer {
    lines: Vec<Line>,
    response: Result<TransformResponse, String>,
}

impl StackTransform {
    /// Serves `pipeline`, and registers it with the resource monitor.
    pub async fn register(
        pipeline: Pipeline,
        reporter: Reporter,
        blocking: Blocking,
        charts: Charts,
        log: Log,
    ) -> anyhow::Result<Arc<Self>> {
        let state = State { reporter, ..State::default() };
        let mut token = [0; 16];
        getrandom::fill(&mut token).map_err(|error| anyhow::anyhow!("cannot get random bytes: {error}"))?;
        let (token, post_renderers) = (hex::encode(token), PostRenderers::default());
        let this = Arc::new(Self { pipeline, post_renderers, charts, blocking, log, token, state: state.into() });

        let (port, incoming) = plugin::listen().await?;
        let service = CallbacksServer::new(Service(this.clone())).max_decoding_message_size(MAX_MESSAGE_BYTES);
        tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
        let callback =
            Callback { target: format!("127.0.0.1:{port}"), token: this.token.clone(), accepts_byte_string: true };
        engine::register_stack_transform(this.charts.monitor_address(), callback).await?;
        Ok(this)
    }

    /// Adds the steps of an `inlay:index:Transforms` resource.
    pub fn add_component(&self, component: &Resource) -> Result<(), Diagnostic> {
        let steps = self.pipeline.add_component(component, std::path::Path::new(""))?;
        self.state().reporter.expect(&steps);
        Ok(())
    }

    /// Writes the report, and returns what each step did and whether the run may count as a success.
    ///
    /// After a program that ended early the counts would mislead, so they are left out.
    pub fn conclude(&self, program_succeeded: bool) -> (Vec<Line>, bool) {
        let unrendered = self.post_renderers.close();
        let State { reporter, failure, concluded, .. } = &mut *self.state();
        if std::mem::replace(concluded, true) {
            return (Vec::new(), false);
        }
        reporter.warn(self.pipeline.warnings().into_iter().chain(unrendered));
        let error = failure.clone().or((!program_succeeded).then(|| "the program failed".to_owned()));
        let mut lines = if error.is_none() { reporter.summary() } else { Vec::new() };
        let unwritten = reporter.finish(error).err();
        lines.extend(unwritten.iter().map(|error| Line::new(Severity::Error, &format!("{error:#}"))));
        (lines, failure.is_none() && unwritten.is_none() && !reporter.is_blocked())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn warn(&self, warnings: impl IntoIterator<Item = Line>) {
        self.state().reporter.warn(warnings);
    }

    pub(super) fn record(&self, outcome: &Outcome) -> Vec<Line> {
        self.state().reporter.record(outcome, None)
    }

    /// Fails the run from outside a callback. Returns what to tell the user, and the first failure's headline.
    pub(super) fn fail_with(&self, headline: String, text: String) -> (Vec<Line>, String) {
        let Answer { lines, response } = self.fail(headline, text);
        (lines, response.err().unwrap_or_default())
    }

    fn answer(self: &Arc<Self>, request: Bytes) -> Answer {
        self.transform(request).unwrap_or_else(|error| {
            let text = printable(&format!("{error:#}")).into_owned();
            self.fail(text.clone(), text)
        })
    }

    /// The user reads of the first failure once. Each callback that it stops repeats its headline.
    fn fail(&self, headline: String, text: String) -> Answer {
        self.pipeline.cancel();
        let mut state = self.state();
        let lines = state.failure.is_none().then_some(Line { severity: Severity::Error, text }).into_iter().collect();
        Answer { lines, response: Err(state.failure.get_or_insert(headline).clone()) }
    }

    fn transform(self: &Arc<Self>, request: Bytes) -> anyhow::Result<Answer> {
        let request = TransformRequest::decode(request)?;
        let Some(mut resource) = self.resource(&request)? else {
            return Ok(Answer { lines: Vec::new(), response: Ok(TransformResponse::default()) });
        };
        let marked = self.charts.mark(&resource);
        resource.props = marked.clone().unwrap_or(resource.props);
        let mut outcome = match self.pipeline.run(&resource) {
            Ok(outcome) => outcome,
            Err(failure) if failure.is_cancelled() => {
                let cause = self.state().failure.clone().unwrap_or_else(|| failure.to_string());
                return Ok(Answer { lines: Vec::new(), response: Err(cause) });
            }
            Err(failure) => return Ok(self.fail(failure.headline(), failure.to_string())),
        };
        outcome.props = outcome.props.or(marked);
        let carried =
            outcome.carries_outputs().then(|| self.charts.carry(&outcome.resource, self.pipeline.deployment()));
        let mut state = self.state();
        if let Some(carried) = carried {
            outcome.props = carried.inputs.clone().or(outcome.props);
            state.reporter.warn(shortfalls(&resource, &carried));
        }
        // A component's steps have no gap where they do not reach.
        if !outcome.carries_outputs() && outcome.steps.iter().any(|done| !matches!(done.fate, Fate::OutOfScope(_))) {
            state.reporter.warn(out_of_reach(&outcome.resource));
        }
        let lines = state.reporter.record(&outcome, None);
        if outcome.is_blocked() && (self.blocking == Blocking::AtOnce || !self.pipeline.deployment().preview) {
            let response = Err(format!("a finding blocks `{}`", printable(&resource.name)));
            return Ok(Answer { lines, response });
        }
        drop(state);
        let props = self.with_post_renderer(&outcome.resource, with_new_dependencies(&resource, &outcome))?;
        let response = TransformResponse {
            properties: props.as_ref().map(properties::encode),
            options: outcome.options.map(|edited| options::encode(&request.options, &resource.options, &edited)),
        };
        Ok(Answer { lines, response: Ok(response) })
    }

    /// The resource that `request` is about, unless it is none for steps to see.
    fn resource(&self, request: &TransformRequest) -> anyhow::Result<Option<Resource>> {
        let TransformRequest { r#type, name, custom, parent, .. } = request;
        if r#type == STACK_TYPE {
            return Ok(None);
        }
        let urn = self.pipeline.deployment().urn(parent, r#type, name);
        let ancestors = {
            let mut state = self.state();
            // A packaged component comes by a second time, when it registers itself without inputs.
            if !state.lineage.add(&urn, parent) && !custom {
                return Ok(None);
            }
            state.lineage.ancestors(parent)
        };
        let unreadable = |error| anyhow::anyhow!("cannot read `{name}`: {error}");
        let props = properties::decode(&request.properties).map_err(|error| unreadable(error.to_string()))?;
        let options = options::decode(&request.options).map_err(|error| unreadable(error.to_string()))?;
        let class = if *custom { Class::of(r#type) } else { Class::Component };
        Ok(Some(Resource {
            urn,
            class,
            parent: Some(parent.clone()),
            ancestors,
            options,
            ..Resource::new(r#type, name, props)
        }))
    }
}

/// The properties to send back, if any. The engine ignores a stack transform's `dependsOn`, but records
/// what a property depends on, so each new dependency travels on one that is unlikely to matter.
fn with_new_dependencies(before: &Resource, outcome: &Outcome) -> Option<Value> {
    let named = |options: &Value| -> BTreeSet<Arc<str>> {
        options
            .get("dependsOn")
            .into_iter()
            .flat_map(Value::members)
            .filter_map(Value::as_text)
            .map(Arc::from)
            .collect()
    };
    let dependencies = &named(&outcome.resource.options) - &named(&before.options);
    if dependencies.is_empty() {
        return outcome.props.clone();
    }
    let mut props = outcome.props.clone().unwrap_or_else(|| before.props.clone());
    if let Data::Map(entries) = props.data_mut() {
        let carrier = entries.get_index_of("apiVersion").unwrap_or(0);
        entries.get_index_mut(carrier)?.1.mark(&Marks { secret: false, dependencies });
    }
    Some(props)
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
        let answer = turns::take(move || transform.answer(request)).await;
        let crashed = |_| self.0.fail("inlay crashed".to_owned(), "inlay crashed; please report this".to_owned());
        let Answer { lines, response } = answer.unwrap_or_else(crashed);
        self.0.log.say_all(lines).await;
        let response = response.map_err(|cause| Status::aborted(format!("inlay: {}", without_directives(&cause))))?;
        Ok(Response::new(CallbackInvokeResponse { response: response.encode_to_vec().into() }))
    }
}
