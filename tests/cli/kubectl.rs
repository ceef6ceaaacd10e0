//! kubectl reads from what `inlay apply` writes the objects that it reads from its inputs, but for the edits.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Deserializer, Value as Json, json};

use crate::support::folder;
use crate::support::stack::Stack;

const STEPS: &str = "transforms:
- {uses: omit, match: {name: dropped}}
- {uses: set, match: {name: edited}, with: {props: {data.added: x}}}
";

/// `NAME` stands for what becomes of the object.
const YAML: &[&str] = &[
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME}\ndata:\n  a: |\n    line",
    "apiVersion: v1\nkind: ConfigMap\ndata: {a: b}\nmetadata:\n  name: NAME\n  annotations:\n    a: >+\n      line\n",
    "apiVersion: /v1\nkind: ConfigMap\nmetadata: {name: NAME}\ndata:\n  a: \"it\\'s\"\n  b: 'c:\\'",
    "# note\n{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}, data: {a: b}}",
    "kind: List\nitems:\n- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: NAME}\n  data:\n    a: |\n      line",
    "apiVersion: v1\nkind: ConfigMap\nitems:\n- metadata: {name: NAME}\n- metadata: {name: kept}",
    "apiVersion: v1\nkind: Service\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}}",
];

const JSON: &[&str] = &[
    r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"NAME"},"data":{"a":"\/\\/\ud83d\ude00\u00e9"}}"#,
    "\t{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"ConfigMap\",\n\t\"metadata\": {\"name\": \"NAME\"}\n}",
    "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"NAME\"},\"data\":{\"a\":\"\u{85} \u{7f}\"}}",
    r#"{"apiVersion":"v1","kind":"ConfigMapList","items":[{"metadata":{"name":"NAME"}}]}"#,
];

fn stream(documents: &'static [&str], separators: &'static [&str]) -> impl Strategy<Value = String> {
    let named = (select(documents), select(&["kept", "edited", "dropped"][..]));
    let document = named.prop_map(|(text, name)| text.replace("NAME", name));
    let further = (select(separators), document.clone()).prop_map(|(separator, text)| format!("{separator}{text}"));
    (document, vec(further, 0..3)).prop_map(|(first, further)| first + &further.concat())
}

fn file() -> impl Strategy<Value = String> {
    let text = prop_oneof![stream(YAML, &["\n---\n", "\n--- # a\n", "\n---# a\n"]), stream(JSON, &["", "\n"])];
    let form = (select(&["", "\u{feff}"][..]), select(&["", "\n"][..]), select(&["\n", "\r\n"][..]));
    (text, form).prop_map(|(text, (mark, end, line_break))| format!("{mark}{text}{end}").replace('\n', line_break))
}

/// `label --local` reads files as `apply` does, and needs no cluster.
fn read_by_kubectl(stack: &Stack, files: &[&str]) -> Vec<Json> {
    let mut kubectl = stack.command("kubectl");
    kubectl.args(["label", "--local", "--kubeconfig=no-cluster", "--output=json", "read=yes"]);
    kubectl.args(files.iter().map(|file| format!("--filename={file}")));
    let printed = stack.run(&mut kubectl).unwrap().succeeds().stdout;
    Deserializer::from_str(&printed).into_iter().map(Result::unwrap).collect()
}

#[test]
fn the_objects_are_the_same_but_for_the_edits() {
    let stack = folder(&[("inlay.yaml", STEPS), ("no-cluster", "")]);
    let config = Config {
        cases: 60,
        max_shrink_iters: 20,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let property = |texts: Vec<String>| {
        let files = &["a", "b", "c"][..texts.len()];
        for (file, text) in files.iter().zip(&texts) {
            stack.write(file, text).unwrap();
        }
        let mut expected = read_by_kubectl(&stack, files);
        expected.retain(|object| object["metadata"]["name"] != "dropped");
        for object in expected.iter_mut().filter(|object| object["metadata"]["name"] == "edited") {
            object["data"]["added"] = json!("x");
        }
        let written = stack.inlay(&[&["apply"], files].concat()).succeeds().stdout;
        stack.write("written", &written).unwrap();
        prop_assert_eq!(read_by_kubectl(&stack, &["written"]), expected, "{}", written);
        Ok(())
    };
    TestRunner::new(config).run(&vec(file(), 1..=3), property).unwrap_or_else(|error| panic!("{error}"));
}
