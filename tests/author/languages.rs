//! The teaching pack in each language: made by `inlay new` outside the checkout, and held to one set of cases.

use inlay::model::value::Secrets;
use inlay::yaml::{Dialect, Document};
use serde_json::{Value as Json, json};

use super::workshop;
use crate::support::stack::Stack;

/// How the engine shows an unknown.
const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

#[test]
fn rust() {
    let stack = new_pack("rust");
    let component = std::fs::read(stack.project().join("mine/mine.wasm")).unwrap();
    let component = String::from_utf8_lossy(&component);
    assert!(!component.contains("/registry/src/") && !component.contains(stack.project().to_str().unwrap()));
    gives_the_same_bytes_elsewhere(&stack, "rust");

    stack.edit("mine/src/lib.rs", "< minimum", "> minimum");
    stack.edit("mine/src/lib.rs", "    let tier =", "    println!(\"lost\");\n    let tier =");
    stack.inlay(&["test", "mine", "--pack", "mine/mine.wasm"]).succeeds().says("is older than the sources");
    assert_eq!(stack.inlay(&["test", "mine"]).says("FAILED").says("`println!` prints nothing").code, 1);
}

#[test]
fn go() {
    let stack = new_pack("go");
    assert!(stack.project().join("mine/mine.wasm").metadata().unwrap().len() <= 4_000_000);
    gives_the_same_bytes_elsewhere(&stack, "go");
    stack.run(stack.command("go").args(["test", "-C", "mine"])).unwrap().succeeds().says("PASS");
}

#[test]
fn python() {
    let stack = new_pack("python");
    stack.inlay(&["build", "mine"]).succeeds().never_says("Building").never_says("Compiling");

    let wheel = |name: &str, platform: &str| {
        let information = format!("wheel/{name}-1.dist-info");
        stack.write(format!("wheel/{name}.py"), "def check():\n    raise ValueError('no')\n").unwrap();
        stack
            .write(format!("{information}/METADATA"), format!("Metadata-Version: 2.1\nName: {name}\nVersion: 1\n"))
            .unwrap();
        stack.write(format!("{information}/WHEEL"), "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n").unwrap();
        stack.write(format!("{information}/RECORD"), "").unwrap();
        let (file, module) = (format!("mine/{name}-1-py3-none-{platform}.whl"), format!("wheel/{name}.py"));
        stack
            .run(stack.command("python3").args(["-m", "zipfile", "-c", &file, &module, &information]))
            .unwrap()
            .succeeds();
        stack.write("mine/requirements.txt", format!("--no-index\n--find-links .\n{name}\n")).unwrap();
    };
    wheel("native", "linux_x86_64");
    assert_eq!(stack.inlay(&["test", "mine"]).says("native code cannot run in its sandbox").code, 2);
    wheel("library", "any");
    stack.edit("mine/pack.py", "    tier = resource", "    import library\n    library.check()\n    tier = resource");
    assert_eq!(stack.inlay(&["test", "mine"]).says("ValueError: no (at library.py:2, from pack.py:31)").code, 1);
}

#[test]
fn typescript() {
    let stack = new_pack("typescript");
    stack.inlay(&["test", "mine"]).succeeds().never_says("Building").never_says("Compiling").says("7 passed");
    gives_the_same_bytes_elsewhere(&stack, "typescript");

    stack.edit("mine/pack.ts", "    const raised", "    if (tier) console.log(1);\n    const raised");
    assert_eq!(
        stack.inlay(&["test", "mine"]).says("pack.ts:23: an Output is always true").never_says("passed").code,
        2
    );
    stack.write("mine/node_modules/library/index.ts", "export function check() { throw new Error('no'); }").unwrap();
    stack.edit("mine/pack.ts", "if (tier) console.log(1);", "check();");
    stack.edit("mine/pack.ts", "\nconst count", "import { check } from 'library';\nconst count");
    assert_eq!(stack.inlay(&["test", "mine"]).says("no (at pack.ts:23)").code, 1);
}

/// A folder in which `mine` is a new pack, which has passed its cases.
fn new_pack(language: &str) -> Stack {
    let stack = workshop();
    stack.inlay(&["new", "mine", "--language", language]).succeeds();
    stack.inlay(&["test", "mine"]).succeeds().says("Building").says("7 passed").never_says("warning");
    agrees_with_the_engine(&stack);
    stack
}

fn gives_the_same_bytes_elsewhere(stack: &Stack, language: &str) {
    stack.inlay(&["new", "far/away/mine", "--language", language]).succeeds();
    stack.inlay(&["build", "far/away/mine"]).succeeds().says("Building").never_says("for this machine");
    let [here, there] = ["", "far/away/"].map(|it| std::fs::read(stack.project().join(format!("{it}mine/mine.wasm"))));
    assert!(here.unwrap() == there.unwrap());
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
