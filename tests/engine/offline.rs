//! `inlay preview` against the real engine, for each program in `tests/programs`.

use std::collections::BTreeSet;

use inlay::model::SIGNATURE_KEY;
use serde_json::{Value as Json, json};

use crate::support::stack::Stack;
use crate::support::{folder, tools};

/// Asserts that whatever `shown` has as known is what `stored` has. Providers add defaults, so it may have more.
fn assert_foretold(shown: &Json, stored: &Json, place: &str) {
    let is_secret = stored.get(SIGNATURE_KEY).is_some() && stored.get("plaintext").is_some();
    match shown {
        _ if shown.get("fn::unknown").is_some() => {}
        _ if shown.get("fn::secret").is_some() => assert!(is_secret, "{place} is not secret in the state: {stored}"),
        Json::Object(entries) => {
            // An empty map is not stored.
            assert!(stored.is_object() && !is_secret || entries.is_empty() && stored.is_null(), "{place} is {stored}");
            entries.iter().for_each(|(key, entry)| assert_foretold(entry, &stored[key], &format!("{place}.{key}")));
        }
        Json::Array(items) => {
            assert_eq!(Some(items.len()), stored.as_array().map(Vec::len), "{place}");
            items
                .iter()
                .zip(stored.as_array().unwrap())
                .for_each(|(item, stored)| assert_foretold(item, stored, place));
        }
        _ => assert_eq!(shown, stored, "{place}"),
    }
}

pub fn assert_agrees(stack: &Stack) {
    let stored_config =
        [("kubernetes:renderYamlToDirectory", "--plaintext", "rendered"), ("token", "--secret", "hunter5")];
    for (key, kind, value) in stored_config {
        stack.pulumi(&["config", "set", kind, key, value]).unwrap().succeeds();
    }
    let offline = stack.inlay(&["preview", "--json"]).succeeds().never_says("hunter");
    let report: Json = serde_json::from_str(&offline.stdout).unwrap();
    stack.up().succeeds();

    let mut stored = stack.resources();
    let root = stored.iter().position(|resource| resource["type"] == "pulumi:pulumi:Stack").unwrap();
    assert_foretold(
        &report["outputs"],
        &json!(stored.remove(root)["outputs"].as_object().cloned().unwrap_or_default()),
        "outputs",
    );
    stored
        .retain(|it| !(it["type"].to_string().contains(":providers:") && it["urn"].to_string().contains("::default")));
    let shown = report["resources"].as_array().unwrap();
    let urns = |resources: &[Json]| resources.iter().map(|it| it["urn"].to_string()).collect::<BTreeSet<_>>();
    assert_eq!(urns(shown), urns(&stored));

    for shown in shown {
        let urn = shown["urn"].as_str().unwrap();
        let stored = stored.iter().find(|stored| stored["urn"] == urn).unwrap();
        assert_eq!(shown["parent"], stored["parent"], "{urn}");
        // A component's inputs are not stored.
        if stored["custom"] == true {
            assert_foretold(&shown["props"], &stored["inputs"], urn);
        }
        for option in ["protect", "retainOnDelete", "deletedWith", "ignoreChanges"] {
            let set = |value: &Json| Some(value.clone()).filter(|value| !value.is_null() && value != false);
            assert_eq!(set(&shown["options"][option]), set(&stored[option]), "{option} of {urn}");
        }
    }
}

fn program(name: &str) -> Stack {
    let programs = tools::root().join("tests/programs");
    let stack = folder(&[]).with_example("ingress");
    stack.copy_from(programs.join("shared")).unwrap();
    stack.write("Pulumi.yaml", std::fs::read(programs.join(format!("{name}.yaml"))).unwrap()).unwrap();
    if let Ok(config) = std::fs::read(programs.join(format!("{name}.stack.yaml"))) {
        stack.write("Pulumi.dev.yaml", config).unwrap();
    }
    stack
}

macro_rules! programs {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            assert_agrees(&program(&stringify!($name).replace('_', "-")));
        }
    )*};
}

programs!(
    chart_kinds,
    chart_values,
    config,
    config_file,
    config_group,
    config_types,
    functions,
    interpolation,
    letter_case,
    options,
    outputs,
    providers,
    secrets,
    timeouts
);

#[test]
fn ingress() {
    assert_agrees(&folder(&[]).with_example("ingress"));
}

#[test]
fn both_warn_of_transforms_in_the_programs_own_file() {
    let project = "name: test\nruntime: inlay\n";
    let stack =
        folder(&[("Pulumi.yaml", project), ("Main.yaml", "outputs: {a: b}\ntransforms: [{uses: patch-force}]\n")]);
    for run in [stack.inlay(&["preview"]), stack.preview()] {
        run.succeeds().says("Main.yaml:2:1: this `transforms:` has no effect");
    }
}

#[test]
fn both_refuse_what_the_yaml_host_cannot_read() {
    let stack = folder(&[]);
    for (body, offline, host) in [
        ("variables: {a: &a 1, b: *a}", "does not support aliases", "alias nodes are not supported"),
        ("variables: {a: {80: http}}", "a key must be text", "mapping keys must be strings"),
        ("resources: {a: {type: 'kubernetes:core/v1:Secret', colour: red}}", "unknown key", "has invalid key 'colour'"),
    ] {
        stack.write("Pulumi.yaml", "name: test\nruntime: inlay\n").unwrap();
        stack.write("Main.yaml", body).unwrap();
        stack.inlay(&["preview"]).fails().says(offline);
        stack.preview().fails().says(host);
    }
}

#[test]
fn both_refuse_config_of_the_wrong_type_and_a_version_that_cannot_be_met() {
    let stack = folder(&[("Pulumi.yaml", "name: test\nruntime: inlay\n")]);
    stack.pulumi(&["config", "set", "word", "abc"]).unwrap().succeeds();
    for (body, offline, real) in [
        ("config: {word: {type: integer}}", "value for `word` is not of its", "must be of type 'integer'"),
        ("config: {a: {type: string, default: 1}}", "default of `a` is not of its", "not of the expected type"),
        ("config: {a: {type: number, default: 1}}", "cannot have this type", "could not validate"),
        ("configuration: {a: {type: colour, default: b}}", "cannot have this type", "unexpected configuration type"),
        ("configuration: {a: {type: integer, default: 1.5}}", "default of `a` is not of its", "type mismatch"),
        ("configuration: {a: {default: [1, b]}}", "cannot tell the type", "heterogeneous"),
        ("configuration: {a: b}", "needs a `type` or a `default`", "unable to infer type"),
        ("configuration: {a: {type: number, name: word}}", "value for `word` is not of its", "unable to cast"),
        ("pulumi: {requiredVersion: '>=99.0.0'}", "no version of Pulumi 3", "does not satisfy"),
        ("pulumi: {requiredVersion: '^3.0.0'}", "must be a range", "parsing CLI version range"),
    ] {
        stack.write("Pulumi.yaml", format!("name: test\nruntime: inlay\n{body}\noutputs: {{b: c}}\n")).unwrap();
        stack.inlay(&["preview"]).fails().says(offline).says("Pulumi.yaml:3:");
        stack.preview().fails().says(real);
    }
}
