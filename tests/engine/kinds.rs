//! Objects whose kind is not what it seems.

use serde_json::json;

use crate::support::cluster::Cluster;
use crate::support::{folder, tools};

const STEPS: &str = "[{uses: pod-security, with: {profile: baseline}}]";

/// Pulumi's typed SDKs and its YAML host fill in `kind` themselves.
const PROGRAM: &str = r#"import sys
import pulumi
from pulumi import automation

def program():
    first = []
    if sys.argv[1] == "transform":
        steps = {"transforms": [{"uses": "pod-security", "with": {"profile": "baseline"}}]}
        first = [pulumi.ComponentResource("inlay:index:Transforms", "steps", steps, remote=True)]
    inputs = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "masked", "namespace": "default"},
        "spec": {"hostPID": True, "containers": [{"name": "a", "image": "a"}]},
    }
    pulumi.CustomResource("kubernetes:core/v1:Service", "masked", inputs, pulumi.ResourceOptions(depends_on=first))

options = automation.LocalWorkspaceOptions(work_dir=".")
stack = automation.create_or_select_stack("dev", "kinds", program, opts=options)
stack.up(on_output=print, policy_packs=["policy"] if sys.argv[1] == "policy" else None)
"#;

#[test]
fn a_resource_is_judged_as_what_its_inputs_say() {
    let project = "name: kinds\nruntime: python\nconfig:\n  kubernetes:renderYamlToDirectory: {value: rendered}\n";
    let policy = format!("runtime: inlay\ntransforms: {STEPS}\n");
    for way in ["policy", "transform"] {
        let stack = folder(&[("Pulumi.yaml", project), ("main.py", PROGRAM), ("policy/PulumiPolicy.yaml", &policy)]);
        let mut python = stack.command(tools::python_sdks().join("bin/python"));
        stack.run(python.args(["main.py", way])).unwrap().fails().says("spec.hostPID");
    }
}

/// kubectl finds the pods' address for such a kind, and inlay does not take it for a pod.
#[test]
fn the_api_server_refuses_a_kind_in_lower_case() {
    let spec = json!({"containers": [{"name": "a", "image": "a"}]});
    let pod = json!({"apiVersion": "v1", "kind": "pod", "metadata": {"name": "lower"}, "spec": spec});
    for command in [&["create"][..], &["apply", "--server-side"]] {
        let arguments = [command, &["--validate=false", "--filename=-"]].concat();
        let refused = Cluster::shared().kubectl(&arguments, &pod.to_string()).unwrap();
        assert!(String::from_utf8_lossy(&refused.stderr).contains("BadRequest"), "{refused:?}");
    }
}
