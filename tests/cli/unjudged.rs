//! What the commands say of what they did not judge, and `--strict`.

use serde_json::{Value as Json, json};

use crate::support::folder;
use crate::support::stack::Stack;

const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, labels: {tier: db}}\ndata: {key: planted}\n";
const RELEASE: &str = "urn:pulumi:dev::shop::kubernetes:helm.sh/v3:Release::web";

fn with_release(step: &str) -> Stack {
    let release =
        json!({"urn": RELEASE, "custom": true, "type": "kubernetes:helm.sh/v3:Release", "inputs": {"chart": "./web"}});
    let export = json!({"version": 3, "deployment": {"resources": [release]}});
    folder(&[("inlay.yaml", &format!("transforms: [{step}]")), ("state.json", &export.to_string())])
}

#[test]
fn a_release_in_an_export_is_unjudged_in_every_format() {
    let stack = with_release("{uses: pod-security, level: advisory}");
    insta::assert_snapshot!(stack.inlay(&["check", "state.json"]).transcript());
    let output = |flag| serde_json::from_str::<Json>(&stack.inlay(&["check", flag, "state.json"]).stdout).unwrap();
    let message = "the objects of Release `web` are not judged (inlay cannot render it: its chart cannot be read: \
                   No such file or directory (os error 2))";
    let entry = json!({"reason": "release-not-rendered", "step": "pod-security", "urn": RELEASE, "message": message});
    assert_eq!(output("--json")["unjudged"], json!([entry]));
    let notifications = &output("--sarif")["runs"][0]["invocations"][0]["toolExecutionNotifications"];
    assert_eq!(notifications[0]["descriptor"]["id"], "release-not-rendered");
    assert_eq!(stack.inlay(&["check", "--strict", "state.json"]).code, 1);
}

#[test]
fn it_blocks_a_mandatory_step_unless_an_exception_accepts_it() {
    let stack = with_release("{uses: pod-security, level: mandatory}");
    assert_eq!(stack.inlay(&["check", "state.json"]).says("step `pod-security` is mandatory").code, 1);
    stack.edit("inlay.yaml", "level:", "except: [{name: web, reason: reviewed}], level:");
    stack
        .inlay(&["check", "--strict", "state.json"])
        .succeeds()
        .says("(excepted from `pod-security`: reviewed)")
        .says("0 unjudged")
        .never_says("never used");
}

#[test]
fn a_strict_apply_prints_nothing_if_a_step_matched_nothing() {
    let stack = folder(&[("inlay.yaml", "transforms: [{uses: omit, match: {kind: Service}}]"), ("map.yaml", MAP)]);
    assert_eq!(stack.inlay(&["apply", "map.yaml"]).succeeds().stdout, MAP);
    let strict = stack.inlay(&["apply", "--strict", "map.yaml"]).says("error: omit: matched nothing");
    assert_eq!((strict.code, &*strict.stdout), (1, ""));
    let report: Json = serde_json::from_str(&stack.inlay(&["check", "--strict", "--json", "map.yaml"]).stdout).unwrap();
    assert!(report["warnings"][0].as_str().unwrap().starts_with("omit: matched nothing, but a strict run"), "{report}");

    stack.write("outer.yaml", "transforms: [{uses: inlay.yaml, unmatched: ignore}]").unwrap();
    stack.inlay(&["apply", "--strict", "-c", "outer.yaml", "map.yaml"]).succeeds().never_says("warning");
}

#[test]
fn a_strict_run_needs_a_step() {
    let project = "name: test\nruntime: inlay\nresources: {}";
    let stack = folder(&[("inlay.yaml", "transforms: []"), ("map.yaml", MAP), ("Pulumi.yaml", project)]);
    stack.inlay(&["check", "map.yaml"]).succeeds();
    assert_eq!(stack.inlay(&["check", "--strict", "map.yaml"]).says("there are no steps").code, 1);
    stack.with_env("INLAY_STRICT", "1").preview().fails().says("there are no steps");
}

#[test]
fn no_command_leaves_an_earlier_runs_report() {
    let stack = folder(&[("inlay.yaml", "transforms: [{uses: patch-force}]"), ("map.yaml", MAP), ("empty.yaml", "")]);
    let stack = stack.with_env("INLAY_REPORT", "report.json");
    for command in [
        &["check", "empty.yaml"][..],
        &["check", "missing.yaml"],
        &["check", "-c", "missing.yaml", "map.yaml"],
        &["apply", "missing.yaml"],
        &["apply", "-c", "map.yaml", "map.yaml"],
        &["preview"],
    ] {
        stack.inlay(&["check", "map.yaml"]).succeeds();
        assert_eq!(stack.inlay(command).code, 2);
        let report: Json = serde_json::from_str(&stack.read("report.json")).unwrap();
        assert!(report["error"].is_string() && report["resources"] == json!([]), "{command:?}: {report}");
    }
    stack.inlay(&["check", "map.yaml"]).succeeds();
    stack.inlay(&["check", "--no-such-flag"]).fails();
    assert!(!stack.project().join("report.json").exists());
}

#[test]
fn the_explanation_shows_the_value_that_failed_unless_it_has_become_secret() {
    let steps = "transforms:
  - {name: label, uses: omit, match: {labels: {tier: web}}}
  - {name: absent, uses: omit, match: {namespace: prod}}
  - {name: kind, uses: omit, match: {kind: Service}}";
    let stack = folder(&[("inlay.yaml", steps), ("map.yaml", MAP)]).with_env("INLAY_EXPLAIN", "web");
    let run =
        stack.inlay(&["check", "map.yaml"]).says(r#"label: skipped: `match.labels.tier` does not match: it has "db""#);
    run.says("`match.namespace` does not match: it has none")
        .says(r#"`match.kind` does not match: it has "ConfigMap""#);

    stack.write("inlay.yaml", format!("{steps}\n  - {{uses: set, with: {{secret: [metadata.labels]}}}}")).unwrap();
    stack.inlay(&["check", "map.yaml"]).says("it has [secret]").never_says(r#""db""#);
}

#[test]
fn the_debug_log_holds_no_value() {
    let steps = "transforms: [{uses: set, with: {props: {data.more: planted-setting}}}]";
    let stack = folder(&[("inlay.yaml", steps), ("map.yaml", &MAP.replace("web", "planted-name"))]);
    stack.inlay(&["apply", "map.yaml"]).succeeds().never_says("DEBUG");
    let log = stack.with_env("INLAY_LOG", "1").inlay(&["apply", "map.yaml"]).succeeds().stderr;
    assert!(log.contains("step matched") && log.contains("run ends") && !log.contains("planted"), "{log}");
}
