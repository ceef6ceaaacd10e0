//! `examples/ingress`, against a real API server.

use serde_json::json;

use crate::support::cluster::Cluster;
use crate::support::folder;
use crate::support::stack::Stack;

/// The example, in a namespace of its own.
fn example(namespace: &str) -> Stack {
    assert!(Cluster::shared().kubectl(&["create", "namespace", namespace], "").unwrap().status.success());
    let stack = folder(&[]).with_example("ingress").with_cluster(Cluster::shared());
    stack.edit("Pulumi.yaml", "namespace: default", &format!("namespace: {namespace}"));
    stack
}

#[test]
fn the_children_arrive_patched_and_stay_put() {
    let stack = example("ingress");
    let up = stack.pulumi(&["up", "--yes"]).unwrap().succeeds().never_says("warning");
    up.says("inlay: patch-force: 4 matched, 4 changed").says("inlay: images: 1 matched, 1 changed");

    let get = |kind| Cluster::shared().get(kind, "ingress", "ingresscontroller").unwrap();
    for kind in ["serviceaccount", "configmap", "service", "deployment"] {
        assert_eq!(get(kind)["metadata"]["annotations"]["pulumi.com/patchForce"], "true", "{kind}");
    }
    let pods = &get("deployment")["spec"]["template"];
    assert_eq!(pods["spec"]["containers"][0]["image"], "nginx/nginx-ingress:2.3.1-patched");
    assert_eq!(pods["metadata"]["annotations"], json!(null));
    assert!(!stack.resource("Chart::ingresscontroller").to_string().contains("patchForce"));

    stack.pulumi(&["preview", "--expect-no-changes"]).unwrap().succeeds();
    stack.pulumi(&["destroy", "--yes", "--skip-preview"]).unwrap().succeeds();
    assert!(Cluster::shared().get("deployment", "ingress", "ingresscontroller").is_err());
    assert_eq!(stack.leftover_processes(), [""; 0]);
}

#[test]
fn patch_force_wins_a_field_manager_conflict() {
    let stack = example("conflict");
    let (force, off) = ("- uses: patch-force\n", "- uses: patch-force\n    level: disabled\n");
    stack.edit("Pulumi.yaml", force, off);
    stack.up().succeeds();

    let rival = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: ingresscontroller}, spec: {replicas: 5}}";
    let take = ["apply", "-n", "conflict", "--server-side", "--force-conflicts", "--field-manager=rival", "-f", "-"];
    assert!(Cluster::shared().kubectl(&take, &format!("---\n{rival}")).unwrap().status.success());
    let replicas =
        || Cluster::shared().get("deployment", "conflict", "ingresscontroller").unwrap()["spec"]["replicas"].clone();

    stack.edit("chart/values.yaml", "replicas: 1", "replicas: 2");
    stack.up().fails().says("conflict with \"rival\"");
    assert_eq!(replicas(), 5);

    stack.edit("Pulumi.yaml", off, force);
    stack.up().succeeds();
    assert_eq!(replicas(), 2);
}
