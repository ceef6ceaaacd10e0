//! `inlay schema`, and its copy in the manual.

use std::path::Path;
use std::sync::LazyLock;

use inlay::model::value::Secrets;
use inlay::yaml::{Dialect, Document};
use jsonschema::Validator;
use serde_json::Value as Json;

use crate::support::{folder, tools};

const COPY: &str = "docs/inlay.schema.json";

static SCHEMA: LazyLock<Json> = LazyLock::new(|| serde_json::from_str(&read(Path::new(COPY))).unwrap());
static VALIDATOR: LazyLock<Validator> = LazyLock::new(|| jsonschema::draft7::new(&SCHEMA).unwrap());

fn read(path: &Path) -> String {
    std::fs::read_to_string(tools::root().join(path)).unwrap()
}

pub fn problems(yaml: &str) -> Vec<String> {
    let file = Document::parse("file", yaml.into(), Dialect::Pulumi).unwrap().value().to_json(Secrets::Mark);
    VALIDATOR.iter_errors(&file).map(|error| format!("{}: {error}", error.instance_path())).collect()
}

#[test]
fn the_copy_is_current() {
    let printed = folder(&[]).inlay(&["schema"]).succeeds().stdout;
    assert!(printed == read(Path::new(COPY)), "{COPY} is out of date; run `cargo run -- schema > {COPY}`");
}

#[test]
fn it_accepts_every_example() {
    let entries = walkdir::WalkDir::new(tools::root().join("examples")).into_iter();
    let files = entries.filter_entry(|entry| entry.file_name() != "node_modules").map(|entry| entry.unwrap());
    let names = ["Pulumi.yaml", "PulumiPolicy.yaml", "inlay.yaml", "steps.yaml"];
    let files: Vec<_> = files.filter(|file| names.iter().any(|name| file.file_name() == *name)).collect();
    assert!(files.len() >= 12, "{files:?}");
    for file in files {
        assert_eq!(problems(&read(file.path())), [""; 0], "{}", file.path().display());
    }
}

#[test]
fn any_value_may_be_an_expression() {
    for steps in [
        "'${steps}'",
        "['${step}']",
        "[{uses: '${pack}', level: '${level}', match: '${match}', allow: ['${grant}'], except: '${exceptions}'}]",
        "[{uses: images, with: '${settings}'}]",
        "[{uses: images, with: {mirror: {'${from}': '${to}/hub'}}}]",
        "[{uses: set, with: {options: {protect: '${protect}'}, props: {a: {fn::secret: b}}}}]",
        "[{uses: helm-release, with: {timeout: '${seconds}', repository_password: {fn::secret: word}}}]",
    ] {
        assert_eq!(problems(&format!("transforms: {steps}")), [""; 0], "{steps}");
    }
}

#[test]
fn it_agrees_with_inlay_on_what_is_a_mistake() {
    let stack = folder(&[("map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")]).with_pack("teaching");
    let files = [
        ("transforms: [{uses: patch-force, with: null}]", "patch-force", "patch-forse"),
        ("transforms: [{uses: 'omit#omit', match: {kind: Pod}}]", "match", "matches"),
        ("transforms: [{uses: omit, match: {kind: [Pod, Job]}}]", "kind", "kinds"),
        ("transforms: [{uses: omit, level: advisory}]", "advisory", "advice"),
        ("transforms: [{uses: omit, except: [{name: a, reason: b}]}]", ", reason: b", ""),
        ("transforms: [{uses: omit, limits: {time: 1s}}]", "time", "timeout"),
        ("transforms: [{uses: omit, with: {}}]", "{}", "{all: true}"),
        ("transforms: [{uses: chart-outputs, with: {}}]", "{}", "{all: true}"),
        ("transforms: [{uses: images, with: {mirror: {'*': m.test}}}]", "mirror", "mirrors"),
        ("transforms: [{uses: images, with: {mirror: {'*': m.test}}}]", "m.test", "'https://m.test'"),
        ("transforms: [{uses: pod-security, with: {profile: restricted}}]", "restricted", "strict"),
        ("transforms: [{uses: set, match: {kind: Pod}, with: {options: {protect: true}}}]", "protect", "protected"),
        ("transforms: [{uses: helm-release, with: {timeout: 5}}]", "5", "soon"),
        ("transforms: [{uses: ./teaching.wasm, with: {tier: web, minimum: 2}, allow: [secrets]}]", "secrets", "all"),
        ("{x-anchors: [], transforms: []}", "x-anchors", "anchors"),
        ("{apiVersion: a/v1, kind: Steps, metadata: {name: a}, transforms: []}", "transforms", "transform"),
    ];
    for (right, part, slip) in files {
        for (file, is_valid) in [(right, true), (&right.replace(part, slip), false)] {
            stack.write("inlay.yaml", file).unwrap();
            let run = stack.inlay(&["check", "map.yaml"]);
            assert_eq!(run.code != 2, is_valid, "{file}\n{}", run.text());
            assert_eq!(problems(file).is_empty(), is_valid, "{file}\n{:?}", problems(file));
        }
    }
}

#[test]
fn it_finds_mistakes_in_a_project() {
    for (example, part, slip) in [
        ("ingress", "runtime: inlay", "runtime: yaml"),
        ("ingress", "runtime: inlay", "runtime: {name: nodejs}"),
        ("ingress", "under:", "below:"),
        ("languages/yaml", "with:", "width:"),
        ("languages/yaml", "transforms:", "transform:"),
    ] {
        let project = read(Path::new(&format!("examples/{example}/Pulumi.yaml")));
        assert_ne!(problems(&project.replace(part, slip)), [""; 0], "{slip}");
    }
}

#[test]
fn it_offers_each_built_in_pack_once() {
    let forms = SCHEMA["definitions"]["Step"]["properties"]["uses"]["anyOf"].as_array().unwrap();
    let offered: Vec<_> = forms.iter().filter_map(|form| form["const"].as_str()).collect();
    assert_eq!(
        offered,
        ["admission", "chart-outputs", "migrate-chart", "require"]
            .into_iter()
            .chain(inlay::pack::built_in_names())
            .collect::<Vec<_>>()
    );
}
