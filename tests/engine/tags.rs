//! `tags` under the engine, on a provider that echoes its inputs, as the manual's recipe has it.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::stack::{Run, Stack};
use crate::support::{blocks_of, folder, tools};

const UP: &[&str] = &["up", "--yes", "--skip-preview", "--policy-pack", "policy"];

/// The recipe's program and policy.
fn recipe() -> Stack {
    let [program, policy, ..] = &blocks_of("docs/tags.md", "yaml")[..] else { panic!("the recipe has changed") };
    on_aws(program, policy)
}

/// A program and a policy, with a provider for `aws` that echoes its inputs.
pub fn on_aws(program: &str, policy: &str) -> Stack {
    let stack = folder(&[("Pulumi.yaml", program), ("policy/PulumiPolicy.yaml", policy)]);
    let (python, source) = (tools::python_sdks().join("bin/python"), tools::root().join("tests/providers/echo.py"));
    let plugin = stack.bin().join("pulumi-resource-aws");
    std::fs::write(&plugin, format!("#!/bin/sh\nexec '{}' '{}'\n", python.display(), source.display())).unwrap();
    std::fs::set_permissions(&plugin, std::fs::Permissions::from_mode(0o755)).unwrap();
    stack
}

fn up(stack: &Stack) -> Run {
    stack.pulumi(UP).unwrap()
}

#[test]
fn a_stack_applies_tags_in_each_shape_and_a_policy_requires_them() {
    let stack = recipe();
    up(&stack).succeeds().says("0 unjudged");
    assert_eq!(stack.resource("::logs")["outputs"]["tags"], json!({"team": "blue", "cost-center": "web"}));
    let item = |key, value| json!({"key": key, "value": value, "propagateAtLaunch": true});
    assert_eq!(
        stack.resource("::workers")["outputs"]["tags"],
        json!([item("cost-center", "web"), item("team", "shop")])
    );
    assert_eq!(stack.resource("::attachment")["outputs"]["tags"], json!(null));

    stack.edit("Pulumi.yaml", ", cost-center: web", "");
    up(&stack).fails().says("the tag `cost-center` is missing");
}

#[test]
fn default_tags_count_for_the_resources_that_they_reach() {
    let stack = recipe();
    let program = |resources: &str| {
        let step = "{uses: tags, level: mandatory, with: {required: [team]}}";
        let provider = "{type: 'pulumi:providers:aws', properties: {secretKey: hunter2, \
                        defaultTags: {tags: {team: a, cost-center: b}}}}";
        let text = format!(
            "{{name: shop, runtime: inlay, transforms: [{step}], resources: {{own: {provider}, {resources}}}}}"
        );
        stack.write("Pulumi.yaml", text).unwrap();
        (stack.inlay(&["preview", "--strict"]), up(&stack))
    };
    let (offline, deployed) = program("logs: {type: 'aws:s3:Bucket', options: {provider: '${own}'}}");
    offline.succeeds();
    deployed.succeeds().says("0 unjudged").never_says("hunter2");
    for resource in ["{type: 'aws:s3:Bucket'}", "{type: 'aws:autoscaling:Group', options: {provider: '${own}'}}"] {
        let (offline, deployed) =
            program(&format!("logs: {{type: 'aws:s3:Bucket', options: {{provider: '${{own}}'}}}}, other: {resource}"));
        offline.fails().says("the tag `team` is missing");
        deployed.fails().says("the tag `team` is missing");
    }

    let defaults = r#"{"tags": {"team": "a", "cost-center": "b"}}"#;
    stack.pulumi(&["config", "set", "aws:defaultTags", defaults]).unwrap().succeeds();
    let (offline, deployed) =
        program("logs: {type: 'aws:s3:Bucket', options: {provider: '${own}'}}, other: {type: 'aws:s3:Bucket'}");
    offline.succeeds();
    deployed.succeeds();
    stack.write("state.json", stack.export().unwrap().to_string()).unwrap();
    stack.inlay(&["check", "--strict", "-c", "policy/PulumiPolicy.yaml", "state.json"]).succeeds();
}
