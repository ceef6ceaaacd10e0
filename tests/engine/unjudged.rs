//! What a way in cannot see is never taken for absent.

use serde_json::{Value as Json, json};

use super::component::transforms;
use super::policy::governed;
use super::{chart, config_map, project};
use crate::support::stack::{Run, Stack};
use crate::support::tools;

fn reporting(stack: Stack) -> Stack {
    let report = stack.project().join("report.json");
    stack.with_env("INLAY_REPORT", report)
}

fn report(stack: &Stack) -> Json {
    serde_json::from_str(&stack.read("report.json")).unwrap()
}

/// `REASON STEP` for each entry.
fn unjudged(stack: &Stack) -> Vec<String> {
    let line = |entry: &Json| format!("{} {}", entry["reason"].as_str().unwrap(), entry["step"].as_str().unwrap());
    report(stack)["unjudged"].as_array().unwrap().iter().map(line).collect()
}

/// Deploys the program, and writes its state to `state.json` with the secrets encrypted.
fn deploy(stack: &Stack) {
    stack.up().succeeds();
    stack.pulumi(&["stack", "export", "--file", "state.json"]).unwrap().succeeds();
}

/// `pulumi policy analyze` without the passphrase.
fn analyze(stack: &Stack) -> Run {
    let mut command =
        stack.pulumi_command(&["policy", "analyze", "--policy-pack", "policy", "--file", "state.json"]).unwrap();
    stack.run(command.env_remove("PULUMI_CONFIG_PASSPHRASE")).unwrap()
}

fn check(stack: &Stack) -> Run {
    stack.inlay(&["check", "-c", "policy", "state.json"])
}

#[test]
fn timeouts_are_equal_in_any_spelling_and_each_way_names_the_options_that_it_lacks() {
    let steps = "[{name: timeouts, uses: set, with: {options: {customTimeouts: {create: 5m}, protect: false}}}, \
                 {name: retain, uses: set, with: {options: {retainOnDelete: true}}}, \
                 {name: first, uses: set, with: {options: {deleteBeforeReplace: true}}}]";
    let options = "{retainOnDelete: true, deleteBeforeReplace: true, customTimeouts: {create: 5m}}";
    let stack = reporting(governed(steps, &config_map("map", "{}", options)));
    stack.pulumi(&["up", "--yes", "--policy-pack", "policy"]).unwrap().succeeds().says("1 unjudged");
    assert_eq!(unjudged(&stack), ["option-not-visible retain"]);
    deploy(&stack);
    check(&stack).succeeds();
    assert_eq!(unjudged(&stack), ["option-not-visible first"]);
    analyze(&stack).succeeds();
    assert_eq!(unjudged(&stack), ["option-not-visible first", "option-not-visible retain"]);

    stack.edit("policy/PulumiPolicy.yaml", "5m", "6m");
    for run in [check(&stack), analyze(&stack)] {
        run.fails().says("$options.customTimeouts.create");
    }
}

#[test]
fn an_encrypted_spec_is_undecided_and_unjudged_in_stored_state() {
    let pod = "  pod:
    type: kubernetes:core/v1:Pod
    properties: {metadata: {name: pod}, spec: {fn::secret: {hostPID: true, containers: [{name: a, image: a}]}}}
";
    let steps = "[{uses: pod-security, with: {profile: baseline}}, {uses: patch-force, level: remediate}]";
    let stack = reporting(governed(steps, pod));
    deploy(&stack);
    for way in [analyze, check] {
        way(&stack).succeeds().says("undecided").says("Export with `--show-secrets`");
        assert_eq!(unjudged(&stack), ["secret-not-readable pod-security"]);
    }
    let stack = stack.with_env("INLAY_STRICT", "1");
    for way in [analyze, check] {
        way(&stack).fails().says("a strict run does not allow");
    }
}

#[test]
fn packs_get_the_project_and_the_stack_from_stored_state() {
    let frozen = tools::root().join("tests/frozen/0.1.0/pack.wasm");
    let stack =
        reporting(governed(&format!("[{{uses: '{}#read'}}]", frozen.display()), &config_map("map", "{}", "{}")));
    deploy(&stack);
    for way in [analyze, check] {
        way(&stack).succeeds().says(r#"map "test" "dev""#);
    }
}

#[test]
fn a_values_dependencies_are_unjudged_offline_as_under_the_engine() {
    let steps = r#"transforms: [{name: origin, uses: ./puppet.wasm, with: {script: '[["dependencies", {"prop": "data.a"}]]'}}]"#;
    let maps = config_map("first", "{a: b}", "{}") + &config_map("second", "{a: '${first.id}'}", "{}");
    let stack = reporting(project(steps, &maps).with_pack("puppet"));
    for way in [Stack::preview, |stack: &Stack| stack.inlay(&["preview"])] {
        way(&stack).succeeds().says("log of ConfigMap `second`: []").says("ConfigMap `second` is not judged");
        assert_eq!(unjudged(&stack), ["dependencies-not-visible origin"]);
    }
}

#[test]
fn a_strict_preview_leaves_an_unrendered_chart_to_the_update_but_offline_there_is_none() {
    let steps = "transforms: [{uses: patch-force, match: {under: web}}]";
    let stack =
        reporting(project(steps, &(config_map("first", "{}", "{}") + &chart("web")))).with_env("INLAY_STRICT", "1");
    stack.edit("Pulumi.yaml", "namespace: default", "values: {workerProcesses: '${first.id}'}");
    assert_eq!(stack.inlay(&["preview"]).says("children not evaluated: `web`").code, 1);
    assert_eq!(unjudged(&stack), ["chart-not-rendered patch-force"]);
    stack.preview().succeeds().says("matched nothing that was seen").says("1 unjudged");
    assert_eq!(unjudged(&stack), ["chart-not-rendered patch-force"]);
    stack.up().succeeds().says("0 unjudged");
}

#[test]
fn a_chart_whose_provider_is_unknown_is_unjudged() {
    let provider =
        "  late:\n    type: pulumi:providers:kubernetes\n    properties: {renderYamlToDirectory: '${first.id}'}\n";
    let resources = config_map("first", "{}", "{}") + provider + &chart("web").replace("${files}", "${late}");
    let stack = reporting(project("transforms: [{uses: patch-force}]", &resources));
    stack.preview().succeeds().says("children not evaluated: `web`");
    assert_eq!(unjudged(&stack), ["chart-not-rendered patch-force"]);
}

/// The stack's steps and a `Transforms` resource's run in two processes.
#[test]
fn neither_process_asks_for_the_chart_outputs_that_the_other_has() {
    let (carry, force) = ("[{uses: chart-outputs}]", "[{uses: patch-force}]");
    for (stack_steps, own_steps, warns) in [(carry, force, false), (force, carry, false), (force, force, true)] {
        let web = chart("web").replace("options: {", "options: {dependsOn: ['${steps}'], ");
        let web = web.replace("namespace: default", "values: {workerProcesses: {fn::secret: hunter2}}");
        let stack = project(&format!("transforms: {stack_steps}"), &(transforms("steps", own_steps, "{}") + &web));
        let run = stack.preview().succeeds();
        assert_eq!(run.text().contains("has a secret input"), warns, "{}", run.text());
    }
}

#[test]
fn steps_that_do_not_load_leave_no_earlier_report() {
    let stack = reporting(governed("[{uses: nothing}]", ""));
    for (runtime, flags) in
        [("runtime: yaml", &["--policy-pack", "policy"][..]), ("runtime: inlay\ntransforms: [a]", &[])]
    {
        stack.write("report.json", json!({"findings": []}).to_string()).unwrap();
        stack.edit("Pulumi.yaml", "runtime: yaml", runtime);
        stack.pulumi(&[&["preview"], flags].concat()).unwrap().fails();
        assert!(!stack.project().join("report.json").exists(), "{runtime}");
    }
}
