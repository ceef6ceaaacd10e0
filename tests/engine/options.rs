//! Each option that a pack can write has its effect in the real engine.

use serde_json::json;

use super::component::transforms;
use super::{chart, config_map, project};
use crate::support::stack::Stack;

/// A ConfigMap `map` whose options a component sets, beside a ConfigMap `first` and a provider `other`.
fn setting(options: &str) -> Stack {
    let other = "  other:\n    type: pulumi:providers:kubernetes\n    properties: {renderYamlToDirectory: other}\n";
    let patches = transforms("patches", &format!("[{{uses: set, with: {{options: {options}}}}}]"), "{}");
    let map = config_map("map", "{a: one}", "{dependsOn: ['${patches}']}");
    project("", &format!("{other}{}{patches}{map}", config_map("first", "{}", "{}")))
}

#[test]
fn options_that_are_stored() {
    let stack = setting(
        "{protect: true, retainOnDelete: true, additionalSecretOutputs: [data], customTimeouts: {create: 2m}, \
         provider: '${other}', dependsOn: ['${first}', '${other.urn}'], ignoreChanges: [data.a]}",
    );
    stack.pulumi(&["up", "--yes"]).unwrap().succeeds();
    let (map, other) = (stack.resource("::map"), stack.resource("::other"));
    assert_eq!([&map["protect"], &map["retainOnDelete"]], [true, true]);
    assert_eq!(map["customTimeouts"], json!({"create": 120}));
    assert_eq!(map["outputs"]["data"]["plaintext"], r#"{"a":"one"}"#);
    assert_eq!(map["provider"], format!("{}::{}", other["urn"].as_str().unwrap(), other["id"].as_str().unwrap()));
    let recorded = map["propertyDependencies"]["apiVersion"].as_array().unwrap();
    assert!(recorded.contains(&stack.resource("::first")["urn"]) && recorded.contains(&other["urn"]), "{map}");

    stack.edit("Pulumi.yaml", "a: one", "a: two");
    stack.pulumi(&["preview", "--expect-no-changes"]).unwrap().succeeds();
    stack.pulumi(&["destroy", "--yes"]).unwrap().fails().says("protect");
}

#[test]
fn replace_on_changes_and_delete_before_replace() {
    for (delete_first, operation) in [(true, "delete-replaced"), (false, "create-replacement")] {
        let stack = setting(&format!("{{replaceOnChanges: [metadata.labels], deleteBeforeReplace: {delete_first}}}"));
        // The provider itself deletes first where a name is fixed.
        stack.edit("Pulumi.yaml", "{name: map}", "{labels: {v: one}}");
        stack.up().succeeds();
        stack.edit("Pulumi.yaml", "v: one", "v: two");
        let plan = stack.pulumi(&["preview", "--json", "--show-replacement-steps"]).unwrap().succeeds().stdout;
        let plan: serde_json::Value = serde_json::from_str(&plan).unwrap();
        let first = plan["steps"].as_array().unwrap().iter().find(|step| step["urn"].to_string().contains("::map"));
        assert_eq!(first.unwrap()["op"], operation);
    }
}

#[test]
fn an_alias_keeps_a_renamed_resource() {
    for alias in ["{name: map}", "'urn:pulumi:dev::test::kubernetes:core/v1:ConfigMap::map'"] {
        let stack = setting("{protect: false}");
        stack.up().succeeds();
        stack.edit("Pulumi.yaml", "  map:\n", "  renamed:\n");
        stack.preview().succeeds().says("1 to delete");
        stack.edit("Pulumi.yaml", "protect: false", &format!("aliases: [{alias}]"));
        stack.preview().succeeds().never_says("to delete").never_says("to create");
    }
}

#[test]
fn what_the_engine_would_ignore_is_refused() {
    setting("{dependsOn: ['urn:pulumi:dev::test::a:b:C::d']}").preview().fails().says("takes only resources");
    setting("{provider: '${first}'}").preview().fails().says("takes only a provider of the resource's package");

    let on_chart = |options| {
        let steps = format!("transforms: [{{uses: set, match: {{type: '*:Chart'}}, with: {{options: {options}}}}}]");
        project(&steps, &chart("web"))
    };
    on_chart("{ignoreChanges: [spec]}").preview().fails().says("would not reach a component's children");
    let stack = on_chart("{protect: true, retainOnDelete: true}");
    stack.up().succeeds();
    let child = stack.resource("Service::web:default/web");
    assert_eq!([&child["protect"], &child["retainOnDelete"]], [true, true]);
}
