//! Many edits, entries or references, in numbers at which a square passes the limit on a call's or a command's time.

use serde_json::{Value as Json, json};

use crate::support::folder;

/// `object` after `step`.
fn apply(step: &Json, object: &Json) -> Json {
    let stack = folder(&[("inlay.yaml", &json!({"transforms": [step]}).to_string()), ("in.json", &object.to_string())]);
    serde_json::from_str(&stack.inlay(&["apply", "in.json"]).succeeds().stdout).unwrap()
}

fn pod(spec: &Json) -> Json {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": spec})
}

#[test]
fn many_items_are_ensured_in_a_long_list() {
    let items = |range: std::ops::Range<usize>| range.map(|index| format!("item{index}")).collect::<Vec<_>>();
    let step = json!({"uses": "set", "with": {"ensure": {"spec.list": items(50_000..70_000)}}});
    assert!(apply(&step, &pod(&json!({"list": items(0..60_000)}))) == pod(&json!({"list": items(0..70_000)})));
}

#[test]
fn many_images_are_replaced() {
    let (count, image) = (5_000, |name: &str, index: usize| format!("example.test/{name}{index:05}"));
    let replace: Json = (0..count).map(|index| (image("old", index), image("new", index))).collect();
    let with = |name: &str| {
        let containers: Vec<_> = (0..count).map(|index| json!({"image": image(name, index)})).collect();
        // Each of these is looked up too.
        pod(&json!({"containers": containers, "others": vec![image("own", 0); 100_000]}))
    };
    assert!(apply(&json!({"uses": "images", "with": {"replace": replace}}), &with("old")) == with("new"));
}

#[test]
fn many_items_of_a_long_list_are_chosen_by_name() {
    let mut list: Vec<_> = (0..30_000).map(|index| json!({"name": format!("n{index}")})).collect();
    let before = pod(&json!({"list": list}));
    let mut props: Json = (0..10_000).map(|index| (format!("spec.list[name=n{index}].a"), json!(index))).collect();
    for (index, item) in list.iter_mut().enumerate().take(10_000) {
        item["a"] = index.into();
    }
    // A later filter sees the new name, and no longer the old one.
    props["spec.list[name=n0].name"] = "new".into();
    props["spec.list[name=n0].b"] = 1.into();
    props["spec.list[name=new].c"] = 2.into();
    list[0] = json!({"name": "new", "a": 0, "c": 2});
    assert!(apply(&json!({"uses": "set", "with": {"props": props}}), &before) == pod(&json!({"list": list})));
}

#[test]
fn many_references_lead_into_one_map() {
    let count = 50_000;
    let map: Json = (0..count).map(|index| (format!("k{index}"), index)).collect();
    let references = |name: &str| (0..count).map(|index| format!("${{{name}.k{index}}}")).collect::<Vec<_>>();
    let program = json!({
        "name": "test",
        "runtime": "inlay",
        "config": {"setting": {"value": map}},
        "variables": {"variable": map},
        "transforms": [{"uses": "set", "with": {"props": {"byStep": references("setting")}}}],
        "resources": {"a": {"type": "a:b:C", "properties": {"own": references("variable")}}},
    });
    folder(&[("Pulumi.yaml", &program.to_string())]).inlay(&["preview"]).succeeds().says("1 changed");
}
