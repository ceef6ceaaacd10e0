//! `inlay preview` reads a program as pulumi-yaml 1.36 does. What the pinned host also does is in `tests/programs`.

use serde_json::{Value as Json, json};

use crate::support::folder;
use crate::support::stack::Stack;

const PROJECT: &str = "name: test\nruntime: inlay\n";

fn program(body: &str) -> Stack {
    folder(&[("Pulumi.yaml", &format!("{PROJECT}{body}\n"))])
}

fn report(stack: &Stack) -> Json {
    serde_json::from_str(&stack.inlay(&["preview", "--json"]).succeeds().stdout).unwrap()
}

#[test]
fn no_letter_case_hides_a_resource_from_the_steps() {
    let pod = "{spec: {hostNetwork: true, containers: [{name: a, image: 'a:1'}]}}";
    for resources in [
        format!("Resources: {{a: {{Type: 'kubernetes:core/v1:Pod', PROPERTIES: {pod}}}}}"),
        format!("resources: {{a: {{type: 'kubernetes:Core/V1:pod', properties: {pod}}}}}"),
        format!("resources: {{}}\nRESOURCES: {{a: {{type: 'kubernetes:core/v1:Pod', properties: {pod}}}}}"),
    ] {
        let run = program(&format!("transforms: [{{uses: pod-security}}]\n{resources}")).inlay(&["preview"]);
        assert_eq!(run.says("hostNetwork").code, 1, "{resources}");
    }
    let unsure = program("resources: {a: {type: 'aws:s3/bucket:bucket'}}");
    unsure.inlay(&["preview"]).succeeds().says("is taken as written");
}

#[test]
fn the_program_is_the_one_in_the_folder_that_main_names() {
    let stack = program("main: app\noutputs: {from: root}");
    stack.write("app/Pulumi.yaml", "outputs: {from: app}").unwrap();
    assert_eq!(report(&stack)["outputs"], json!({"from": "app"}));
}

#[test]
fn what_the_host_refuses_is_refused() {
    for (body, cause) in [
        ("transforms: [{uses: patch-force, match: &m {kind: A}}, {uses: images, match: *m}]\noutputs: {}", "aliases"),
        ("outputs: {a: {<<: {b: c}}}", "merge keys"),
        ("outputs: {a: {true: b}}", "a key must be text"),
        ("outputs: {a: {fn::stringAsset: b, c: d}}", "the only key"),
        ("configuration: {a: {default: b}}\nvariables: {a: c}", "is taken"),
        ("resources: {a: {type: 'kubernetes:helm.sh/v3:Chart'}}", "use `kubernetes:helm.sh/v4:Chart`"),
        ("resources: {a: {type: 'a:b/c:D', name: '${pulumi.stack}'}}", "must be plain text"),
        ("resources: {a: {type: 'a:b/c:D', options: {ignoreChanges: ['${pulumi.stack}']}}}", "must be plain text"),
        ("outputs: {a: {fn::singleOrNone: [b, c]}}", "one item at most"),
    ] {
        assert_eq!(program(body).inlay(&["preview"]).says(cause).says("Pulumi.yaml:").code, 2, "{body}");
    }
    // The host does not read the project's file if the program has its own.
    let stack =
        program("transforms: [{uses: patch-force, match: &m {kind: A}}, {uses: patch-force, name: b, match: *m}]");
    stack.write("Main.yaml", "outputs: {'1': b}").unwrap();
    stack.inlay(&["preview"]).succeeds();
}

#[test]
fn config_may_be_declared_in_the_programs_own_file() {
    let main = "config: {size: {type: Number, default: 1}, zone: {default: a}}
configuration:
  zone: {default: b}
  tag: {type: String, name: image-tag}
  word: {type: String, secret: true}
outputs: {size: '${size}', zone: '${test:zone}', tag: '${tag}', word: '${word}'}";
    let stack = folder(&[("Pulumi.yaml", PROJECT), ("Main.yaml", main)]);
    stack.inlay(&["preview"]).fails().says("`image-tag` is not set").says("Main.yaml:4:3");
    stack.write("Pulumi.dev.yaml", "config: {size: 3, image-tag: '1.50', word: hunter2}").unwrap();
    let expected = json!({"size": 3, "zone": "a", "tag": "1.50", "word": {"fn::secret": "[secret]"}});
    assert_eq!(report(&stack)["outputs"], expected);
}

#[test]
fn the_newer_functions_give_their_values() {
    let stack = program(
        "resources: {a: {type: 'aws:s3:Bucket', name: logs}}
outputs:
  lengths: [{fn::length: [a, b]}, {fn::length: {a: b}}, {fn::length: \"e\\u0301x\"}]
  single: [{fn::singleOrNone: [a]}, {fn::singleOrNone: []}]
  sha1: {fn::sha1: abc}
  files: [{fn::filebase64: bytes}, {fn::filebase64sha256: abc}]
  plain: {fn::unsecret: [{fn::secret: a}]}
  resource: [{fn::pulumiResourceName: '${a}'}, {fn::pulumiResourceType: '${a}'}]",
    );
    stack.write("bytes", [0xff, 0, 0xfe]).unwrap();
    stack.write("abc", "abc").unwrap();
    let expected = json!({
        "lengths": [2, 1, 2],
        "single": ["a", null],
        "sha1": "a9993e364706816aba3e25717850c26c9cd0d89d",
        "files": ["/wD+", "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0="],
        "plain": ["a"],
        "resource": ["logs", "aws:s3/bucket:Bucket"],
    });
    assert_eq!(report(&stack)["outputs"], expected);
}

#[test]
fn the_newer_options_are_as_a_transform_sees_them() {
    let report = report(&program(
        "resources:
  a: {type: 'pulumi:providers:aws', options: {envVarMappings: {MINE: THEIRS}}}
  b: {type: 'a:b/c:D', options: {replaceWith: ['${a}'], replacementTrigger: one, CustomTimeouts: {Create: 1m}}}",
    ));
    let resources = report["resources"].as_array().unwrap();
    let [a, b] =
        ["::a", "::b"].map(|end| resources.iter().find(|it| it["urn"].as_str().unwrap().ends_with(end)).unwrap());
    let expected = json!({"customTimeouts": {"create": "1m"}, "replaceWith": [a["urn"]], "replacementTrigger": "one"});
    assert_eq!(b["options"], expected);
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn an_unknown_function_or_option_is_unknown_and_unjudged() {
    let stack = program(
        "transforms: [{uses: patch-force}]
variables: {later: {fn::joins: [a, [b]]}}
resources:
  a: {type: 'kubernetes:core/v1:ConfigMap', properties: {data: {b: '${later}'}}, options: {teleport: true}}",
    );
    let (report, unknown) = (report(&stack), json!({"fn::unknown": null}));
    let resource = &report["resources"][0];
    assert_eq!([&resource["props"]["data"]["b"], &resource["options"]["teleport"]], [&unknown, &unknown]);
    let unjudged = report["unjudged"].as_array().unwrap();
    assert_eq!(unjudged.iter().map(|it| &it["reason"]).collect::<Vec<_>>(), ["program-not-evaluated"; 2]);
    assert!(unjudged.iter().any(|it| it["urn"] == resource["urn"]));
    let strict = stack.inlay(&["preview", "--strict"]).says("Pulumi.yaml:4:21").says("Did you mean `fn::join`?");
    assert_eq!(strict.says("2 unjudged").code, 1);
}

#[test]
fn an_unknown_function_may_give_the_resources_of_an_option() {
    let report = report(&program(
        "transforms: [{uses: patch-force}]
resources:
  a: {type: 'kubernetes:core/v1:ConfigMap', options: {dependsOn: {fn::flatten: [['${b}']]}}}
  b: {type: 'a:b/c:D'}",
    ));
    let resources = report["resources"].as_array().unwrap();
    assert!(resources.iter().any(|it| it["options"]["dependsOn"] == json!({"fn::unknown": null})));
    assert_eq!(report["unjudged"][0]["reason"], "program-not-evaluated");
}

#[test]
fn an_unknown_timeout_is_ignored_and_unjudged() {
    let stack = program(
        "transforms: [{uses: patch-force}]
resources: {a: {type: 'kubernetes:core/v1:ConfigMap', options: {customTimeouts: {create: 1m, updat: 2m, read: 3m}}}}",
    );
    assert_eq!(report(&stack)["resources"][0]["options"]["customTimeouts"], json!({"create": "1m"}));
    assert_eq!(stack.inlay(&["preview", "--strict"]).says("Did you mean `update`?").says("2 unjudged").code, 1);
}

#[test]
fn an_unknown_parent_makes_the_urns_below_it_unknown() {
    let report = report(&program(
        "transforms: [{uses: patch-force}]
resources:
  a: {type: 'kubernetes:core/v1:Namespace'}
  b: {type: 'a:b/c:D', options: {parent: {fn::first: ['${a}']}}}
  c: {type: 'a:b/c:D', options: {parent: '${b}'}}
outputs: {urns: ['${a.urn}', '${b.urn}', '${c.urn}']}",
    ));
    let resources = report["resources"].as_array().unwrap();
    let [a, b] = ["a", "b"].map(|name| resources.iter().find(|it| it["name"] == name).unwrap());
    let unknown = json!({"fn::unknown": null});
    assert_eq!(report["outputs"]["urns"], json!([a["urn"], unknown, unknown]));
    assert_eq!(b["options"]["parent"], unknown);
    assert_eq!(report["unjudged"][0]["urn"], b["urn"]);
}

#[test]
fn unknown_properties_pass_no_step_as_if_they_were_empty() {
    let stack = program(
        "transforms: [{uses: patch-force}, {uses: pod-security}]
resources: {a: {type: 'kubernetes:core/v1:Pod', properties: {fn::merge: [{spec: {hostNetwork: true}}]}}}
outputs: {name: '${a.metadata.name}'}",
    );
    let (report, unknown) = (report(&stack), json!({"fn::unknown": null}));
    assert_eq!([&report["resources"][0]["props"], &report["outputs"]["name"]], [&unknown, &unknown]);
    assert_eq!(report["unjudged"][0]["reason"], "program-not-evaluated");
    assert_eq!(stack.inlay(&["preview", "--strict"]).says("`fn::merge`").says("undecided").code, 1);
}

#[test]
fn a_provider_with_unknown_properties_has_an_unknown_namespace() {
    let report = report(&program(
        "resources:
  cluster: {type: 'pulumi:providers:kubernetes', properties: {fn::merge: []}}
  group:
    type: kubernetes:yaml/v2:ConfigGroup
    properties: {objs: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]}
    options: {provider: '${cluster}'}",
    ));
    let mut names: Vec<_> = report["resources"].as_array().unwrap().iter().flat_map(|it| it["name"].as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["cluster", "group"]);
}

#[test]
fn a_required_version_that_only_another_pulumi_meets_is_unjudged() {
    let report = report(&program(
        "transforms: [{uses: patch-force}]
pulumi: {requiredVersion: '>=3.900.0'}
resources: {a: {type: 'kubernetes:core/v1:Namespace'}}",
    ));
    assert_eq!(report["unjudged"][0]["reason"], "program-not-evaluated");
}
