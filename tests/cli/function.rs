//! inlay as a KRM function.

use serde_json::{Value as Json, json};

use crate::support::folder;
use crate::support::stack::Run;

fn bookkeeping() -> Json {
    json!({
        "config.kubernetes.io/index": "1",
        "internal.config.kubernetes.io/path": "a.yaml",
        "postrenderer.helm.sh/postrender-filename": "a.yaml",
    })
}

fn list(steps: Json) -> Json {
    json!({
        "apiVersion": "config.kubernetes.io/v1",
        "kind": "ResourceList",
        "items": [
            {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "annotations": null}, "data": {"k": "hunter2"}},
            {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "on", "annotations": bookkeeping()}},
        ],
        "functionConfig": {"apiVersion": "inlay/v1", "kind": "Transforms", "transforms": steps},
    })
}

/// Runs the bare executable in a folder whose `inlay.yaml` would leave out everything.
fn call(list: &Json) -> (Run, Json) {
    let stack =
        folder(&[("list", &list.to_string()), ("inlay.yaml", "transforms: [{uses: omit}]")]).with_pack("unruly");
    let input = std::fs::File::open(stack.project().join("list")).unwrap();
    let run = stack.run(stack.command("inlay").stdin(input)).unwrap();
    let answer: Json = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.transcript()));
    assert!(!format!("{}{}", run.stderr, answer["results"]).contains("hunter2"));
    (run, answer)
}

#[test]
fn bookkeeping_outlives_a_step_that_replaces_the_annotations() {
    let mut list = list(json!([{"uses": "set", "with": {"props": {"metadata.annotations": {"a": "b"}}}}]));
    let (run, answer) = call(&list);
    run.succeeds();
    list["items"][0]["metadata"]["annotations"] = json!({"a": "b"});
    list["items"][1]["metadata"]["annotations"]["a"] = json!("b");
    assert_eq!(answer, list);
}

#[test]
fn findings_follow_earlier_results_and_a_blocked_run_changes_no_item() {
    for (level, severity, code, items) in [("advisory", "warning", 0, 1), ("mandatory", "error", 1, 2)] {
        let mut list =
            list(json!([{"uses": "omit", "match": {"kind": "Secret"}}, {"uses": "patch-force", "level": level}]));
        list["results"] = json!([{"message": "earlier"}]);
        let (run, answer) = call(&list);
        assert_eq!((run.code, answer["items"].as_array().unwrap().len()), (code, items));
        let [earlier, finding] = answer["results"].as_array().unwrap().as_slice() else { panic!("{answer}") };
        assert_eq!(earlier, &list["results"][0]);
        assert_eq!(finding["resourceRef"], json!({"apiVersion": "v1", "kind": "Pod", "name": "on"}));
        assert_eq!((&finding["severity"], &finding["tags"]["step"]), (&json!(severity), &json!("patch-force")));
        assert!(finding["field"]["path"].as_str().unwrap().starts_with("metadata.annotations"));
    }
}

#[test]
fn failures_go_to_results() {
    let with = |key: &str, value| {
        let mut list = list(json!([]));
        list[key] = value;
        list
    };
    for (list, code, message) in [
        (list(json!([{"uses": "./unruly.wasm", "with": {"error": "no: #way"}}])), 1, "no: #way"),
        (list(json!([{"uses": "omitt"}])), 2, "transforms[0].uses"),
        (with("functionConfig", json!({"spec": {}})), 2, "has no `transforms:`"),
        (with("items", json!(7)), 2, "needs a list as its `items`"),
        (with("items", json!([7])), 2, "not a Kubernetes object"),
    ] {
        let (run, answer) = call(&list);
        assert_eq!((run.says(message).says("<stdin>:1:").code, &answer["items"]), (code, &list["items"]));
        assert_eq!(answer["results"][0]["severity"], "error");
        assert!(answer["results"][0]["message"].as_str().unwrap().contains(message));
    }
}

#[test]
fn without_a_function_config_the_steps_come_from_the_file() {
    let mut list = list(json!([]));
    list["functionConfig"] = Json::Null;
    let (run, answer) = call(&list);
    assert_eq!((run.code, &answer["items"]), (0, &json!([])));
}

#[test]
fn the_bare_executable_shows_help_when_nothing_is_piped() {
    folder(&[]).inlay(&[]).fails().says("Usage: inlay");
}

#[test]
fn its_steps_keep_the_spelling_of_numbers() {
    let list = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList
items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: new, labels: {version: '1.10'}}}]
functionConfig: {transforms: [{uses: omit, match: {labels: {version: 1.10}}}]}\n";
    let stack = crate::support::folder(&[("list.yaml", list)]);
    stack.inlay(&["apply", "list.yaml"]).succeeds().says("1 left out");
}
