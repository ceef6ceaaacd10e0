//! A process dies or is interrupted: the run fails and says so, and leaves no process, link or stale report.

use serde_json::Value as Json;

use super::component::transforms;
use super::{chart, project};
use crate::support::process::{Process, Running};
use crate::support::stack::Stack;

/// Makes inlay a Chart's post-renderer, so that there are a link, a socket and a relay.
const OMIT: &str = "[{uses: omit, match: {kind: ServiceAccount}}]";
/// Makes inlay start a Kubernetes provider of its own.
const CHART_OUTPUTS: &str = "[{uses: chart-outputs}]";
const PREVIEW: &[&str] = &["preview"];
const UNDER_POLICY: &[&str] = &["preview", "--policy-pack", "policy"];

/// A Chart with a secret value, whose own post-renderer stalls.
fn stalling_chart() -> String {
    let more = "namespace: default, values: {key: {fn::secret: hunter2}}, postRenderer: {command: ./stall}";
    chart("web").replace("namespace: default", more)
}

fn prepared(stack: Stack) -> Stack {
    stack
        .write("policy/PulumiPolicy.yaml", "runtime: inlay\ntransforms: [{uses: pod-security, level: advisory}]")
        .unwrap();
    stack.write("report.json", r#"{"findings": [], "run": "an earlier one"}"#).unwrap();
    stack.with_stall().with_env("INLAY_REPORT", "report.json")
}

fn in_runtime(steps: &str) -> Stack {
    prepared(project(&format!("transforms: {steps}"), &stalling_chart()))
}

fn in_component(steps: &str) -> Stack {
    let chart = stalling_chart().replace("options: {", "options: {dependsOn: ['${steps}'], ");
    let stack = project("", &(transforms("steps", steps, "{}") + &chart));
    stack.edit("Pulumi.yaml", "runtime: inlay", "runtime: yaml");
    prepared(stack)
}

/// A program that stalls, run by the YAML host as other hosts run `node` or `python`.
fn stalling_program() -> Stack {
    let stack = project(&format!("transforms: {OMIT}"), "");
    stack.edit("Pulumi.yaml", "runtime: inlay", "runtime: {name: inlay, options: {compiler: sh program}}");
    // The host also runs it to list the packages, and then names no stack.
    stack.write("program", "[ -z \"$PULUMI_STACK\" ] || exec ./stall\necho 'name: test'").unwrap();
    prepared(stack)
}

/// Starts Pulumi, and waits for the process that stalls.
fn stalled<'a>(stack: &'a Stack, arguments: &[&str]) -> (Running<'a>, Process) {
    let mut pulumi = stack.start(&mut stack.pulumi_command(arguments).unwrap());
    let stalled = pulumi.stalled();
    (pulumi, stalled)
}

/// The plugins that inlay has no say over: those that the engine started.
fn not_inlays(stack: &Stack, pulumi: &Running) -> Vec<Process> {
    let mut others = [stack.processes("pulumi-resource-kubernetes"), stack.processes("pulumi-language-yaml")].concat();
    others.retain(|plugin| plugin.parent() == pulumi.process());
    others
}

/// Kills the engine, and returns what may outlive it.
fn kill_engine(stack: &Stack, mut pulumi: Running) -> Vec<Process> {
    let others = not_inlays(stack, &pulumi);
    pulumi.process().kill();
    pulumi.finish();
    others
}

fn report(stack: &Stack) -> Json {
    serde_json::from_str(&stack.read("report.json")).unwrap()
}

fn files_left(stack: &Stack) -> Vec<String> {
    let names = [".", ".inlay", "../tmp"].map(|folder| stack.list(folder)).concat();
    names.into_iter().filter(|name| ["post-render-", "inlay-", ".tmp"].iter().any(|it| name.starts_with(it))).collect()
}

#[track_caller]
fn assert_tidy(stack: &Stack, others: &[Process]) {
    stack.wait_until_alone(others);
    assert_eq!(files_left(stack), [""; 0]);
    assert!(report(stack)["error"].is_string(), "{:#}", report(stack));
}

#[test]
fn a_killed_engine_takes_the_host_the_relay_and_the_policy_with_it() {
    let stack = in_runtime(OMIT);
    let (pulumi, _) = stalled(&stack, UNDER_POLICY);
    assert_eq!((stack.processes(".inlay/post-render-").len(), files_left(&stack).len()), (1, 3));
    assert_tidy(&stack, &kill_engine(&stack, pulumi));
    assert_eq!(report(&stack)["steps"].as_array().unwrap().len(), 2);
}

#[test]
fn a_killed_engine_takes_the_provider_and_its_private_kubernetes_provider_with_it() {
    let stack = in_component(CHART_OUTPUTS);
    let (pulumi, stalled) = stalled(&stack, PREVIEW);
    assert!(stack.processes("pulumi-resource-inlay").contains(&stalled.parent().parent()));
    assert_tidy(&stack, &kill_engine(&stack, pulumi));
}

#[test]
fn a_killed_engine_takes_the_program_with_it() {
    let stack = stalling_program();
    let (pulumi, _) = stalled(&stack, PREVIEW);
    assert_tidy(&stack, &kill_engine(&stack, pulumi));
}

#[test]
fn ctrl_c_ends_a_program_that_ignores_it() {
    let stack = stalling_program();
    let (mut pulumi, _) = stalled(&stack, PREVIEW);
    pulumi.ctrl_c();
    pulumi.finish().fails();
    assert_tidy(&stack, &[]);
}

#[test]
fn ctrl_c_ends_the_provider_the_relay_and_the_policy() {
    let stack = in_component(OMIT);
    let (mut pulumi, _) = stalled(&stack, UNDER_POLICY);
    let others = not_inlays(&stack, &pulumi);
    pulumi.ctrl_c();
    pulumi.finish().fails();
    assert_tidy(&stack, &others);
}

#[test]
fn a_killed_host_is_named_and_the_program_that_it_started_is_ended() {
    let stack = stalling_program();
    let (mut pulumi, program) = stalled(&stack, PREVIEW);
    let host = program.parent();
    assert!(stack.processes("pulumi-language-yaml").contains(&host));
    host.kill();
    let cause = "`pulumi-language-yaml` ended before it answered (signal: 9";
    pulumi.finish().fails().says(cause);
    assert_tidy(&stack, &[]);
    assert!(report(&stack)["error"].as_str().unwrap().contains(cause));
}

#[test]
fn a_killed_plugin_fails_the_run_and_the_next_run_removes_what_it_left() {
    let stack = in_runtime(OMIT);
    let (mut pulumi, stalled) = stalled(&stack, PREVIEW);
    stalled.parent().kill();
    pulumi.finish().fails();
    stack.wait_until_alone(&[]);
    assert!(!stack.project().join("report.json").exists());
    assert_eq!(files_left(&stack).len(), 3);

    stack.write("go", "").unwrap();
    stack.preview().succeeds().says("1 left out");
    assert_eq!(files_left(&stack), [""; 0]);
}

#[test]
fn no_resource_gets_past_a_killed_provider_or_policy() {
    let stack = in_component("[{uses: patch-force}]");
    for plugin in ["pulumi-resource-inlay", "pulumi-language-inlay"] {
        let (mut pulumi, _) = stalled(&stack, &["up", "--yes", "--skip-preview", "--policy-pack", "policy"]);
        stack.processes(plugin).into_iter().for_each(Process::kill);
        stack.write("go", "").unwrap();
        pulumi.finish().fails();
        stack.wait_until_alone(&[]);
        assert_eq!(stack.list("rendered/1-manifest"), [""; 0]);
        ["go", "stalled"].iter().for_each(|file| std::fs::remove_file(stack.project().join(file)).unwrap());
    }
    stack.write("go", "").unwrap();
    stack.up().succeeds();
    assert_eq!(stack.list("rendered/1-manifest").len(), 4);
}

#[test]
fn a_killed_relay_fails_the_run() {
    let stack = in_runtime(OMIT);
    let (mut pulumi, _) = stalled(&stack, PREVIEW);
    stack.processes(".inlay/post-render-").into_iter().for_each(Process::kill);
    pulumi.finish().fails().says("signal: killed");
    assert_tidy(&stack, &[]);
}

#[test]
fn a_killed_private_provider_is_a_warning_that_names_the_gap() {
    let stack = in_runtime(CHART_OUTPUTS);
    let (mut pulumi, stalled) = stalled(&stack, PREVIEW);
    stalled.parent().kill();
    stack.write("go", "").unwrap();
    let preview = pulumi.finish().succeeds().says("secrets are marked only where their text shows");
    preview.says("a copy of its provider ended (signal: 9").never_says("hunter2");
    stack.wait_until_alone(&[]);
}
