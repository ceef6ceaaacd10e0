//! Matching, exceptions, levels and order.

use inlay::model::{Ancestor, Class};
use inlay::steps::StepStatus;

use super::*;

fn status(selects: Json, resource: &Resource) -> StepStatus {
    // The puppet traps, which shows that a resource which does not match never enters it.
    let step = puppet(json!([["trap"]]), json!({"match": selects}));
    load(&[step], true).run(resource).map_or(StepStatus::Ran, |mut outcome| outcome.steps.remove(0).status)
}

/// The rule and the reason of each.
fn exemptions(outcome: &Outcome) -> Vec<(Option<&str>, &str)> {
    outcome.steps[0].exemptions.iter().map(|it| (it.rule.as_deref(), it.exception.reason.as_str())).collect()
}

#[test]
fn every_match_key_selects_and_is_named_when_it_fails() {
    let metadata = json!({"name": "api", "namespace": "prod", "labels": {"a.b/c": "1"}, "annotations": {"on": "true"}});
    let mut web = resource(json!({"metadata": metadata}));
    web.ancestors = ["chart", "app"].map(|name| Ancestor { type_token: "x:y:Z".into(), name: name.into() }).into();
    for (key, hit, miss, failing) in [
        ("type", json!("kubernetes:apps/*"), json!("aws:*"), "type"),
        ("kind", json!(["Job", "Deploy*"]), json!("deployment"), "kind"),
        ("name", json!("web"), json!("chart"), "name"),
        ("name", json!("ap?"), json!("ap"), "name"),
        ("namespace", json!("prod"), json!("dev"), "namespace"),
        ("under", json!("app"), json!("web"), "under"),
        ("labels", json!({"a.b/c": 1}), json!({"a.b/c": 2}), r#"labels["a.b/c"]"#),
        ("annotations", json!({"on": true}), json!({"off": "*"}), "annotations.off"),
    ] {
        assert_eq!(status(json!({key: hit}), &web), StepStatus::Ran, "{key}");
        let StepStatus::Unmatched(mismatch) = status(json!({key: miss}), &web) else { panic!("{key} matched") };
        assert_eq!(mismatch.key.to_string(), failing);
    }
}

#[test]
fn components_and_providers_are_reached_only_by_name() {
    let of_type = |type_token| Resource::new(type_token, "r", Value::from_marked_json(&json!({})));
    let (chart, provider) = (of_type("kubernetes:helm.sh/v4:Chart"), of_type("pulumi:providers:kubernetes"));
    let own = Resource { class: Class::Component, ..of_type("acme:index:App") };
    for resource in [&chart, &provider, &own] {
        assert_eq!(status(json!({}), resource), StepStatus::NotNamed);
        assert_eq!(status(json!({"type": "*"}), resource), StepStatus::NotNamed);
        assert_eq!(status(json!({"type": resource.type_token}), resource), StepStatus::Ran);
    }
    assert_eq!(status(json!({"type": "pulumi:providers:*"}), &provider), StepStatus::Ran);

    let force = load(&[json!({"uses": "patch-force", "match": {"type": chart.type_token}})], true);
    assert_eq!(force.run(&chart).unwrap().steps[0].status, StepStatus::OtherType);
}

#[test]
fn a_step_sees_the_edits_of_those_before_it() {
    let copy = puppet(json!([["set", "y", {"prop": "x"}]]), json!({}));
    let outcome = load(&[json!({"uses": "set", "with": {"props": {"x": 1}}}), copy], true).run(&resource(json!({})));
    assert_eq!(props(&outcome.unwrap()), json!({"x": 1, "y": 1}));
}

#[test]
fn the_level_decides_whether_edits_apply_and_findings_block() {
    for (level, edited, rules, blocked) in [
        ("remediate", true, &["first"][..], true),
        ("mandatory", false, &["first", "would-change"], true),
        ("advisory", false, &["first", "would-change"], false),
        ("disabled", false, &[], false),
    ] {
        let script = json!([["set", "a", {"json": 1}], ["violation", "first", "a", "bad"]]);
        let outcome = run(puppet(script, json!({"level": level})), json!({})).unwrap();
        let found: Vec<_> = outcome.steps[0].findings.iter().map(|finding| finding.rule.as_str()).collect();
        assert_eq!((outcome.props.is_some(), &found[..], outcome.is_blocked()), (edited, rules, blocked), "{level}");
    }
    let no_edit = puppet(json!([["set", "a", {"json": 1}]]), json!({"level": "mandatory"}));
    assert!(!run(no_edit, json!({"a": 1})).unwrap().is_blocked());
}

#[test]
fn an_exception_skips_the_step_or_waives_its_rules() {
    let script = json!([["set", "a", {"json": 1}], ["violation", "first", "", "x"], ["violation", "second", "", "y"]]);
    let except = |exception| run(puppet(script.clone(), json!({"except": [exception]})), json!({})).unwrap();

    let skipped = except(json!({"name": "web", "reason": "legacy"}));
    assert!(skipped.props.is_none() && !skipped.is_blocked());
    assert_eq!(exemptions(&skipped), [(None, "legacy")]);

    let waived = except(json!({"name": "web", "reason": "legacy", "rules": ["first"]}));
    assert_eq!(props(&waived), json!({"a": 1}));
    assert_eq!(waived.steps[0].findings.iter().map(|it| it.rule.as_str()).collect::<Vec<_>>(), ["second"]);
    assert_eq!(exemptions(&waived), [(Some("first"), "legacy")]);

    assert_eq!(except(json!({"name": "other", "reason": "legacy"})).steps[0].findings.len(), 2);
}

#[test]
fn the_teaching_pack_returns_only_spec() {
    let before = resource(json!({"metadata": {"labels": {"tier": "web"}}, "spec": {"replicas": 1}}));
    let step = json!({"uses": format!("{}#minimum-replicas", support::pack("teaching").display()), "with": {"tier": "web", "minimum": 3}});
    let after = load(&[step], false).run(&before).unwrap().props.unwrap();
    assert_eq!(after.get("spec").unwrap().to_json(Secrets::Mark), json!({"replicas": 3}));
    assert!(after.get("metadata").unwrap().is(before.props.get("metadata").unwrap()));
}
