//! `tags` in `inlay preview`.

use serde_json::{Map, Value as Json, json};

use crate::support::stack::Run;
use crate::support::{folder, tools};

fn preview(with: Json, resources: Json, flag: &str) -> Run {
    let program = json!({"name": "shop", "runtime": "inlay", "transforms": [{"uses": "tags", "with": with}], "resources": resources});
    folder(&[("Pulumi.yaml", &format!("{program:#}"))]).inlay(&["preview", flag])
}

#[test]
fn every_type_of_the_table_is_tagged_in_its_shape_or_left_alone() {
    let table = std::fs::read_to_string(tools::root().join("host/src/cloud/tagging.txt")).unwrap();
    let (mut resources, mut expected, mut unjudged) = (Map::new(), Map::new(), 0);
    for row in table.lines().filter(|row| !row.starts_with('#')) {
        let [module, path, shape, names @ ..] = &row.split(' ').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let tags = match shape.trim_end_matches('+') {
            "map" => Some(json!({"team": "shop"})),
            "list" => Some(json!([{"key": "team", "value": "shop"}])),
            "propagating-list" => Some(json!([{"key": "team", "value": "shop", "propagateAtLaunch": true}])),
            _ => None,
        };
        let props = tags.map_or(json!({}), |tags| path.rsplit('.').fold(tags, |inner, key| json!({key: inner})));
        for name in names {
            let key = format!("r{}", resources.len());
            resources.insert(key.clone(), json!({"type": format!("{module}:{name}")}));
            expected.insert(key, props.clone());
            unjudged += usize::from(shape.starts_with("other"));
        }
    }
    assert!(resources.len() > 7000);
    let run = preview(json!({"tags": {"team": "shop"}, "required": ["team"]}), resources.into(), "--json").succeeds();
    let report: Json = serde_json::from_str(&run.stdout).unwrap();
    let resources = report["resources"].as_array().unwrap();
    assert_eq!(resources.len(), expected.len());
    for resource in resources {
        assert_eq!(resource["props"], expected[resource["name"].as_str().unwrap()], "{}", resource["type"]);
    }
    assert_eq!((report["unjudged"].as_array().unwrap().len(), &report["findings"]), (unjudged, &json!([])));
}

#[test]
fn a_property_is_not_taken_for_tags_by_its_name() {
    let resources = json!({
        "nodes": {"type": "aws:eks/nodeGroup:NodeGroup"},
        "firewall": {"type": "gcp:compute:Firewall"},
        "database": {"type": "gcp:sql:DatabaseInstance", "properties": {"settings": {"tier": "small"}}},
    });
    let run = preview(json!({"tags": {"team": "shop"}}), resources, "--json").succeeds();
    let report: Json = serde_json::from_str(&run.stdout).unwrap();
    let props =
        |name: &str| &report["resources"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["props"];
    assert_eq!(props("nodes"), &json!({"tags": {"team": "shop"}}));
    assert_eq!(props("firewall"), &json!({}));
    assert_eq!(props("database"), &json!({"settings": {"tier": "small", "userLabels": {"team": "shop"}}}));
}

#[test]
fn a_type_that_is_newer_than_the_table_is_unjudged() {
    let resources = json!({"new": {"type": "aws:s3/hologram:Hologram"}, "logs": {"type": "aws:s3:Bucket"}});
    preview(json!({"tags": {"team": "shop"}}), resources, "--strict").fails().says("`new`").says("1 unjudged");
}

#[test]
fn an_unknown_map_is_undecided_and_a_secret_is_judged_without_being_shown() {
    let resources = json!({
        "first": {"type": "aws:s3:Bucket", "properties": {"tags": {"team": "a"}}},
        "second": {"type": "aws:s3:Bucket", "properties": {"tags": "${first.tagsAll}"}},
    });
    preview(json!({"required": ["team"]}), resources, "--strict").fails().says("1 undecided");
    let resources =
        json!({"logs": {"type": "gcp:storage:Bucket", "properties": {"labels": {"fn::secret": {"Hunter2": "a"}}}}});
    preview(json!({"required": ["team"]}), resources, "--json")
        .fails()
        .says("invalid-tag")
        .says("required-tag")
        .never_says("Hunter2");
}
