//! `uses: FILE.yaml`, and the explanation of what steps did.

use serde_json::{Value as Json, json};

use crate::support::stack::Stack;
use crate::support::{folder, pack};

const WEB: &str =
    "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, labels: {tier: web}}\nspec:\n  replicas: 1\n";

fn platform(step: &str) -> Stack {
    let base = "transforms:
- {uses: set, name: label, with: {props: {metadata.labels.team: 'team-${team.name}'}}}
- {uses: nested/replicas.yaml, with: {fewest: '${replicas}'}}";
    let nested = "transforms: [{uses: ./teaching.wasm, with: {tier: web, minimum: '${fewest}'}}]";
    let steps = format!("transforms:\n- {step}\n");
    let stack = folder(&[
        ("inlay.yaml", &steps),
        ("web.yaml", WEB),
        ("platform/base.yaml", base),
        ("platform/nested/replicas.yaml", nested),
    ]);
    stack.write("platform/nested/teaching.wasm", std::fs::read(pack("teaching")).unwrap()).unwrap();
    stack
}

const WITH: &str = "uses: platform/base.yaml, with: {team: {name: ops}, replicas: 3}";

#[test]
fn parameters_and_paths_reach_through_nested_files() {
    let run = platform(&format!("{{{WITH}, name: platform}}")).inlay(&["apply", "web.yaml"]).succeeds();
    assert_eq!(run.stdout, WEB.replace("tier: web", "tier: web, team: team-ops").replace("replicas: 1", "replicas: 3"));
    assert_eq!(
        run.stderr,
        "platform/label: 1 matched, 1 changed\nplatform/./teaching.wasm: 1 matched, 1 changed\n0 unjudged\n"
    );
}

#[test]
fn the_using_step_narrows_every_step_in_the_file() {
    for (keys, summary) in [
        ("match: {name: other}", "matched nothing"),
        ("except: [{name: web, reason: legacy}]", "1 excepted"),
        ("level: advisory", "1 with findings"),
    ] {
        let run = platform(&format!("{{{WITH}, {keys}}}")).inlay(&["apply", "web.yaml"]).succeeds();
        assert_eq!((run.stdout.as_str(), run.stderr.matches(summary).count()), (WEB, 2), "{keys}");
    }
}

#[test]
fn mistakes_point_at_the_file_that_holds_them() {
    let steps = [
        "{uses: platform/base.yaml, with: {team: {name: ops}}}",
        "{uses: platform/base.yaml, with: {team: {name: ops}, replicas: 3, replica: 4}}",
        "{uses: platform/base.yaml, with: {team: {name: ops}, replicas: many}}",
        "{uses: platform/loop.yaml}",
        "{uses: platform/loop.yaml, sha256: abc}",
        "{uses: platform/missing.yaml}",
        "{uses: 0.yaml}",
    ];
    let errors = steps.map(|step| {
        let stack = platform(step);
        stack.write("platform/loop.yaml", "transforms: [{uses: ../inlay.yaml}]").unwrap();
        for level in 0..20 {
            let doubled = format!("transforms: [{{uses: {0}.yaml}}, {{uses: {0}.yaml}}]", level + 1);
            stack.write(format!("{level}.yaml"), if level < 19 { &doubled } else { "transforms: []" }).unwrap();
        }
        stack.inlay(&["apply", "web.yaml"]).fails().stderr
    });
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn the_explanation_and_the_report_say_why() {
    let steps = "transforms:
- {name: elsewhere, uses: patch-force, match: {labels: {tier: batch}}}
- {name: exempt, uses: patch-force, except: [{name: web, reason: owned by ops}]}
- {name: first, uses: set, with: {props: {spec.replicas: 2}}}
- {name: second, uses: set, with: {props: {spec.replicas: 3}}}
- {name: typo, uses: set, with: {remove: [spec.replica]}}
- {name: idle, uses: set, with: {defaults: {spec.replicas: 9}}}";
    let stack = folder(&[("inlay.yaml", steps), ("web.yaml", WEB)]).with_env("INLAY_REPORT", "report.json");
    let stack = stack.with_env("INLAY_EXPLAIN", "w*");
    insta::assert_snapshot!(stack.inlay(&["apply", "web.yaml"]).succeeds().stderr);
    let report = || serde_json::from_str::<Json>(&stack.read("report.json")).unwrap();
    let web = &report()["resources"][0];
    assert_eq!(web["changes"][1], json!({"step": "second", "path": "spec.replicas", "before": 2, "after": 3}));
    assert_eq!(web["exceptions"], json!([{"step": "exempt", "rule": null, "reason": "owned by ops"}]));

    stack.write("web.yaml", "kind: [").unwrap();
    stack.inlay(&["apply", "web.yaml"]).fails();
    assert!(report()["error"].as_str().unwrap().contains("invalid YAML"));
    stack.write("web.yaml", "").unwrap();
    stack.inlay(&["apply", "web.yaml"]).says("no resource that inlay saw is called `w*`");
}
