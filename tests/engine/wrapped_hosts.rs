//! `options.language`, over Pulumi's real Node.js and Python hosts.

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

#[test]
fn node() {
    let stack = project("nodejs", ("index.js", NODE_PROGRAM));
    stack.write("package.json", "{}").unwrap();
    symlink(tools::node_sdks(), stack.project().join("node_modules")).unwrap();
    // The SDK asks for the provider of its own version, and one on `PATH` stands for any.
    link(&stack, "pulumi-resource-kubernetes");
    is_patched_and_then_blocked(&stack, "node_modules");
}

#[test]
fn python() {
    // This host is too old to be told of a virtual environment by the engine.
    let python = tools::python_sdks().join("bin/python");
    let stack = project("python", ("__main__.py", PYTHON_PROGRAM)).with_env("PULUMI_PYTHON_CMD", python);
    link(&stack, "pulumi-language-python-exec");
    is_patched_and_then_blocked(&stack, "Traceback");
}
