//! The teaching pack in each language: made by `inlay new` outside the checkout, and held to one set of cases.

use std::os::unix::fs::symlink;

use inlay::model::value::Secrets;
use inlay::yaml::{Dialect, Document};
use serde_json::{Value as Json, json};

use super::with_rust;
use crate::support::stack::Stack;
use crate::support::{folder, tools};

/// How the engine shows an unknown.
const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

#[test]
fn rust() {
    let stack = with_rust();
    stack.inlay(&["new", "mine"]).succeeds();
    stack.inlay(&["test", "mine"]).succeeds().says("7 passed");
    let component = std::fs::read(stack.project().join("mine/mine.wasm")).unwrap();
    let component = String::from_utf8_lossy(&component);
    assert!(!component.contains("/registry/src/") && !component.contains(stack.project().to_str().unwrap()));
    agrees_with_the_engine(&stack);

    stack.edit("mine/src/lib.rs", "< minimum", "> minimum");
    stack.inlay(&["test", "mine", "--pack", "mine/mine.wasm"]).succeeds().says("is older than the sources");
    assert_eq!(stack.inlay(&["test", "mine"]).says("FAILED").code, 1);
}

#[test]
fn python() {
    let stack = folder(&[]);
    link_tool("python/bin/componentize-py", &stack, "../bin/componentize-py");
    stack.inlay(&["new", "mine", "--language", "python"]).succeeds();
    interpreted(stack, "mine/pack.py");
}

#[test]
fn typescript() {
    let stack = folder(&[]);
    stack.inlay(&["new", "mine", "--language", "typescript"]).succeeds();
    link_tool("node/node_modules", &stack, "mine/.inlay/guest-sdk/typescript/node_modules");
    interpreted(stack, "mine/pack.ts");
}

fn link_tool(tool: &str, stack: &Stack, link: &str) {
    let tool = tools::root().join("target/tools").join(tool);
    assert!(tool.exists(), "{} is missing: run `cargo xtask tools`", tool.display());
    symlink(tool, stack.project().join(link)).unwrap();
}

/// A pack that holds an interpreter is built and compiled once, and again only when its `source` changes.
fn interpreted(stack: Stack, source: &str) {
    let cache = stack.project().join("cache");
    let stack = stack.with_env("INLAY_CACHE_DIR", cache);
    stack.inlay(&["test", "mine"]).succeeds().says("Compiling `mine/mine.wasm`").says("7 passed");
    stack.inlay(&["test", "mine"]).succeeds().never_says("Building").never_says("Compiling").says("7 passed");
    agrees_with_the_engine(&stack);

    stack.write(source, "this is no program (").unwrap();
    assert_eq!(stack.inlay(&["test", "mine"]).says("Building").never_says("passed").code, 2);
}

/// Runs each case that expects no error through a real `pulumi preview`.
fn agrees_with_the_engine(stack: &Stack) {
    let text = stack.read("mine/cases/replicas.yaml");
    let parse =
        |text: &str| Document::parse("case", text.into(), Dialect::Kubernetes).unwrap().value().to_json(Secrets::Mark);
    let cases: Vec<Json> = text.split("\n---\n").map(parse).filter(|case| case["expect"]["error"].is_null()).collect();
    assert_eq!(cases.len(), 6);

    let mut program = json!({"name": "cases", "runtime": "inlay", "transforms": [], "resources": {
        "files": {
            "type": "pulumi:providers:kubernetes",
            "defaultProvider": true,
            "properties": {"renderYamlToDirectory": "rendered"},
        },
        "later": {"type": "kubernetes:core/v1:ConfigMap"},
    }});
    for (index, case) in cases.iter().enumerate() {
        let name = format!("case{index}");
        let mut props = case["resource"]["props"].clone();
        // Pulumi YAML insists on these.
        (props["spec"]["selector"], props["spec"]["template"]) = (json!({}), json!({}));
        program["resources"][&name] = json!({"type": case["resource"]["type"], "properties": props});
        let allow = case.get("allow").cloned().unwrap_or(json!([]));
        let step = json!({"uses": "./mine/mine.wasm", "match": {"name": name}, "with": case["with"], "allow": allow});
        program["transforms"].as_array_mut().unwrap().push(step);
    }
    let program = program.to_string().replace(r#"{"fn::unknown":null}"#, r#""${later.id}""#);
    stack
        .write(
            "Pulumi.yaml",
            inlay::yaml::render(Document::parse("program", program, Dialect::Pulumi).unwrap().value()),
        )
        .unwrap();

    let preview: Json = serde_json::from_str(&stack.pulumi(&["preview", "--json"]).unwrap().succeeds().stdout).unwrap();
    for (index, case) in cases.iter().enumerate() {
        let mut steps = preview["steps"].as_array().unwrap().iter();
        let step = steps.find(|step| step["urn"].as_str().unwrap().ends_with(&format!("::case{index}"))).unwrap();
        let expected = match &case["expect"].get("props").unwrap_or(&case["resource"]["props"])["spec"]["replicas"] {
            marked if marked.get("fn::unknown").is_some() => json!(UNKNOWN),
            marked if marked.get("fn::secret").is_some() => json!("[secret]"),
            plain => plain.clone(),
        };
        assert_eq!(step["newState"]["inputs"]["spec"]["replicas"], expected, "{}: {step:#}", case["name"]);
    }
}
