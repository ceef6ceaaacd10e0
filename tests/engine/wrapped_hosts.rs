//! `options.language` and the `Transforms` resource, over Pulumi's real Node.js and Python hosts.

use std::os::unix::fs::symlink;

use crate::support::stack::Stack;
use crate::support::{folder, tools};

const NODE_PROGRAM: &str = r#"const pulumi = require("@pulumi/pulumi");
const provider = new pulumi.ProviderResource("kubernetes", "files", {renderYamlToDirectory: "rendered"});
const inputs = {apiVersion: "v1", kind: "ConfigMap", metadata: {name: "map"}};
new pulumi.CustomResource("kubernetes:core/v1:ConfigMap", "map", inputs, {provider});
"#;

const PYTHON_PROGRAM: &str = r#"import pulumi
provider = pulumi.ProviderResource("kubernetes", "files", {"renderYamlToDirectory": "rendered"})
inputs = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "map"}}
pulumi.CustomResource("kubernetes:core/v1:ConfigMap", "map", inputs, pulumi.ResourceOptions(provider=provider))
"#;

fn project(language: &str, program: (&str, &str)) -> Stack {
    let runtime = format!("{{name: inlay, options: {{language: {language}}}}}");
    let project = format!("name: test\nruntime: {runtime}\ntransforms: [{{uses: patch-force, level: remediate}}]");
    let stack = folder(&[("Pulumi.yaml", &project), program]);
    link(&stack, &format!("pulumi-language-{language}"));
    stack
}

fn link(stack: &Stack, tool: &str) {
    symlink(tools::tool(tool).unwrap(), stack.bin().join(tool)).unwrap();
}

fn is_patched_and_then_blocked(stack: &Stack, trace: &str) {
    stack.up().succeeds().says("inlay: patch-force: 1 matched, 1 changed").says("inlay: 0 unjudged");
    assert_eq!(stack.resource("::map")["inputs"]["metadata"]["annotations"]["pulumi.com/patchForce"], "true");

    stack.edit("Pulumi.yaml", "remediate", "mandatory");
    stack.up().fails().says("ConfigMap `map` breaks `would-change`").never_says(trace);
    assert!(stack.project().join("rendered/1-manifest").read_dir().unwrap().next().is_some());
    stack.resource("::map");
}

pub fn node_project(program: &str) -> Stack {
    let stack = project("nodejs", ("index.js", program));
    stack.write("package.json", "{}").unwrap();
    symlink(tools::node_sdks(), stack.project().join("node_modules")).unwrap();
    // The SDK asks for the provider of its own version, and one on `PATH` stands for any.
    link(&stack, "pulumi-resource-kubernetes");
    stack
}

pub fn python_project(program: &str) -> Stack {
    // This host is too old to be told of a virtual environment by the engine.
    let python = tools::python_sdks().join("bin/python");
    let stack = project("python", ("__main__.py", program)).with_env("PULUMI_PYTHON_CMD", python);
    link(&stack, "pulumi-language-python-exec");
    stack
}

#[test]
fn node() {
    is_patched_and_then_blocked(&node_project(NODE_PROGRAM), "node_modules");
}

#[test]
fn python() {
    is_patched_and_then_blocked(&python_project(PYTHON_PROGRAM), "Traceback");
}

/// Here only the program can fail the update. Were it to end quietly, the engine would delete the blocked resource.
fn is_blocked_by_transforms_and_kept(stack: &Stack, language: &str, program: &str) {
    stack.write("Pulumi.yaml", format!("name: test\nruntime: {language}")).unwrap();
    stack.up().succeeds().says("inlay: patches/patch-force: 1 matched, 1 changed");

    stack.edit(program, "remediate", "mandatory");
    stack.up().fails().says("ConfigMap `map` breaks `would-change`").says("inlay: a finding blocks `map`");
    assert_eq!(stack.resource("::map")["inputs"]["metadata"]["annotations"]["pulumi.com/patchForce"], "true");
}

const STEPS: &str = r#"{"transforms": [{"uses": "patch-force", "level": "remediate"}]}"#;

#[test]
fn node_under_transforms() {
    let patches = format!(r#"new pulumi.ComponentResource("inlay:index:Transforms", "patches", {STEPS}, {{}}, true)"#);
    let program = NODE_PROGRAM.replace("{provider}", &format!("{{provider, dependsOn: [{patches}]}}"));
    is_blocked_by_transforms_and_kept(&node_project(&program), "nodejs", "index.js");
}

#[test]
fn python_under_transforms() {
    let patches = format!(r#"pulumi.ComponentResource("inlay:index:Transforms", "patches", {STEPS}, None, True)"#);
    let program = PYTHON_PROGRAM.replace("provider=provider", &format!("provider=provider, depends_on=[{patches}]"));
    is_blocked_by_transforms_and_kept(&python_project(&program), "python", "__main__.py");
}
