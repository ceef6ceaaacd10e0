//! inlay under the real Helm 3, Helm 4 and kustomize.

use inlay::kubernetes::objects_in;
use inlay::model::value::Secrets;
use serde_json::{Value as Json, json};

use crate::support::folder;
use crate::support::stack::{Run, Stack};

const STEPS: &str = r#"apiVersion: inlay/v1
kind: Transforms
metadata:
  name: steps
  annotations:
    config.kubernetes.io/function: "exec: {path: inlay}"
transforms:
  - {uses: omit, match: {kind: ServiceAccount}}
  - {uses: images, with: {mirror: {docker.io: m.test}}}
  - uses: set
    match: {kind: Service}
    with:
      props:
        metadata.annotations: {a: "on", b: "no", c: "y", d: "true", e: "=", f: "$${g}"}
  - uses: patch-force
"#;

const HOOK: &str = "apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: pre-install}
spec: {template: {spec: {containers: [{name: migrate, image: busybox}]}}}
";

fn project(steps: &str) -> Stack {
    let kustomization = "resources: [rendered.yaml]\ntransformers: [steps.yaml]\n";
    let stack = folder(&[("steps.yaml", steps), ("kustomization.yaml", kustomization)]).with_example("ingress");
    let rendered = run(&stack, "helm", &["template", "web", "./chart"]).succeeds().stdout;
    stack.write("rendered.yaml", rendered).unwrap();
    let mut install = stack.command("inlay");
    stack.run(install.args(["install", "--helm-plugin"]).env("HELM_PLUGINS", "plugins")).unwrap().succeeds();
    stack
}

fn run(stack: &Stack, program: &str, args: &[&str]) -> Run {
    stack.run(stack.command(program).args(args)).unwrap()
}

fn helm(stack: &Stack, program: &str) -> Run {
    let mut command = stack.command(program);
    command.args(["template", "web", "./chart", "--post-renderer", "inlay"]);
    match program {
        "helm4" => {
            command.env("HELM_PLUGINS", stack.project().join("plugins")).args(["--post-renderer-args=-csteps.yaml"])
        }
        _ => command.env("INLAY_CONFIG", "steps.yaml"),
    };
    stack.run(&mut command).unwrap()
}

fn kustomize(stack: &Stack) -> Run {
    run(stack, "kustomize", &["build", "--enable-alpha-plugins", "--enable-exec"])
}

fn objects(run: Run) -> Vec<Json> {
    let objects = objects_in("output", &run.succeeds().stdout).unwrap();
    let mut objects: Vec<_> = objects.iter().map(|object| object.props.to_json(Secrets::Mark)).collect();
    objects.sort_by_key(|object| object["kind"].to_string());
    objects
}

#[test]
fn one_steps_file_gives_the_same_objects_under_every_tool() {
    let stack = project(STEPS);
    let expected = objects(helm(&stack, "helm"));
    assert_eq!(Vec::from_iter(expected.iter().map(|object| &object["kind"])), ["ConfigMap", "Deployment", "Service"]);
    assert!(expected[1]["spec"]["template"]["spec"]["containers"][0]["image"].to_string().starts_with("\"m.test/"));
    assert_eq!(
        expected[2]["metadata"]["annotations"],
        json!({"a": "on", "b": "no", "c": "y", "d": "true", "e": "=", "f": "${g}", "pulumi.com/patchForce": "true"})
    );
    assert_eq!(objects(helm(&stack, "helm4")), expected);
    assert_eq!(objects(kustomize(&stack)), expected);
}

#[test]
fn only_helm_4_hands_over_hooks() {
    let stack = project(STEPS);
    stack.write("chart/templates/hook.yaml", HOOK).unwrap();
    for (program, image) in [("helm", "busybox"), ("helm4", "m.test/library/busybox")] {
        let rendered = helm(&stack, program).says("# Source: ingress/templates/hook.yaml");
        let job = &objects(rendered.says("# Source: ingress/templates/service.yaml"))[2];
        assert_eq!(job["spec"]["template"]["spec"]["containers"][0]["image"], image);
        assert_eq!(job["metadata"]["annotations"]["helm.sh/hook"], "pre-install");
    }
}

#[test]
fn a_finding_stops_every_tool_and_is_shown() {
    let stack = project(&STEPS.replace("- uses: patch-force", "- {uses: patch-force, level: mandatory}"));
    for run in [helm(&stack, "helm"), kustomize(&stack)] {
        assert_eq!(run.fails().says("patch-force: Deployment").stdout, "");
    }

    // Helm 4 discards a plugin's standard error, which leaves the terminal and the report.
    let in_terminal = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
    let plugins = stack.project().join("plugins");
    let stack = stack
        .with_env("HELM_PLUGINS", plugins)
        .with_env("INLAY_CONFIG", "steps.yaml")
        .with_env("INLAY_REPORT", "report.json");
    let helm4 = ["-c", in_terminal, "helm4", "template", "web", "./chart", "--post-renderer", "inlay"];
    run(&stack, "python3", &helm4).fails().says("patch-force: Deployment").never_says("kind: Deployment");
    let report: Json = serde_json::from_str(&stack.read("report.json")).unwrap();
    assert_eq!(report["findings"][0]["step"], "patch-force");
}
