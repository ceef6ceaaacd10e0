//! One transform callback over gRPC, against Pulumi's Node.js and Python SDKs.

use std::time::Instant;

use anyhow::{Context, Result};
use bytes::Bytes;
use inlay::front::pulumi::wire::properties;
use inlay::front::pulumi::wire::proto::{
    CallbackInvokeRequest, CallbackInvokeResponse, RunRequest, TransformRequest, TransformResponse,
};
use inlay::model::value::{Secrets, Value};
use prost::Message;
use serde_json::Value as Json;
use tonic::transport::Channel;

use crate::engine::{Engine, type_of};
use crate::rounds::{interleave, median};
use crate::support::engine_role::{PROJECT, STACK, STACK_TYPE, Started, program_in, urn};
use crate::support::stack::Stack;
use crate::support::tools::{node_sdks, root};
use crate::table::{self, time};
use crate::{Bench, job, manifest};

const NAMES: [&str; 5] =
    ["inlay", "Node.js SDK", "Python SDK", "inlay, patch-force alone", "inlay, if no step applies"];

pub fn measure(bench: &Bench) -> Result<()> {
    let engine = Engine::start()?;
    let stacks = [bench.warm_stack()?, bench.warm_stack()?, bench.warm_stack()?];
    let mut transforms = [
        Transform::of_inlay(&engine, &stacks[0], job::STEPS)?,
        Transform::of_node(&engine, &stacks[0])?,
        Transform::of_python(&engine, &stacks[0])?,
        Transform::of_inlay(&engine, &stacks[1], job::LEAST_STEPS)?,
        Transform::of_inlay(&engine, &stacks[2], job::IDLE_STEPS)?,
    ];
    for (object, calls, aim) in [(&bench.manifest.deployment()?, 300, 8.0), (&bench.manifest.definition()?, 10, 100.0)]
    {
        table::heading(format_args!("One transform callback, {}", manifest::describe(object)));
        let ours = transforms[0].result(object)?;
        for peer in [1, 2] {
            job::check_agreement(&ours, &transforms[peer].result(object)?, NAMES[peer])?;
        }
        let medians = race(&mut transforms, object, calls, bench.rounds)?;
        NAMES.iter().zip(medians).for_each(|(name, seconds)| table::row(name, &[time(seconds)]));
        table::at_least("times as fast as the faster SDK", medians[1].min(medians[2]) / medians[0], aim);
    }
    Ok(())
}

/// The median time of a call to each transform. A first round is left out, in which Node.js compiles its hot code.
pub fn race<const N: usize>(
    transforms: &mut [Transform<'_>; N],
    object: &Json,
    calls: usize,
    rounds: usize,
) -> Result<[f64; N]> {
    let (type_token, props) = (type_of(object), properties::encode(&Value::from_marked_json(object)));
    let turns = interleave(rounds + 1, |contender| {
        (0..calls).map(|_| Ok(transforms[contender].call(&type_token, &props)?.0)).collect::<Result<Vec<_>>>()
    })?;
    Ok(turns.map(|turns| median(turns.into_iter().skip(1).flatten())))
}

/// A program that has registered a stack transform.
pub struct Transform<'a> {
    engine: &'a Engine,
    pub process: Started,
    channel: Channel,
    token: String,
    calls: usize,
}

impl<'a> Transform<'a> {
    /// `runtime: inlay` with these steps.
    pub fn of_inlay(engine: &'a Engine, stack: &Stack, steps: &str) -> Result<Self> {
        stack.write("Pulumi.yaml", format!("name: {PROJECT}\nruntime: inlay\nresources: {{}}\n{steps}"))?;
        let (process, address) = engine.role.start_inlay(stack, "language")?;
        let run = RunRequest {
            project: PROJECT.to_owned(),
            stack: STACK.to_owned(),
            dry_run: true,
            monitor_address: engine.role.address.clone(),
            // The YAML host needs one, though a program without resources loads no schema.
            loader_target: engine.role.address.clone(),
            info: program_in(stack),
            ..RunRequest::default()
        };
        engine.leave_running(address, "/pulumirpc.LanguageRuntime/Run", run);
        Self::of(engine, process)
    }

    /// Started as the Node.js language host starts a program.
    fn of_node(engine: &'a Engine, stack: &Stack) -> Result<Self> {
        std::os::unix::fs::symlink(node_sdks(), stack.project().join("node_modules"))?;
        stack.write("index.ts", std::fs::read(root().join("bench/peers/transform.ts"))?)?;
        stack.write("package.json", "{}")?;
        let mut node = stack.command("node");
        node.arg(node_sdks().join("@pulumi/pulumi/cmd/run"));
        node.args([
            "--monitor",
            &engine.role.address,
            "--engine",
            &engine.role.address,
            "--project",
            PROJECT,
            "--stack",
            STACK,
        ]);
        node.args(["--dry-run", "."]).env("PULUMI_NODEJS_TYPESCRIPT", "true");
        Self::of(engine, Started::new(node.env("PULUMI_NODEJS_TRANSPILE_ONLY", "true"))?)
    }

    fn of_python(engine: &'a Engine, stack: &Stack) -> Result<Self> {
        Self::of(engine, Started::new(job::python(stack).args(["-m", "transform", &engine.role.address]))?)
    }

    fn of(engine: &'a Engine, process: Started) -> Result<Self> {
        let callback = engine.role.next_transform()?;
        Ok(Self { engine, process, channel: engine.connect(&callback.target)?, token: callback.token, calls: 0 })
    }

    /// What the transform makes of `object`.
    pub fn result(&mut self, object: &Json) -> Result<Json> {
        let (_, response) = self.call(&type_of(object), &properties::encode(&Value::from_marked_json(object)))?;
        let props = TransformResponse::decode(response)?.properties.context("the transform changed nothing")?;
        Ok(properties::decode(&props)?.to_json(Secrets::Expose))
    }

    /// Times a call for a new resource, from sending the encoded request to holding the encoded response.
    fn call(&mut self, type_token: &str, props: &Bytes) -> Result<(f64, Bytes)> {
        self.calls += 1;
        let request = TransformRequest {
            r#type: type_token.to_owned(),
            name: format!("object-{}", self.calls),
            custom: true,
            parent: urn(STACK_TYPE, &format!("{PROJECT}-{STACK}")),
            properties: props.clone(),
            // `protect: false`, since the Node.js SDK needs options to be there.
            options: Bytes::from_static(&[0x10, 0]),
        };
        let request = CallbackInvokeRequest { token: self.token.clone(), request: request.encode_to_vec().into() };
        let start = Instant::now();
        let answer: CallbackInvokeResponse = self.engine.call(&self.channel, "/pulumirpc.Callbacks/Invoke", request)?;
        Ok((start.elapsed().as_secs_f64(), answer.response))
    }
}
