//! `examples/helm-release`, against a real API server.

use serde_json::json;

use crate::support::cluster::Cluster;
use crate::support::folder;

#[test]
fn terraforms_arguments_install_a_release() {
    let stack = folder(&[]).with_example("helm-release").with_cluster(Cluster::shared());
    stack.pulumi(&["config", "set", "--secret", "password", "open,sesame"]).unwrap().succeeds();
    let preview = stack.pulumi(&["preview", "--diff"]).unwrap().succeeds();
    preview.says("db.example.com").says("[unknown]").never_says("sesame");
    stack.up().succeeds().never_says("sesame");

    let get = |kind| Cluster::shared().get(kind, "default", "shop").unwrap();
    let settings = get("configmap");
    assert_eq!(settings["data"], json!({"replicas": "3", "host": "db.example.com", "zones": "east west"}));
    let role = &settings["metadata"]["annotations"]["eks.amazonaws.com/role-arn"];
    assert_eq!(role, "arn:aws:iam::000000000000:role/default/shop-role");
    assert_eq!(get("secret")["data"]["password"], "b3BlbixzZXNhbWU=");

    let state = stack.export().unwrap().to_string();
    assert!(!state.contains("sesame") && !state.contains("b3BlbixzZXNhbWU="));
    assert_eq!(stack.resource("Release::shop")["inputs"]["skipAwait"], true);
    stack.pulumi(&["preview", "--expect-no-changes"]).unwrap().succeeds();
}
