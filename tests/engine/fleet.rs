//! `examples/fleet`, taken through the story that `docs/fleet.md` tells.

use serde_json::json;

use crate::support::registry::Registry;
use crate::support::{day_in, folder};

const POLICY: &str = "policy/PulumiPolicy.yaml";

#[test]
fn steps_are_published_rolled_out_and_updated() {
    let registry = Registry::start();
    let platform = folder(&[]).with_example("fleet").for_registries();
    let reference = format!("oci://{}/platform/steps:1", registry.address);
    platform.edit(POLICY, "registry.example.com", &registry.address.to_string());
    let publish = || {
        platform.inlay(&["test", "platform/steps.yaml"]).succeeds();
        platform.cosign(&["sign"], "policy/cosign.key", &platform.push("platform/steps.yaml", &reference));
    };
    let policy = platform.project().join("policy").display().to_string();
    let [shop, blog] = ["fleet/shop", "fleet/blog"].map(|name| folder(&[]).with_example(name).for_registries());
    let up = ["up", "--yes", "--skip-preview", "--policy-pack", &policy];

    platform.tool("cosign", &["generate-key-pair", "--output-key-prefix", "policy/cosign"]);
    publish();
    shop.pulumi(&up).unwrap().fails().says("inlay lock");
    platform.inlay(&["lock", "policy"]).succeeds();
    blog.pulumi(&up).unwrap().succeeds().says("[advisory]").says("the loss of a node");

    platform.edit(POLICY, "level: advisory", "level: mandatory");
    blog.inlay(&["preview", "--policy-pack", &policy, "--markdown"]).fails().says("## inlay: blocked");
    blog.pulumi(&up).unwrap().fails().says("[mandatory]");
    let exception = |days| json!([{"project": "blog", "stack": "dev", "until": day_in(days), "reason": "it moves"}]);
    blog.write("config.json", json!({"redundant": {"except": exception(30)}}).to_string()).unwrap();
    blog.pulumi(&[&up[..], &["--policy-pack-config", "config.json"]].concat()).unwrap().succeeds().says("it moves");
    platform.edit(POLICY, "level: mandatory", &format!("level: mandatory\n    except: {}", exception(3)));
    blog.pulumi(&up).unwrap().succeeds().says("holds only until");
    shop.pulumi(&up).unwrap().succeeds().never_says("it moves");

    platform.edit("platform/steps.yaml", "default: 2", "default: 4");
    publish();
    shop.pulumi(&up).unwrap().succeeds();
    platform.inlay(&["lock", "--update", "policy"]).succeeds().says("Updated");
    shop.pulumi(&up).unwrap().fails().says("the loss of a node");
    platform.edit(POLICY, &day_in(3), &day_in(-1));
    blog.pulumi(&up).unwrap().fails().says("the loss of a node");
}
