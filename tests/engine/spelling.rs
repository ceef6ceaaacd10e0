//! Config that steps use as text is spelt as the user wrote it, offline and under the engine alike.

use serde_json::{Value as Json, json};

use super::component::previewed;
use crate::support::folder;

const PROJECT: &str = r#"name: test
runtime: inlay
config:
  quoted: "1.10"
  bare: 0x20
  declared: {type: string}
transforms:
  - uses: set
    with:
      props:
        data: {all: "${quoted} ${bare} ${declared} ${tag} ${sha} ${unquoted} ${flag} ${image.tag}", alone: "${tag}"}
        immutable: ${flag}
resources:
  map:
    type: kubernetes:core/v1:ConfigMap
    properties: {metadata: {name: map, namespace: default}}
"#;

const CONFIG: &str = r#"config:
  test:declared: "3.30"
  test:tag: "7.20"
  test:sha: "12345e3"
  test:unquoted: 8.80
  test:flag: "True"
  test:image: {tag: 9.90}
"#;

#[test]
fn config_in_text_keeps_its_spelling() {
    let stack = folder(&[("Pulumi.yaml", PROJECT)]);
    // Pulumi respells the numbers in a stack's file whenever it writes that, as it does to make the stack.
    stack.export().unwrap();
    stack.write("Pulumi.dev.yaml", stack.read("Pulumi.dev.yaml") + CONFIG).unwrap();
    let data = json!({"all": "1.10 0x20 3.30 7.20 12345e3 8.80 True 9.90", "alone": "7.20"});

    let offline = stack.inlay(&["preview", "--json"]).succeeds().says("so a number is written as text");
    let report: Json = serde_json::from_str(&offline.stdout).unwrap();
    let in_engine = &previewed(&stack)["urn:pulumi:dev::test::kubernetes:core/v1:ConfigMap::map"];
    for props in [&report["resources"][0]["props"], in_engine] {
        assert_eq!((&props["data"], &props["immutable"]), (&data, &json!(true)));
    }
}
