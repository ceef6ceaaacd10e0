//! What reaches Pulumi's state.

use serde_json::{Value as Json, json};

use super::{chart, config_map, project};
use crate::support::cluster::Cluster;
use crate::support::stack::Stack;

/// Secrets, assets, unknowns, references and options, on custom resources and on components.
fn rich_project(steps: &str) -> Stack {
    let others = "  cluster:
    type: pulumi:providers:kubernetes
  release:
    type: kubernetes:helm.sh/v3:Release
    properties:
      name: assets
      chart: ./chart
      skipAwait: true
      values: {empty: []}
      valueYamlFiles: [{fn::fileAsset: ./chart/values.yaml}, {fn::stringAsset: 'replicas: 3'}]
    options: {provider: '${cluster}'}
  other:
    type: pulumi:providers:kubernetes
    properties: {renderYamlToDirectory: other}
  web:
    type: kubernetes:helm.sh/v4:Chart
    properties:
      chart: ./chart
      valueYamlFiles: [{fn::stringAsset: 'replicas: 2'}]
    options: {providers: ['${other}'], ignoreChanges: [metadata.labels]}
";
    let options = "{provider: '${other}', protect: true, retainOnDelete: true, deleteBeforeReplace: false, \
                   ignoreChanges: [metadata.labels], replaceOnChanges: [data], additionalSecretOutputs: [data], \
                   customTimeouts: {create: 5m}, aliases: ['urn:pulumi:dev::test::kubernetes:core/v1:ConfigMap::old'], \
                   dependsOn: ['${release}'], deletedWith: '${first}'}";
    let first = config_map("first", "{password: {fn::secret: hunter2}}", "{}");
    let second = config_map("second", "{from: '${first.id}'}", options);
    project(steps, &format!("{others}{first}{second}")).with_cluster(Cluster::shared())
}

/// The stored resources, without what differs between any two runs.
fn comparable(stack: &Stack) -> Json {
    let mut resources = stack.resources();
    resources.sort_by_key(|resource| resource["urn"].to_string());
    let mut text = json!(resources).to_string().replace(stack.project().to_str().unwrap(), "PROJECT");
    for resource in resources.iter().filter(|resource| resource["id"].as_str().is_some_and(|id| id.len() == 36)) {
        text = text.replace(resource["id"].as_str().unwrap(), "ID");
    }
    let mut resources: Vec<serde_json::Map<String, Json>> = serde_json::from_str(&text).unwrap();
    for resource in &mut resources {
        resource.get_mut("outputs").and_then(Json::as_object_mut).and_then(|outputs| outputs.remove("__fieldManager"));
        resource.retain(|key, _| !["created", "modified"].contains(&key.as_str()));
        resource
            .get_mut("dependencies")
            .and_then(Json::as_array_mut)
            .into_iter()
            .for_each(|urns| urns.sort_by_key(Json::to_string));
    }
    json!(resources)
}

#[test]
fn steps_that_change_nothing_leave_the_state_as_plain_yaml_does() {
    let deploy = |runtime: &str, steps: &str| {
        let stack = rich_project(steps).with_pack("puppet");
        stack.edit("Pulumi.yaml", "runtime: inlay", runtime);
        stack.pulumi(&["up", "--yes"]).unwrap().succeeds();
        stack.pulumi(&["preview", "--expect-no-changes"]).unwrap().succeeds();
        stack.run(stack.command("helm").args(["uninstall", "assets"])).unwrap().succeeds();
        comparable(&stack)
    };
    let plain = deploy("runtime: yaml", "");
    // The provider folds a Release's two assets into its values.
    for word in ["hunter2", "retainOnDelete", "deletedWith", r#""replicas":3"#, "workerProcesses"] {
        assert!(plain.to_string().contains(word), "{word} is not in {plain}");
    }
    assert_eq!(deploy("runtime: inlay", ""), plain);
    // A step that could apply to a Release's objects gives it a post-renderer.
    let except = "except: [{under: release, reason: no post-renderer}]";
    let unmatched = format!("transforms: [{{uses: patch-force, match: {{name: nothing}}, {except}}}]");
    assert_eq!(deploy("runtime: inlay", &unmatched), plain);

    // These edit every resource and then undo the edit, so all of it is decoded and encoded again.
    let all = format!("match: {{type: ['*', 'pulumi:providers:*', '*:Chart']}}, {except}");
    let there_and_back = format!(
        r#"transforms:
  - {{uses: ./puppet.wasm, {all}, with: {{script: '[["read", {{"prop": ""}}], ["set", "extra", {{"json": 1}}]]'}}}}
  - {{uses: set, {all}, with: {{remove: [extra]}}}}"#
    );
    assert_eq!(deploy("runtime: inlay", &there_and_back), plain);
}

#[test]
fn a_step_under_one_chart_leaves_its_sibling_alone() {
    let steps = "transforms:\n- {uses: patch-force, match: {under: a}}\n- {uses: patch-force, match: {under: c}}";
    let stack = project(steps, &(chart("a") + &chart("b")));
    stack
        .up()
        .succeeds()
        .says("patch-force: 4 matched, 4 changed")
        .says("warning: inlay: patch-force (2): matched nothing");
    for child in stack.resources().iter().filter(|resource| resource["parent"].to_string().contains("Chart::")) {
        assert_eq!(
            child["inputs"].to_string().contains("patchForce"),
            child["parent"].as_str().unwrap().ends_with("::a")
        );
    }
}

#[test]
fn options_merge_and_a_new_name_leaves_the_urn_alone() {
    let steps = "transforms: [{uses: set, with: {props: {metadata.name: renamed}, options: {protect: true, ignoreChanges: [spec.replicas]}}}]";
    let stack =
        project(steps, &config_map("map", "{a: b}", "{ignoreChanges: [metadata.labels], retainOnDelete: true}"));
    stack.up().succeeds();
    let stored = stack.resource("ConfigMap::map");
    assert_eq!(stored["ignoreChanges"], json!(["metadata.labels", "spec.replicas"]));
    assert_eq!([&stored["protect"], &stored["retainOnDelete"]], [true, true]);
    assert_eq!([&stored["inputs"]["metadata"]["name"], &stored["inputs"]["data"]["a"]], ["renamed", "b"]);
}

#[test]
fn secrets_stay_encrypted_and_a_pack_can_add_one() {
    let steps = "config: {token: {type: string, secret: true}}
transforms:
  - {uses: set, match: {name: tags}, with: {props: {data.team: a}}}
  - {uses: set, match: {name: plain}, with: {secret: [data.rendered], props: {data.url: 'db://${token}'}}}";
    let maps =
        config_map("tags", "{fn::secret: {env: hunter2}}", "{}") + &config_map("plain", "{rendered: hunter3}", "{}");
    let stack = project(steps, &maps);
    stack.pulumi(&["config", "set", "--secret", "token", "hunter4"]).unwrap().succeeds();
    stack.pulumi(&["up", "--yes", "--diff"]).unwrap().succeeds().never_says("hunter");
    assert!(!stack.export().unwrap().to_string().contains("hunter"));
    assert_eq!(stack.resource("::tags")["inputs"]["data"]["plaintext"], r#"{"env":"hunter2","team":"a"}"#);
    assert_eq!(stack.resource("::plain")["inputs"]["data"]["url"]["plaintext"], r#""db://hunter4""#);
}

#[test]
fn a_rewritten_value_keeps_its_dependency() {
    let steps = "transforms: [{uses: set, match: {name: second}, with: {props: {data.from: rewritten}}}]";
    let stack =
        project(steps, &(config_map("first", "{}", "{}") + &config_map("second", "{from: '${first.id}'}", "{}")));
    stack.up().succeeds();
    let second = stack.resource("::second");
    assert_eq!(second["inputs"]["data"]["from"], "rewritten");
    assert_eq!(second["propertyDependencies"]["data"], json!([stack.resource("::first")["urn"]]));
}

#[test]
fn what_a_preview_cannot_reach_is_said_and_the_update_patches_it() {
    let stack = project("transforms: [{uses: patch-force}]", &(config_map("first", "{}", "{}") + &chart("web")));
    stack.edit("Pulumi.yaml", "namespace: default", "namespace: default, values: {workerProcesses: '${first.id}'}");
    let later = "  later:
    type: kubernetes:core/v1:ConfigMap
    properties: {metadata: {annotations: {fn::select: [0, [{a: b}, {c: '${first.id}'}]]}}}
";
    stack.write("Pulumi.yaml", stack.read("Pulumi.yaml") + later).unwrap();

    let preview = stack.preview().succeeds().says("children not evaluated: `web` has an unknown input");
    preview.says("2 matched, 1 changed, 1 deferred").says("deferred on ConfigMap `later` at `metadata");
    stack.up().succeeds().says("patch-force: 6 matched, 6 changed").never_says("not evaluated");
}
