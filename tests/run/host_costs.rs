//! Requests that cost a pack little and could cost the host much.

use std::sync::Arc;
use std::time::Duration;

use inlay::model::call::{Call, Grants, Refusal};
use inlay::pack::Failure;

use super::sandbox::assert_healthy;
use super::*;

fn follow(script: Json, before: &Resource) -> Result<Outcome, Arc<StepFailure>> {
    let step = puppet(script, json!({"limits": {"time": "60s"}}));
    load(&[step], true).run(before).inspect_err(|_| assert_healthy())
}

fn script(script: Json) -> Result<Outcome, Arc<StepFailure>> {
    follow(script, &resource(json!({})))
}

/// A resource whose properties depend on 1,024 others, so that each copy of their marks counts as 32 KiB.
fn dependent(props: Json) -> Resource {
    let mut resource = resource(props);
    (0..1024).for_each(|number| resource.props.mark(&depending_on(&format!("urn:{number}"))));
    resource
}

/// A map of `count` entries below a key of 1 MiB.
fn below_a_long_key(count: usize) -> Json {
    json!({"k".repeat(1 << 20): (0..count).map(|key| (key.to_string(), json!(1))).collect::<Json>()})
}

#[test]
fn handles_pay_for_their_dependencies_while_they_are_held() {
    let before = dependent(json!({"a": 1}));
    follow(json!([["repeat", 2048, ["hoard"]]]), &before).unwrap();
    follow(json!([["repeat", 2049, ["read", {"prop": "a"}]]]), &before).unwrap();
    assert_eq!(failure(follow(json!([["repeat", 2049, ["hoard"]]]), &before)), Failure::Dependencies);
}

#[test]
fn each_place_written_pays_for_its_dependencies() {
    let write = |count: usize| {
        let script = json!([["read", {"prop": "a"}], ["set", "list[*]", {"json": 1}]]);
        follow(script, &dependent(json!({"a": 1, "list": vec![0; count]})))
    };
    assert_eq!(props(&write(100).unwrap())["list"], json!(vec![1; 100]));
    assert_eq!(failure(write(2048)), Refusal::TooLarge.into());
}

#[test]
fn each_place_selected_pays_for_the_keys_above_it() {
    let remove = |count| script(json!([["set", "a", {"json": below_a_long_key(count)}], ["remove", "a[*][*]"]]));
    assert_eq!(props(&remove(50).unwrap())["a"], below_a_long_key(0));
    assert_eq!(failure(remove(200)), Refusal::TooLarge.into());
}

#[test]
fn changes_whose_paths_would_be_huge_are_reported_as_one() {
    let changes =
        |count| script(json!([["set", "a", {"json": below_a_long_key(count)}]])).unwrap().steps.remove(0).changes;
    assert_eq!(changes(50).len(), 50);
    assert_eq!(changes(200).iter().map(|(_, change)| change.path.to_string()).collect::<Vec<_>>(), ["a"]);
}

#[test]
fn one_long_edit_is_stopped_part_of_the_way() {
    // Each undecided place has the whole list compared with what it was.
    let script = json!([["set", "list[name=web].a", {"json": 1}]]);
    let step = puppet(script, json!({"limits": {"time": "200ms"}}));
    let result = run(step, json!({"list": vec![json!({"name": unknown()}); 50_000]}));
    assert_eq!(failure(result), Failure::Time(Duration::from_millis(200)));
    assert_healthy();
}

#[test]
fn an_appended_item_lies_one_deeper_than_its_list() {
    let append = |depth: usize| script(json!([["append", vec!["a"; depth].join("."), {"json": 1}]]));
    assert!(append(199).is_ok());
    assert_eq!(failure(append(200)), Refusal::TooDeep.into());
}

#[test]
fn findings_pay_for_their_rule_their_path_and_their_message() {
    let message = "x".repeat(1024 - 64 - "first".len() - "spec".len());
    let findings = |count: u32| script(json!([["repeat", count, ["violation", "first", "spec", message]]]));
    assert_eq!(findings(1024).unwrap().steps[0].findings.len(), 1024);
    assert_eq!(failure(findings(1025)), Refusal::TooManyMessages.into());
    assert_eq!(failure(script(json!([["repeat", 16_385, ["note", "", ""]]]))), Refusal::TooManyMessages.into());
}

#[test]
fn outputs_are_paid_for() {
    let outputs = |count: usize| script((0..count).map(|key| json!(["remove", format!("k{key}")])).collect());
    assert_eq!(outputs(1000).unwrap().steps[0].remarks.len(), 1000);
    assert_eq!(failure(outputs(65_536)), Refusal::TooLarge.into());
}

#[test]
fn a_path_is_bounded() {
    let remove = |length: usize| script(json!([["remove", "k".repeat(length)]]));
    assert!(remove(16 << 10).is_ok());
    assert!(failure(remove((16 << 10) + 1)).to_string().ends_with("is not a path: it is longer than 16 KiB"));
}

fn call(props: Json) -> Call {
    let transform = serde_json::from_value(json!({"name": "direct"})).unwrap();
    Call::new(Arc::default(), resource(props), Arc::new(transform), Grants::default())
}

#[test]
fn json_is_weighed_before_it_is_parsed() {
    let build = |json: &str| call(json!({})).build(json, &[]).map(drop);
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(build(&nested(127)), Ok(()));
    assert_eq!(
        build(&nested(128)).unwrap_err().to_string(),
        "it builds a value from JSON that is nested more than 127 deep"
    );
    assert_eq!(build(&nested(2 << 20)), Err(Refusal::TooLarge));
    assert_eq!(build(&json!(format!("\"{}", nested(2 << 20))).to_string()), Ok(()));
}

#[test]
fn a_selection_that_is_too_large_is_refused_and_not_cut_short() {
    let select = |count| {
        let mut call = call(below_a_long_key(count));
        call.select(&call.props(), "[*][*]").map(|places| places.len())
    };
    assert_eq!(select(3), Ok(3));
    assert_eq!(select(200), Err(Refusal::TooLarge));
}
