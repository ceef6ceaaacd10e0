//! The stack transform and the policy analyzer, called as the engine calls them.

use std::ops::Range;

use bytes::Bytes;
use inlay::front::pulumi::wire::proto::analyzer_client::AnalyzerClient;
use inlay::front::pulumi::wire::proto::callbacks_client::CallbacksClient;
use inlay::front::pulumi::wire::proto::resource_provider_client::ResourceProviderClient;
use inlay::front::pulumi::wire::proto::*;
use prost::Message;
use prost_types::value::Kind;
use prost_types::{ListValue, Struct};
use serde_json::{Value as Json, json};
use tokio::task::JoinSet;
use tonic::Status;
use tonic::transport::Channel;

use super::{FEW, LARGE, MANY, ballast};
use crate::support::engine_role::{EngineRole, PROJECT, STACK, Started, connect, start_policy, urn};
use crate::support::folder;
use crate::support::stack::Stack;

const AT_ONCE: usize = 200;
const CONFIG_MAP: &str = "kubernetes:core/v1:ConfigMap";
/// The text in every tenth object, in bytes. The others have a hundredth of it.
const TENTH: usize = 100 << 10;

/// One of inlay's plugins, with an engine of its own.
struct Plugin {
    engine: EngineRole,
    process: Started,
    address: String,
}

impl Plugin {
    async fn start(stack: &Stack, kind: &str) -> Self {
        let engine = EngineRole::start().await.unwrap();
        let (process, address) = engine.start_inlay(stack, kind).unwrap();
        Self { engine, process, address }
    }

    async fn provider(&self) -> ResourceProviderClient<Channel> {
        ResourceProviderClient::new(connect(&self.address).await.unwrap())
    }

    fn messages(&self) -> Vec<String> {
        self.engine.messages.try_iter().collect()
    }
}

fn steps(names: &str) -> Json {
    json!([{"uses": "set", "level": "remediate", "match": {"name": names}, "with": {"props": {"data.state": "after"}}}])
}

fn is_tenth(index: usize) -> bool {
    index.is_multiple_of(10)
}

fn properties(index: usize, state: &str) -> Struct {
    let ordinary = if is_tenth(index) { TENTH } else { TENTH / 100 };
    let ballast = ballast(index, if index == MANY { LARGE } else { ordinary });
    let data = json!({"state": state, "ballast": ballast});
    to_struct(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name(index)}, "data": data}))
}

fn name(index: usize) -> String {
    format!("map{index}")
}

fn to_struct(json: Json) -> Struct {
    let Json::Object(entries) = json else { panic!("{json} is no map") };
    Struct { fields: entries.into_iter().map(|(key, entry)| (key, to_value(entry))).collect() }
}

fn to_value(json: Json) -> prost_types::Value {
    match json {
        Json::String(text) => text.into(),
        Json::Array(items) => Kind::ListValue(ListValue { values: items.into_iter().map(to_value).collect() }).into(),
        map => Kind::StructValue(to_struct(map)).into(),
    }
}

fn encoded(message: impl Message) -> Bytes {
    message.encode_to_vec().into()
}

#[track_caller]
fn assert_patched(index: usize, answer: Bytes) {
    assert!(Struct::decode(answer).unwrap() == properties(index, "after"), "the answer for {index} is wrong");
}

/// Makes `call` for each of [`MANY`] objects, [`AT_ONCE`] at a time, and then for a large one.
async fn load<F: Future<Output = ()> + Send + 'static>(plugin: &Plugin, call: impl Fn(usize) -> F) {
    let peak_after = async |indices: Range<usize>| {
        let mut calls = JoinSet::new();
        for index in indices {
            if calls.len() == AT_ONCE {
                calls.join_next().await.unwrap().unwrap();
            }
            calls.spawn(call(index));
        }
        calls.join_all().await;
        plugin.process.peak_memory().unwrap()
    };
    let (few, many, large) = (peak_after(0..FEW).await, peak_after(FEW..MANY).await, peak_after(MANY..MANY + 1).await);
    println!("peak: {few} bytes after {FEW} resources, {many} after {MANY}, {large} after a large one");
    assert!(many < few + MANY / 10 * TENTH / 2, "something holds on to each resource");
    assert!(large < many + 20 * LARGE);
}

/// Registers a `Transforms` resource, and returns its URN.
async fn construct(plugin: &Plugin, name: &str, steps: Json) -> String {
    let component = ConstructRequest {
        project: PROJECT.into(),
        stack: STACK.into(),
        monitor_endpoint: plugin.engine.address.clone(),
        r#type: "inlay:index:Transforms".into(),
        name: name.into(),
        inputs: encoded(to_struct(json!({"transforms": steps}))),
        ..ConstructRequest::default()
    };
    let constructed = plugin.provider().await.construct(component).await;
    constructed.unwrap().into_inner().urn
}

/// The stack transform of a `Transforms` resource.
#[derive(Clone)]
struct Transform {
    callbacks: CallbacksClient<Channel>,
    token: String,
    /// They make a resource depend on it.
    options: Bytes,
}

impl Transform {
    async fn construct(plugin: &Plugin) -> Self {
        let depends_on = vec![construct(plugin, "steps", steps("map*")).await];
        let options = encoded(TransformResourceOptions { depends_on, ..TransformResourceOptions::default() });
        let Callback { target, token, .. } = plugin.engine.next_transform().unwrap();
        let callbacks = CallbacksClient::new(connect(&target).await.unwrap()).max_decoding_message_size(usize::MAX);
        Self { callbacks, token, options }
    }

    /// The changed properties.
    async fn call(self, type_token: &str, name: String, properties: Struct) -> Result<Bytes, Status> {
        let Self { mut callbacks, token, options } = self;
        let (r#type, parent, properties) = (type_token.into(), String::new(), encoded(properties));
        let request = encoded(TransformRequest { r#type, name, custom: true, parent, properties, options });
        let answer = callbacks.invoke(CallbackInvokeRequest { token, request }).await?.into_inner();
        Ok(TransformResponse::decode(answer.response).unwrap().properties.unwrap())
    }
}

#[tokio::test]
async fn each_callback_gets_its_own_answer_and_nothing_of_it_is_kept() {
    let stack = folder(&[]);
    let plugin = Plugin::start(&stack, "resource").await;
    let transform = Transform::construct(&plugin).await;
    let call = |index| {
        let answer = transform.clone().call(CONFIG_MAP, name(index), properties(index, "before"));
        async move { assert_patched(index, answer.await.unwrap()) }
    };
    load(&plugin, call).await;
    plugin.provider().await.cancel(Empty {}).await.unwrap();
    assert_eq!(plugin.messages(), ["inlay: steps/set: 10001 matched, 10001 changed", "inlay: 0 unjudged"]);
}

#[tokio::test]
async fn a_hundred_transforms_resources_share_their_packs() {
    let stack = folder(&[("inlay.yaml", &json!({"transforms": many_packs()}).to_string()), ("empty.yaml", "")]);
    // Compiling takes more memory than anything here, so it is done first.
    for _quick_and_then_optimised in 0..2 {
        stack.inlay(&["apply", "empty.yaml"]).succeeds();
    }
    let plugin = Plugin::start(&stack, "resource").await;
    let mut peaks = Vec::new();
    for index in 0..100 {
        construct(&plugin, &format!("steps{index}"), many_packs()).await;
        peaks.push(plugin.process.peak_memory().unwrap());
    }
    println!("peak: {} bytes after one resource, {} after 100", peaks[0], peaks[99]);
    assert!(peaks[99] < 60_000_000 && peaks[99] < peaks[0] + 10_000_000);
}

fn many_packs() -> Json {
    json!([{"uses": "patch-force"}, {"uses": "images", "with": {"mirror": {"*": "m.test"}}}, steps("*")[0]])
}

#[tokio::test]
async fn two_updates_in_one_folder_keep_their_own_post_renderers() {
    let stack = folder(&[]);
    let plugins = [Plugin::start(&stack, "resource").await, Plugin::start(&stack, "resource").await];
    let (first, second) = (Transform::construct(&plugins[0]).await, Transform::construct(&plugins[1]).await);
    let release = |transform: &Transform, name: &str| {
        transform.clone().call("kubernetes:helm.sh/v3:Release", name.into(), to_struct(json!({"chart": "web"})))
    };
    release(&first, "one").await.unwrap();
    release(&second, "two").await.unwrap();
    let refusal = release(&second, "one").await.unwrap_err();
    assert!(refusal.message().contains("another update of this stack is running in the same folder"), "{refusal}");
    assert_eq!(stack.list(".inlay").iter().filter(|name| name.starts_with("post-render-")).count(), 4);
}

#[tokio::test]
async fn a_policy_remembers_each_remediation_but_not_the_resource() {
    let stack = folder(&[("PulumiPolicy.yaml", &format!("runtime: inlay\ntransforms: {}", steps("*0")))]);
    let plugin = Plugin::start(&stack, "language").await;
    let (address, _alive) = start_policy(&plugin.address, &stack).await.unwrap();
    let mut analyzer = AnalyzerClient::new(connect(&address).await.unwrap()).max_decoding_message_size(usize::MAX);
    analyzer.get_analyzer_info(Empty {}).await.unwrap();

    let call = |index| {
        let mut analyzer = analyzer.clone();
        let mut request = AnalyzeRequest {
            r#type: CONFIG_MAP.into(),
            properties: encoded(properties(index, "before")),
            urn: urn(CONFIG_MAP, &name(index)),
            name: name(index),
            options: None,
            provider: Some(AnalyzerProviderResource::default()),
        };
        async move {
            let mut remediations = analyzer.remediate(request.clone()).await.unwrap().into_inner().remediations;
            assert_eq!(remediations.len(), usize::from(is_tenth(index)));
            if let Some(remediation) = remediations.pop() {
                request.properties = remediation.properties;
                assert_patched(index, request.properties.clone());
            }
            assert_eq!(analyzer.analyze(request).await.unwrap().into_inner().diagnostics, []);
        }
    };
    load(&plugin, call).await;

    let dropped = [0, 4320, MANY];
    let resources = (0..=MANY).map(|index| {
        let state = if dropped.contains(&index) { "before" } else { "after" };
        let properties = encoded(to_struct(json!({"data": {"state": state}})));
        AnalyzerResource { properties, urn: urn(CONFIG_MAP, &name(index)), ..AnalyzerResource::default() }
    });
    let answer = analyzer.analyze_stack(AnalyzeStackRequest { resources: resources.collect() }).await.unwrap();
    let blamed: Vec<_> = answer.into_inner().diagnostics.into_iter().map(|diagnostic| diagnostic.urn).collect();
    assert_eq!(blamed, dropped.map(|index| urn(CONFIG_MAP, &name(index))));
    assert_eq!(plugin.messages(), ["inlay: set: 1001 matched, 1001 changed", "inlay: 0 unjudged"]);
}
