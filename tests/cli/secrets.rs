//! No secret gets out by a side path.

use serde_json::{Value as Json, json};

use crate::support::folder;
use crate::support::stack::{Run, Stack};

const PASSWORD: &str = r#"pw=hunter2&"x"#;

fn program(body: &str) -> Stack {
    let config = "config:\n  pw: {type: string, secret: true}\n  fail: {type: boolean, default: false}";
    folder(&[("Pulumi.yaml", &format!("name: test\nruntime: inlay\n{config}\n{body}"))])
}

/// The tree, the report and the explanation.
fn previews(stack: Stack, config: &str) -> [Run; 2] {
    let stack = stack.with_env("INLAY_EXPLAIN", "*");
    let arguments = ["preview", "--config", PASSWORD, "--config", config];
    [
        stack.inlay(&arguments).never_says("hunter2"),
        stack.inlay(&[&arguments[..], &["--json"]].concat()).never_says("hunter2"),
    ]
}

#[test]
fn a_copy_in_another_object_is_hidden_whichever_comes_first() {
    let stream = "{apiVersion: v1, kind: ConfigMap, metadata: {name: copy}, data: {url: 'db://u:hunter2@h'}}\n---\n\
                  {apiVersion: v1, kind: Secret, metadata: {name: own}, data: {pw: aHVudGVyMg==}}\n";
    let steps = "transforms: [{uses: set, match: {kind: ConfigMap}, with: {props: {data.url: other}}}]";
    let stack = folder(&[("inlay.yaml", steps), ("stream.yaml", stream)]).with_env("INLAY_EXPLAIN", "copy");
    let run = stack.inlay(&["check", "--json", "stream.yaml"]).succeeds().never_says("hunter2");
    run.says(r#""before": "db://u:[secret]@h""#).says(r#"from "db://u:[secret]@h" to "other""#);
}

#[test]
fn data_that_a_step_gives_a_secret_is_secret_however_short() {
    let steps = "transforms: [{uses: set, with: {props: {stringData.pin: x9z}}}]";
    let stack = folder(&[("inlay.yaml", steps), ("own.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: own}}")]);
    stack.inlay(&["check", "--json", "own.yaml"]).succeeds().says("stringData").never_says("x9z");
    stack.inlay(&["apply", "own.yaml"]).succeeds().says("pin: x9z");
    stack.edit("inlay.yaml", "with:", "level: mandatory, with:");
    stack.inlay(&["check", "--sarif", "own.yaml"]).fails().says("would-change").never_says("x9z");
}

#[test]
fn a_groups_inputs_and_children_show_no_secret() {
    let stack = program(
        r#"transforms: [{uses: set, match: {kind: ConfigMap}, with: {props: {metadata.annotations.hook: none}}}]
resources:
  text:
    type: kubernetes:yaml/v2:ConfigGroup
    properties:
      yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: map
          annotations:
            hook: https://hooks.test/${pw}
  objects:
    type: kubernetes:yaml/v2:ConfigGroup
    properties:
      objs: [{apiVersion: v1, kind: Secret, metadata: {name: own}, stringData: {pin: x9z}}]
"#,
    );
    for run in previews(stack, "fail=false") {
        run.succeeds().says("metadata.annotations").never_says("x9z");
    }
}

#[test]
fn what_a_chart_makes_of_a_secret_is_hidden_and_so_is_helms_error() {
    let chart = || {
        let stack = program(
            "resources:\n  app:\n    type: kubernetes:helm.sh/v4:Chart\n    \
             properties: {chart: ./chart, values: {pw: '${pw}', fail: '${fail}'}}",
        );
        let template = r#"apiVersion: v1
kind: ConfigMap
metadata: {name: map}
data:
  query: db://h?pw={{ urlquery .Values.pw }}
  json: {{ list .Values.pw | toJson | quote }}
{{ if .Values.fail }}{{ fail (printf "refused %q" .Values.pw) }}{{ end }}"#;
        stack.write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}").unwrap();
        stack.write("chart/templates/map.yaml", template).unwrap();
        stack
    };
    for run in previews(chart(), "fail=false") {
        run.succeeds().says("app:default/map");
    }
    for run in previews(chart(), "fail=true") {
        run.fails().says("helm failed");
    }
}

#[test]
fn an_error_does_not_quote_a_line_of_a_secret() {
    let stack = program(
        "resources:\n  own:\n    type: kubernetes:core/v1:Secret\n    properties:\n      stringData:\n        \
         url: db://u:hunter2@${hsot}",
    );
    for run in previews(stack, "fail=false") {
        run.fails().says("Pulumi.yaml:11:");
    }
}

/// A Secret, after an object with this name and data.
fn before_a_secret(name: &str, data: &str, steps: &str) -> Stack {
    let stream = format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {data}}}\n---\n\
         {{apiVersion: v1, kind: Secret, metadata: {{name: own}}, stringData: {{a: hunter2, b: hunter3, c: before}}}}\n"
    );
    folder(&[("inlay.yaml", &format!("transforms: {steps}")), ("stream.yaml", &stream)]).with_env("INLAY_EXPLAIN", "*")
}

#[test]
fn a_copy_in_a_key_or_a_name_is_hidden_in_every_format() {
    let steps = "[{uses: set, level: advisory, with: {props: {'data[*]': c}}},
        {name: spared, uses: patch-force, except: [{kind: ConfigMap, reason: why}]},
        {name: edit, uses: set, match: {kind: ConfigMap}, with: {props: {data.hunter3: d}}}]";
    let stack = before_a_secret("db-hunter2", "{hunter2: a, hunter3: b}", steps);
    let check =
        |flags: &[&str]| stack.inlay(&[&["check", "stream.yaml"], flags].concat()).succeeds().never_says("hunter");
    check(&[]).says("ConfigMap `db-[secret]` breaks `would-change` at `data.[secret]`");
    check(&[]).says("excepted ConfigMap `db-[secret]`: why");
    check(&["--sarif"]).says("::db-[secret]");

    let report: Json = serde_json::from_str(&check(&["--json"]).stdout).unwrap();
    let map = &report["resources"][0];
    assert_eq!((&map["name"], &map["urn"]), (&json!("db-[secret]"), &report["findings"][0]["urn"]));
    assert_eq!(map["props"]["data"], json!({"[secret]": "a", "[secret] (2)": "d"}));
    // A field of the report is no copy, even if a secret reads the same.
    assert_eq!(map["changes"], json!([{"step": "edit", "path": "data.[secret]", "before": "b", "after": "d"}]));
}

#[test]
fn a_copy_that_is_cut_short_leaves_no_start() {
    let padding = "_".repeat(193);
    let steps = format!(
        "[{{uses: set, match: {{kind: ConfigMap}}, with: {{props: {{data.old: new}}}}}},
          {{name: advice, uses: set, level: advisory, with: {{props: {{note: __{padding}hunter2}}}}}}]"
    );
    let run = before_a_secret("map", &format!("{{old: {padding}hunter2}}"), &steps).inlay(&["check", "stream.yaml"]);
    let run = run.succeeds().never_says("_h").says(&format!("from \"{padding}[secret]...[cut] to \"new\""));
    run.says(&format!("would become \"__{padding}...[cut]"));
}
