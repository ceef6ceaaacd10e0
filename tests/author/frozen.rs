//! A pack that was built for a released contract, and is never built again.

use crate::support::{folder, tools};

const DIGEST: &str = "d4fa3ae4f54804944f274e22e0421487b373520041be866c69052f055da31730";

#[test]
fn a_pack_for_0_1_0_still_runs() {
    let stack = folder(&[]);
    stack.copy_from(tools::root().join("tests/frozen/0.1.0")).unwrap();
    stack.inlay(&["inspect", "pack.wasm"]).succeeds().says(&format!("sha256: {DIGEST}"));
    stack.inlay(&["test", "--pack", "pack.wasm"]).succeeds().says("13 passed, 0 failed");

    let step = format!("{{uses: 'pack.wasm#judge', sha256: {DIGEST}}}");
    stack.write("inlay.yaml", format!("transforms: [{step}]")).unwrap();
    stack.write("map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}").unwrap();
    assert_eq!(stack.inlay(&["check", "map.yaml"]).says("there is none").says("running judge").code, 1);
}
