//! `uses: chart-outputs` where an unknown decides more than a leaf's text.

use serde_json::{Value as Json, json};

use super::component::previewed;
use super::{config_map, project};
use crate::support::stack::Stack;

const STEPS: &str = "transforms: [{uses: chart-outputs}, {uses: patch-force}]";

/// A project whose chart has `template` and these `defaults`, as a folder and as an archive.
fn with_chart(defaults: &str, template: &str, inputs: &str) -> Stack {
    let options = "options: {provider: '${files}'}";
    let chart = format!("  web: {{type: 'kubernetes:helm.sh/v4:Chart', properties: {{{inputs}}}, {options}}}\n");
    let stack = project(STEPS, &(config_map("first", "{}", "{}") + &chart));
    stack.write("own/Chart.yaml", "{apiVersion: v2, name: own, version: 1.0.0}").unwrap();
    stack.write("own/values.yaml", defaults).unwrap();
    stack.write("own/templates/all.yaml", template).unwrap();
    stack.run(stack.command("helm").args(["package", "own"])).unwrap().succeeds();
    stack
}

fn map_of(name: &str, data: &str) -> String {
    format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: '{name}'}}\ndata:\n  fixed: known\n{data}\n")
}

/// The children of `web` offline, by their names.
fn children(stack: &Stack) -> Json {
    let report: Json = serde_json::from_str(&stack.inlay(&["preview", "--json"]).succeeds().stdout).unwrap();
    let children = report["resources"].as_array().unwrap().iter().filter(|it| it["urn"].to_string().contains('$'));
    children.map(|child| (child["name"].as_str().unwrap(), child["props"].clone())).collect()
}

#[test]
fn each_branch_that_a_value_can_take_makes_its_leaves_unknown() {
    for (defaults, test) in [
        ("a: false", ".Values.a"),
        ("a: text", ".Values.a"),
        ("a: 2", ".Values.a"),
        ("", ".Values.a"),
        ("a: {on: false}", "index .Values.a \"true\""),
        ("a: {}", ".Values.a.deep"),
        ("a: ClusterIP", "eq .Values.a \"NodePort\""),
        ("a: 1", "gt (int .Values.a) 9000"),
        ("a: 1.0.0", "semverCompare \"<0.5.0\" .Values.a"),
        ("{a: x, c: other}", "eq .Values.a .Values.c"),
        ("{a: true, b: true}", "or .Values.a .Values.b"),
        ("{a: x, b: x}", "and (eq .Values.a \"one\") (eq .Values.b \"two\")"),
    ] {
        let template = map_of("map", &format!("  {{{{ if {test} }}}}\n  extra: 'yes'\n  {{{{ end }}}}"));
        let inputs = "chart: ./own-1.0.0.tgz, values: {a: '${first.id}', b: '${first.id}'}";
        let data = &children(&with_chart(defaults, &template, inputs))["web:default/map"]["data"];
        assert_eq!(*data, json!({"fixed": "known", "extra": {"fn::unknown": null}}), "{test}");
    }
}

#[test]
fn a_schema_names_the_values_that_render() {
    let template = map_of("map", "  size: '{{ len .Values.a }}'");
    let stack = with_chart("a: low", &template, "chart: ./own, values: {a: '${first.id}'}");
    stack.write("own/values.schema.json", r#"{"properties": {"a": {"enum": ["low", "higher"]}}}"#).unwrap();
    assert_eq!(children(&stack)["web:default/map"]["data"]["size"], json!({"fn::unknown": null}));
}

#[test]
fn the_objects_that_are_sure_are_previewed_and_the_rest_are_listed() {
    let optional = format!("{{{{ if .Values.a }}}}\n{}{{{{ end }}}}\n", map_of("optional", ""));
    let template = map_of("always", "") + &optional + &map_of("x-{{ .Values.b }}", "");
    let stack = with_chart("{a: false, b: b}", &template, "chart: ./own, values: {a: '${first.id}', b: '${first.id}'}");
    for preview in [stack.preview(), stack.inlay(&["preview"])] {
        let preview = preview.succeeds().says("web:default/always").says("1 unjudged").never_says("default/optional");
        preview.says("or their names: ConfigMap `optional`, ConfigMap `x-?`").never_says("inlay7x");
    }
    stack.inlay(&["preview", "--strict"]).fails();
    stack.up().succeeds().says("web:default/optional").says("0 unjudged");
}

#[test]
fn an_unknown_namespace_is_an_unknown_leaf() {
    let template = map_of("map", "  home: '{{ .Release.Namespace }}'");
    let stack = with_chart("", &template, "chart: ./own, namespace: '${first.id}'");
    let child = &children(&stack)["web:unknown-namespace/map"];
    assert_eq!([&child["metadata"]["namespace"], &child["data"]["home"]], [&json!({"fn::unknown": null}); 2]);
    stack.preview().succeeds().says("web:unknown-namespace/map").says("its namespace is unknown").says("0 unjudged");
}

#[test]
fn outputs_inside_a_groups_text_reach_their_own_leaves() {
    let text = map_of("${name}", "  role: is ${first.id}") + &map_of("x-${first.id}", "");
    let group = json!({"type": "kubernetes:yaml/v2:ConfigGroup", "properties": {"yaml": text}, "options": {"provider": "${files}"}});
    let top = format!("{STEPS}\nconfig: {{name: {{default: map, type: string}}}}");
    let stack = project(&top, &format!("{}  web: {group}\n", config_map("first", "{}", "{}")));
    let data = json!({"fixed": "known", "role": {"fn::unknown": null}});
    assert_eq!(children(&stack)["web:default/map"]["data"], data);
    let real: Vec<_> = previewed(&stack).into_iter().filter(|(urn, _)| urn.contains('$')).collect();
    assert_eq!(real.len(), 1);
    assert_eq!(real[0].1["data"], json!({"fixed": "known", "role": inlay::model::UNKNOWN_SENTINELS[0]}));
    stack.preview().says("ConfigMap `x-?`");
    stack.up().succeeds();
    assert!(stack.resource("web:default/map")["propertyDependencies"].to_string().contains("ConfigMap::first"));
}
