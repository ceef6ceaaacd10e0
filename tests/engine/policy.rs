//! `--policy-pack` with `runtime: inlay`.

use serde_json::{Value as Json, json};

use super::{chart, config_map, project};
use crate::support::cluster::Cluster;
use crate::support::stack::{Run, Stack};
use crate::support::{folder, pack, tools};

/// `examples/policy`, in a namespace of its own.
fn example(namespace: &str) -> Stack {
    assert!(Cluster::shared().kubectl(&["create", "namespace", namespace], "").unwrap().status.success());
    let stack = folder(&[]).with_example("policy/app").with_cluster(Cluster::shared());
    let policy = std::fs::read(tools::root().join("examples/policy/policy/PulumiPolicy.yaml")).unwrap();
    stack.write("policy/PulumiPolicy.yaml", policy).unwrap();
    stack.edit("Pulumi.yaml", "skipAwait: true", &format!("skipAwait: true\n      namespace: {namespace}"));
    stack
}

/// A plain YAML program under a policy of `steps`.
pub fn governed(steps: &str, resources: &str) -> Stack {
    let stack = project("", resources);
    stack.edit("Pulumi.yaml", "runtime: inlay", "runtime: yaml");
    stack.write("policy/PulumiPolicy.yaml", format!("runtime: inlay\ntransforms: {steps}\n")).unwrap();
    stack
}

pub fn under_policy(stack: &Stack, command: &[&str], config: Json) -> Run {
    stack.write("config.json", config.to_string()).unwrap();
    stack.pulumi(&[command, &["--policy-pack", "policy", "--policy-pack-config", "config.json"]].concat()).unwrap()
}

const UP: &[&str] = &["up", "--yes", "--skip-preview"];
const PREVIEW: &[&str] = &["preview"];
const VIOLATION: &str = "privileged at spec.template.spec.containers[0].securityContext.privileged";

#[test]
fn a_privileged_deployment_is_blocked_reported_or_excepted() {
    let stack = example("policy");
    let get = |name| Cluster::shared().get("deployment", "policy", name);
    under_policy(&stack, UP, json!({}))
        .fails()
        .says("[mandatory]  pod-security")
        .says(VIOLATION)
        .says("app:policy/web");
    assert!(get("web").is_err());

    let advised = under_policy(&stack, UP, json!({"pod-security": "advisory"})).succeeds().never_says("[mandatory]");
    let advised = advised.says(VIOLATION).says("excepted from privileged: it manages the node's devices");
    advised.says("[remediate]  mirror").says("inlay: mirror: 2 matched, 2 changed");
    let image = get("web").unwrap()["spec"]["template"]["spec"]["containers"][0]["image"].clone();
    assert_eq!(image, "mirror.example.com/hub/library/busybox:1.37");

    stack.edit("Pulumi.yaml", "web: true", "web: false");
    under_policy(&stack, UP, json!({})).succeeds().says("it manages the node's devices").never_says(VIOLATION);
    under_policy(&stack, &["preview", "--expect-no-changes"], json!({})).succeeds();
    assert_eq!(stack.leftover_processes(), [""; 0]);
}

#[test]
fn the_configuration_overrides_levels_and_settings_but_a_stacks_config_does_not() {
    let stack = governed("[{name: team, uses: set, with: {props: {data.team: a}}}]", &config_map("map", "{}", "{}"));
    stack.pulumi(&["config", "set", "policy:team", "disabled"]).unwrap().succeeds();
    under_policy(&stack, PREVIEW, json!({})).fails().says("would-change at data.team: would become \"a\"");
    for (config, team) in [
        (json!({"all": "disabled"}), json!(null)),
        (json!({"team": "advisory"}), json!(null)),
        (json!({"team": "remediate"}), json!("a")),
        (json!({"team": {"enforcementLevel": "remediate", "props": {"data.team": "b"}}}), json!("b")),
    ] {
        let stack =
            governed("[{name: team, uses: set, with: {props: {data.team: a}}}]", &config_map("map", "{}", "{}"));
        under_policy(&stack, UP, config).succeeds();
        assert_eq!(stack.resource("::map")["inputs"]["data"]["team"], team);
    }
    under_policy(&stack, PREVIEW, json!({"teams": "disabled"})).fails().says("did you mean `team`?");
    under_policy(&stack, PREVIEW, json!({"team": {"prop": {}}})).fails().says("did you mean `props`?");
    stack.edit("policy/PulumiPolicy.yaml", "team: a", "team: '${team}'");
    under_policy(&stack, PREVIEW, json!({})).fails().says("`${team}` refers to nothing here");
}

#[test]
fn what_is_known_is_judged_and_the_rest_is_enforced_in_the_update() {
    let pod = "  pod:
    type: kubernetes:core/v1:Pod
    properties:
      metadata: {name: pod}
      spec:
        hostPID: true
        containers: [{name: a, image: a, securityContext: {capabilities: {add: ['${first.id}']}}}]
";
    let stack = governed("[{uses: pod-security, with: {profile: baseline}}]", &(config_map("first", "{}", "{}") + pod));
    under_policy(&stack, PREVIEW, json!({})).fails().says("at spec.hostPID").says("undecided until the update");
    stack.edit("Pulumi.yaml", "hostPID: true", "hostPID: false");
    under_policy(&stack, PREVIEW, json!({})).succeeds().says("undecided until the update");
    under_policy(&stack, UP, json!({})).fails().says("capabilities.add[0]");
    assert!(stack.resources().iter().all(|resource| resource["type"] != "kubernetes:core/v1:Pod"));
}

#[test]
fn a_chart_that_a_preview_cannot_render_is_not_passed_in_silence() {
    let stack = governed("[{uses: patch-force, level: advisory}]", &(config_map("first", "{}", "{}") + &chart("web")));
    stack.edit("Pulumi.yaml", "namespace: default", "values: {workerProcesses: '${first.id}'}");
    under_policy(&stack, PREVIEW, json!({})).succeeds().says("children not evaluated: `web`");
}

#[test]
fn a_failed_pack_blocks_at_any_level() {
    for level in ["advisory", "remediate"] {
        let steps = format!("[{{uses: ../unruly.wasm, level: {level}, with: {{panic: out of cheese}}}}]");
        let stack = governed(&steps, &config_map("map", "{}", "{}")).with_pack("unruly");
        under_policy(&stack, UP, json!({})).fails().says("failed on ConfigMap `map`").says("out of cheese");
        assert!(stack.resources().iter().all(|resource| resource["type"] != "kubernetes:core/v1:ConfigMap"));
    }
}

#[test]
fn a_remediation_that_the_engine_drops_on_replacement_fails_the_run() {
    let steps = "[{uses: set, level: remediate, with: {props: {metadata.labels.team: a}}}]";
    let stack = governed(steps, &config_map("map", "{a: one}", "{replaceOnChanges: [data.a]}"));
    under_policy(&stack, UP, json!({})).succeeds();
    stack.edit("Pulumi.yaml", "a: one", "a: two");
    for command in [PREVIEW, UP] {
        under_policy(&stack, command, json!({}))
            .fails()
            .says("the remediation of `metadata.labels.team` does not show");
    }
    // The reason for all this: without the check, the run would have ended in a tick.
    assert_eq!(stack.resource("::map")["inputs"]["metadata"]["labels"]["team"], json!(null));
}

#[test]
fn a_policy_and_a_stacks_own_steps_share_one_report() {
    let stack = governed("[{name: forced, uses: patch-force, match: {under: web}}]", &chart("web"));
    stack.edit(
        "Pulumi.yaml",
        "runtime: yaml",
        "runtime: inlay\ntransforms: [{uses: patch-force, match: {kind: Service}}]",
    );
    let stack = stack.with_env("INLAY_REPORT", "report.json").with_env("INLAY_EXPLAIN", "web");
    under_policy(&stack, PREVIEW, json!({})).fails().says("forced: ran, and had nothing to change");
    let report: Json = serde_json::from_str(&stack.read("report.json")).unwrap();
    assert_eq!([&report["steps"], &report["findings"]].map(|list| list.as_array().unwrap().len()), [2, 3]);
}

#[test]
fn check_finds_in_an_export_what_the_policy_would() {
    let maps = config_map("open", "{team: b}", "{}") + &config_map("closed", "{team: {fn::secret: hunter2}}", "{}");
    let stack = governed(
        "[{uses: set, match: {under: web}, with: {props: {data.team: a}}}, {name: all, uses: set, match: {name: [open, closed]}, with: {props: {data.team: a}}}]",
        &(maps + &chart("web")),
    );
    stack.up().succeeds();
    for (flags, closed) in [(&[][..], "`closed` is undecided on"), (&["--show-secrets"], "`closed` breaks")] {
        stack.pulumi(&[&["stack", "export", "--file", "state.json"], flags].concat()).unwrap().succeeds();
        let run = stack.inlay(&["check", "-c", "policy", "state.json"]).never_says("hunter2").says(closed);
        assert_eq!((run.code, run.stdout.lines().count()), (1, 6), "{}", run.text());
    }
}

#[test]
fn packs_in_python_and_typescript_run_as_policies() {
    let pod = "  pod:
    type: kubernetes:core/v1:Pod
    properties: {metadata: {name: pod}, spec: {containers: [{name: a, image: busybox}, {name: b, image: 'b:latest'}]}}
";
    for language in ["python", "typescript"] {
        let steps = format!("[{{uses: '{}#workloads'}}]", pack(&format!("foreign-{language}")).display());
        let stack = governed(&steps, pod);
        under_policy(&stack, PREVIEW, json!({})).fails().says("pinned at spec.containers[").says("busybox has no tag");
        stack.edit("policy/PulumiPolicy.yaml", "}]", ", limits: {memory: 1MiB}}]");
        under_policy(&stack, PREVIEW, json!({})).fails().says("more than its limit of 1.0 MiB of memory");
    }
}

#[test]
fn a_copy_of_secret_config_is_hidden() {
    let steps = "[{uses: set, level: advisory, with: {props: {data.url: 'db://hunter2:hunter3@plain-text'}}}]";
    let stack = governed(steps, &config_map("map", "{}", "{}"));
    super::component::set_secret_config(&stack);
    under_policy(&stack, PREVIEW, json!({})).succeeds().says("db://[secret]:[secret]@plain-text").never_says("hunter");
}
