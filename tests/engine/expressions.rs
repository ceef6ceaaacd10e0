//! Expressions in a `Transforms` resource, whose inputs Pulumi has evaluated.

use serde_json::json;

use super::component::{previewed, transforms};
use crate::support::cluster::Cluster;
use crate::support::folder;
use crate::support::stack::Stack;

fn program(step: &str) -> Stack {
    let program = format!(
        "name: test\nruntime: yaml\nconfig: {{pw: {{type: string, secret: true}}}}\nresources:
  first: {{type: 'kubernetes:core/v1:ConfigMap'}}
  second: {{type: 'kubernetes:core/v1:ConfigMap', properties: {{data: {{own: a}}}}, options: {{dependsOn: ['${{steps}}']}}}}
{}",
        transforms("steps", &format!("[{step}]"), "{}")
    );
    let stack = folder(&[("Pulumi.yaml", &program)]).with_cluster(Cluster::shared());
    stack.pulumi(&["config", "set", "--secret", "pw", "hunter2"]).unwrap().succeeds();
    stack
}

#[test]
fn an_output_and_a_secret_reach_an_expression_through_vars() {
    let stack = program(
        "{uses: set, vars: {uid: '${first.id}', pw: '${pw}'}, when: has(object.data), \
          with: {props: {data.uid: {$cel: \"'id-' + vars.uid\"}, data.pw: {$cel: vars.pw.upperAscii()}, data.plain: {$cel: object.data.own}}}}",
    );
    let data = previewed(&stack)["urn:pulumi:dev::test::kubernetes:core/v1:ConfigMap::second"]["data"].clone();
    assert_eq!(data, json!({"own": "a", "uid": inlay::model::UNKNOWN_SENTINELS[0], "pw": "[secret]", "plain": "a"}));

    stack.up().succeeds();
    let (first, second) = (stack.resource("::first"), stack.resource("::second"));
    assert_eq!(second["inputs"]["data"]["uid"], format!("id-{}", first["id"].as_str().unwrap()));
    assert_eq!(second["propertyDependencies"]["data"], json!([first["urn"]]));
    assert!(!stack.export().unwrap().to_string().contains("HUNTER2"));
}

#[test]
fn one_into_which_pulumi_has_spliced_a_value_is_refused() {
    for spliced in ["${first.metadata.uid}", "${pw}"] {
        let run = program(&format!("{{uses: omit, when: \"'{spliced}' == ''\"}}")).pulumi(&["preview"]).unwrap();
        let refused = run.code != 0 && run.text().contains("an expression cannot be secret, or come from an output");
        assert!(refused && !run.text().contains("hunter2"), "{}", run.text());
    }
}
