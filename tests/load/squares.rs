//! Many edits, entries or references, in numbers at which a square passes the limit on a call's or a command's time.

use serde_json::{Value as Json, json};

use crate::support::folder;

/// `object` after `step`.
fn apply(step: &Json, object: &Json) -> Json {
    let stack = folder(&[("inlay.yaml", &json!({"transforms": [step]}).to_string()), ("in.json", &object.to_string())]);
    let stack = stack.with_pack("puppet");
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
fn many_items_are_merged_into_a_long_list() {
    let items = |range: std::ops::Range<usize>, value: &str| -> Vec<_> {
        range.map(|index| json!({"name": format!("item{index}"), "value": value})).collect()
    };
    let step = json!({"uses": "set", "with": {"merge": {"spec.list": items(25_000..35_000, "new")}}});
    let merged = [items(0..25_000, "old"), items(25_000..35_000, "new")].concat();
    assert!(apply(&step, &pod(&json!({"list": items(0..30_000, "old")}))) == pod(&json!({"list": merged})));
}

#[test]
fn a_long_row_that_nearly_lies_everywhere_is_prepended() {
    let (list, row) = (vec!["a"; 60_000], [vec!["a"; 20_000], vec!["b"]].concat());
    let step = json!({"uses": "set", "with": {"prepend": {"spec.list": row}}});
    let both = [&row[..], &list].concat();
    assert!(apply(&step, &pod(&json!({"list": list}))) == pod(&json!({"list": both})));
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
fn many_versions_of_one_image_are_replaced() {
    let (count, image) = (10_000, |name: &str, index: usize| format!("example.test/{name}:{index:05}"));
    let replace: Json = (0..count).map(|index| (image("old", index), image("new", count - index))).collect();
    let with = |images: Vec<String>| {
        let containers: Vec<_> = images.iter().map(|image| json!({"image": image})).collect();
        // Each of these is looked up too.
        pod(&json!({"containers": containers, "others": vec![image("old", count); 50_000]}))
    };
    let before = with((0..count).map(|index| image("old", index)).collect());
    let after = with((0..count).map(|index| image("new", count - index)).collect());
    assert!(apply(&json!({"uses": "images", "with": {"replace": replace}}), &before) == after);
}

#[test]
fn many_items_of_a_long_list_are_removed_by_name() {
    let list = |range: std::ops::Range<usize>| range.map(|index| json!({"name": index})).collect::<Vec<_>>();
    let remove: Vec<_> = (0..10_000).map(|index| format!("spec.list[name={index}]")).collect();
    let after = apply(&json!({"uses": "set", "with": {"remove": remove}}), &pod(&json!({"list": list(0..30_000)})));
    assert!(after == pod(&json!({"list": list(10_000..30_000)})));
}

#[test]
fn removals_take_turns_with_other_edits_of_a_long_list() {
    let mut list: Vec<_> = (0..20_000).map(|index| json!({"name": index})).collect();
    let before = pod(&json!({"list": list}));
    let mut script = Vec::new();
    for index in 0..3_000 {
        let (edited, added) = (10_000 + index, json!({"name": 20_000 + index}));
        script.push(json!(["remove", format!("spec.list[name={index}]")]));
        script.push(json!(["set", format!("spec.list[name={edited}].a"), {"json": index}]));
        list[edited]["a"] = index.into();
        script.push(json!(["ensure", "spec.list", {"json": list[edited]}]));
        script.push(json!(["ensure", "spec.list", {"json": added}]));
        list.push(added);
    }
    let step = json!({"uses": "./puppet.wasm", "with": {"script": json!(script).to_string()}});
    assert!(apply(&step, &before) == pod(&json!({"list": list[3_000..]})));
}

#[test]
fn many_keys_of_a_large_map_are_removed() {
    let map = |range: std::ops::Range<usize>| range.map(|index| (format!("k{index}"), index)).collect::<Json>();
    let remove: Vec<_> = (0..30_000).map(|index| format!("spec.k{index}")).collect();
    let after = apply(&json!({"uses": "set", "with": {"remove": remove}}), &pod(&map(0..100_000)));
    assert!(after == pod(&map(30_000..100_000)));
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

#[test]
fn many_resources_are_joined_by_a_key() {
    let count = 5_000;
    let thing = |kind: &str, name: usize, around: usize| json!({"apiVersion": "a.test/v1", "kind": kind, "metadata": {"name": format!("n{name}")}, "around": format!("n{around}")});
    // All but the first have a fence.
    let things = (0..count).flat_map(|index| [thing("Thing", index, 0), thing("Fence", index, index + 1)]);
    let objects: Vec<_> = things.map(|thing| thing.to_string()).collect();
    let (subjects, related) = (json!({"kind": "Thing"}), json!({"fences": {"kind": "Fence"}}));
    let that = "related.fences.exists(f, f.object.around == object.metadata.name)";
    let steps = json!({"transforms": [
        {"uses": "require", "name": "line", "match": subjects, "related": related, "with": {"that": that}},
        {"uses": "./conforming.wasm#fenced", "name": "pack", "match": subjects, "related": related},
    ]});
    let stack = folder(&[("inlay.yaml", &steps.to_string()), ("in.yaml", &objects.join("\n---\n"))]);
    let run = stack.with_pack("conforming").inlay(&["check", "in.yaml"]).fails();
    run.says("line: 5000 matched, 1 with findings").says("pack: 5000 matched, 1 with findings");
}
