use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::testing::{resource, steps};
use super::*;
use crate::model::Resource;
use crate::model::options::OptionSet;
use crate::pack::Cancellation;

fn web() -> Resource {
    let props =
        json!({"metadata": {"name": "web", "labels": {"tier": "db", "key": {"fn::secret": "hunter2"}}}, "a": 1});
    resource("kubernetes:apps/v1:Deployment", "web", props)
}

/// Applies a step with these keys, in an update.
fn try_step(mut keys: Json, resource: &Resource) -> Result<(StepOutcome, Option<Resource>), Box<StepFailure>> {
    keys["uses"] = "own.wasm".into();
    let capabilities = Capabilities { omit: Err("drop it yourself"), ..Capabilities::ALL };
    let Steps { list, deployment, .. } = steps(json!([keys]), &capabilities, false).unwrap();
    let (deployment, cancellation) = (&Arc::new(deployment), &Cancellation::default());
    apply(
        &list[0],
        resource,
        Conditions {
            deployment,
            capabilities: &capabilities,
            namespaces: &Default::default(),
            relations: None,
            cancellation,
        },
    )
}

fn outcome(keys: Json) -> StepOutcome {
    try_step(keys, &web()).unwrap().0
}

#[test]
fn a_mismatch_holds_the_value_that_failed() {
    for (labels, key, found) in [
        (json!({"tier": "web"}), "labels.tier", Some(r#""db""#)),
        (json!({"key": "guess"}), "labels.key", Some("[secret]")),
        (json!({"team": "*"}), "labels.team", None),
    ] {
        let StepStatus::Unmatched(mismatch) = outcome(json!({"match": {"labels": labels}})).status else { panic!() };
        assert_eq!((&*mismatch.key.to_string(), mismatch.found.map(|it| it.brief()).as_deref()), (key, found));
    }
}

#[test]
fn a_secret_name_is_matched_by_its_text() {
    let named = Resource { name: "[secret]".into(), secret_name: Some("db:demo/hunter2".into()), ..web() };
    assert!(try_step(json!({"match": {"name": "db:demo/*"}}), &named).unwrap().0.ran());
}

#[test]
fn only_remediate_applies_edits_and_only_advisory_never_blocks() {
    for (level, applies, blocks) in
        [("remediate", true, vec![true]), ("mandatory", false, vec![true; 2]), ("advisory", false, vec![false; 2])]
    {
        let (done, edited) =
            try_step(json!({"level": level, "with": {"set": {"b": 2}, "forbid": "a"}}), &web()).unwrap();
        assert_eq!(
            (edited.is_some(), done.findings.iter().map(|it| it.blocks).collect()),
            (applies, blocks),
            "{level}"
        );
    }
}

#[test]
fn a_missing_grant_fails_a_step_unless_that_is_advisory() {
    let revealing = |level| try_step(json!({"level": level, "with": {"reveal": true}}), &web());
    assert!(revealing("mandatory").is_err() && revealing("remediate").is_err());
    let (done, _) = revealing("advisory").unwrap();
    assert_eq!((done.matched(), done.obstacles), (true, vec![Obstacle::Grant(Grant::Secrets)]));
    assert!(try_step(json!({"level": "advisory", "with": {"fail": "broken"}}), &web()).is_err());
}

#[test]
fn a_hidden_option_is_an_obstacle_and_leaves_the_other_findings_standing() {
    let mut web = web();
    web.hidden.options = OptionSet::matching(|option| option.name == "retainOnDelete");
    let with = json!({"options": {"retainOnDelete": true, "protect": true}, "forbid": "a"});
    let (done, _) = try_step(json!({"level": "mandatory", "with": with}), &web).unwrap();
    assert_eq!(done.obstacles, [Obstacle::Options(web.hidden.options)]);
    assert_eq!(done.findings.iter().map(|it| &*it.path).collect::<Vec<_>>(), ["a", "$options.protect"]);
}

#[test]
fn an_effect_that_cannot_be_carried_out_names_the_alternative() {
    let failure = try_step(json!({"with": {"omit": true}}), &web()).err().unwrap();
    assert!(failure.to_string().ends_with("= hint: drop it yourself"), "{failure}");
}

#[test]
fn an_exception_waives_only_its_rules() {
    let except = json!([{"name": "web", "rules": ["rule"], "reason": "old"}]);
    let done = outcome(json!({"level": "mandatory", "except": except, "with": {"set": {"b": 2}, "forbid": "a"}}));
    assert_eq!((&*done.findings[0].rule, done.findings.len()), ("would-change", 1));
    assert_eq!(done.exemptions[0].rule.as_deref(), Some("rule"));
}

#[test]
fn what_matching_nothing_does_is_no_part_of_the_fingerprint() {
    let written = json!([{"uses": "a"}, {"uses": "a", "unmatched": "fail"}, {"uses": "a", "level": "advisory"}]);
    let list = steps(written, &Capabilities::ALL, false).unwrap().list;
    assert!(list[0].fingerprint() == list[1].fingerprint() && list[0].fingerprint() != list[2].fingerprint());
    assert_eq!([&list[0].name, &list[2].name], ["a", "a (3)"]);
}

#[test]
fn a_mistaken_key_is_refused_with_the_nearest() {
    let error = steps(json!([{"uses": "a", "unmatched": "ignored"}]), &Capabilities::ALL, false).err().unwrap();
    assert!(error.to_string().contains("did you mean `ignore`?"), "{error}");
}
