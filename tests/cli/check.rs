//! `inlay check`.

use serde_json::{Value as Json, json};

use crate::support::folder;
use crate::support::stack::Stack;

fn pods() -> Stack {
    let pod = |name, spec| format!("---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n");
    let steps = "transforms: [{uses: pod-security, with: {profile: baseline}, except: [{name: agent, reason: ours}]}]";
    let pods = pod("fine", "") + &pod("nosy", "hostPID: true") + &pod("agent", "hostPID: true");
    folder(&[("inlay.yaml", steps), ("my pods.yaml", &pods)])
}

#[test]
fn findings_go_to_standard_output_with_their_line() {
    let stack = pods();
    insta::assert_snapshot!(stack.inlay(&["check", "my pods.yaml"]).transcript());
    stack.edit("inlay.yaml", "with:", "level: advisory, with:");
    assert!(stack.inlay(&["check", "my pods.yaml"]).succeeds().stdout.starts_with("warning: my pods.yaml:7:1: "));
}

#[test]
fn json_and_sarif_tell_the_same_finding() {
    let parse =
        |flag| serde_json::from_str::<Json>(&pods().inlay(&["check", flag, "my pods.yaml"]).fails().stdout).unwrap();
    let (finding, sarif) = (parse("--json")["findings"][0].clone(), parse("--sarif"));
    assert_eq!([&finding["path"], &finding["line"]], [&json!("spec.hostPID"), &json!(7)]);

    let (run, rule) = (&sarif["runs"][0], format!("pod-security/{}", finding["rule"].as_str().unwrap()));
    let [result] = run["results"].as_array().unwrap().as_slice() else { panic!("{sarif}") };
    assert_eq!([&sarif["version"], &result["ruleId"], &result["level"]], ["2.1.0", &rule, "error"]);
    let region = json!({"startLine": 10, "startColumn": 8, "endLine": 10, "endColumn": 9});
    let place = json!({"artifactLocation": {"uri": "my%20pods.yaml"}, "region": region});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
    assert!(run["tool"]["driver"]["rules"].as_array().unwrap().iter().any(|declared| declared["id"] == rule));
}

#[test]
fn a_cut_off_export_is_an_error() {
    let stack = pods();
    stack.write("state.json", "{\"version\": 3,\n \"deployment\": {\"resources\": [{\"inputs\": \"hunter2").unwrap();
    assert_eq!(stack.inlay(&["check", "state.json"]).says("state.json:2:").never_says("hunter2").code, 2);
}

#[test]
fn an_empty_input_does_not_pass() {
    let stack = pods();
    stack.write("state.json", "\n").unwrap();
    assert_eq!(stack.inlay(&["check", "state.json"]).says("the input is empty").code, 2);
}
