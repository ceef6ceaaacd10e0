//! Rules across resources, and what else a rule can need, under the engine.

use serde_json::json;

use super::policy::{governed, under_policy};
use super::tags::on_aws;
use super::{chart, config_map, project};
use crate::support::cluster::Cluster;
use crate::support::folder;

const UP: &[&str] = &["up", "--yes", "--skip-preview"];
const PREVIEW: &[&str] = &["preview"];

#[test]
fn a_new_role_is_tied_to_its_attachment_by_the_dependency() {
    let step = "[{uses: ./role-policies.wasm}]";
    let resources = "{app: {type: 'aws:iam:Role', properties: {managedPolicyArns: [read]}}, \
                     logs: {type: 'aws:iam:RolePolicyAttachment', properties: {role: '${app.id}'}}}";
    let policy = format!("{{runtime: inlay, transforms: {}}}", step.replace("./", "../"));
    let stack = on_aws(&format!("{{name: shop, runtime: inlay, transforms: {step}, resources: {resources}}}"), &policy);
    let stack = stack.with_pack("role-policies");
    let found = "`logs` attaches another policy to it";
    stack.inlay(&["preview"]).fails().says(found);
    stack.preview().fails().says(found).says("severity: medium");

    stack.edit("Pulumi.yaml", step, "[]");
    stack.inlay(&["preview", "--policy-pack", "policy"]).fails().says(found);
    let blocked = under_policy(&stack, PREVIEW, json!({})).fails();
    blocked.says(found).says("[severity: medium]").says("remediation: Move the attachment's policy");
    stack.up().succeeds();
    stack.write("state.json", stack.export().unwrap().to_string()).unwrap();
    stack.inlay(&["check", "-c", "policy", "state.json"]).fails().says(found);
}

#[test]
fn a_rule_that_reads_what_a_way_in_lacks_does_not_pass() {
    let step = "[{uses: './conforming.wasm#facts', allow: [provider], match: {name: logs}}]";
    let resources = "{logs: {type: 'aws:s3:Bucket', properties: {id: planted}}}";
    let policy = format!("{{runtime: inlay, transforms: {}}}", step.replace("./", "../"));
    let stack = on_aws(&format!("{{name: shop, runtime: inlay, transforms: {step}, resources: {resources}}}"), &policy);
    let stack = stack.with_pack("conforming");
    stack.pulumi(&["config", "set", "aws:region", "north"]).unwrap().succeeds();
    stack.pulumi(&["stack", "tag", "set", "team", "blue"]).unwrap().succeeds();
    stack
        .inlay(&["preview"])
        .fails()
        .says("a rule reads the stack's tags")
        .says("a rule reads outputs")
        .says("2 unjudged");
    stack.preview().fails().says("a rule reads the stack's tags").says("a rule reads outputs").says("2 unjudged");

    stack.edit("Pulumi.yaml", step, "[]");
    under_policy(&stack, PREVIEW, json!({})).succeeds().says("undecided until the update");
    under_policy(&stack, UP, json!({})).fails().says("::logs north blue planted");
    stack.edit("policy/PulumiPolicy.yaml", "allow: [provider], ", "");
    under_policy(&stack, PREVIEW, json!({})).fails().says("add `allow: [provider]`");
}

#[test]
fn a_remediation_adds_a_property_after_reading_a_secret() {
    let program = "{name: shop, runtime: yaml, resources: {db: {type: 'aws:s3:Bucket', properties: \
                   {tags: {fn::secret: {tier: prod, key: hunter2}}}}}}";
    let policy =
        "{runtime: inlay, transforms: [{uses: '../conforming.wasm#encrypt', level: remediate, allow: [read-secrets]}]}";
    let stack = on_aws(program, policy).with_pack("conforming");
    under_policy(&stack, UP, json!({})).succeeds().never_says("hunter2");
    assert_eq!(stack.resource("::db")["inputs"]["encrypted"]["plaintext"], "true");
}

#[test]
fn a_required_setting_can_be_left_to_the_configuration() {
    let stack =
        governed("[{uses: ../teaching.wasm, name: replicas, with: {tier: web}}]", &config_map("map", "{}", "{}"));
    let stack = stack.with_pack("teaching");
    let missing = "needs the key `minimum`";
    under_policy(&stack, PREVIEW, json!({})).fails().says(missing).says("--policy-pack-config");
    stack.pulumi(&["preview", "--policy-pack", "policy"]).unwrap().fails().says(missing);
    stack.inlay(&["preview", "--policy-pack", "policy"]).fails().says(missing);
    under_policy(&stack, PREVIEW, json!({"replicas": {"minimum": 2}})).succeeds();
    under_policy(&stack, PREVIEW, json!({"replicas": "disabled"})).succeeds();
}

#[test]
fn a_verdict_that_an_unrendered_chart_could_change_is_undecided() {
    let rule = |name: &str, kind: &str| {
        format!(
            "{{uses: require, name: {name}, match: {{name: map}}, related: {{all: {{kind: {kind}}}}}, \
             with: {{that: 'related.all.exists(one, true)'}}}}"
        )
    };
    let steps = format!("transforms: [{}, {}]", rule("found", "ConfigMap"), rule("open", "Deployment"));
    let chart = chart("app").replace("namespace: default", "namespace: default, values: {later: '${map.id}'}");
    let stack = project(&steps, &(config_map("map", "{}", "{}") + &chart));
    for preview in [stack.inlay(&["preview"]), stack.preview()] {
        preview.succeeds().says("is undecided on `open`").never_says("on `found`");
    }
    stack.up().succeeds().says("0 unjudged").never_says("undecided");
}

#[test]
fn a_release_that_helm_leaves_alone_still_has_its_objects() {
    assert!(Cluster::shared().kubectl(&["create", "namespace", "related"], "").unwrap().status.success());
    let program = "name: test\nruntime: inlay\ntransforms:
  - {uses: set, match: {kind: ConfigMap}, with: {props: {data.a: b}}}
  - uses: require
    match: {type: 'kubernetes:helm.sh/v3:Release'}
    related: {maps: {kind: ConfigMap}}
    with: {that: \"related.maps.map(it, it.object.data.a) == ['b']\"}
resources:
  app: {type: 'kubernetes:helm.sh/v3:Release', properties: {chart: ./chart, name: app, namespace: related}}";
    let stack = folder(&[
        ("Pulumi.yaml", program),
        ("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}"),
        ("chart/templates/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: map}}"),
    ]);
    let stack = stack.with_cluster(Cluster::shared());
    stack.up().succeeds().says("require: 1 matched");
    stack.up().succeeds().says("Helm did not render").says("require: 1 matched").never_says("undecided");
}
