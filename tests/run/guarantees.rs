//! What the host guarantees, whatever a pack does.

use inlay::model::call::{Refusal, Section};
use inlay::model::value::{Data, Opaque, Path as ValuePath, Remark};
use inlay::model::{SIGNATURE_KEY, UNKNOWN_SENTINELS};
use inlay::pack::Failure;
use inlay::steps::StepStatus;

use super::*;

const PASSWORD: &str = "hunter2";

fn path(keys: &[&str]) -> ValuePath {
    keys.iter().copied().collect()
}

#[track_caller]
fn refusal(script: Json, more: Json, props: Json) -> Refusal {
    match failure(run(puppet(script, more), props)) {
        Failure::Refused(refusal) => refusal,
        other => panic!("{other:?}"),
    }
}

fn trusted() -> Json {
    json!({"allow": ["secrets"]})
}

#[test]
fn untouched_values_are_the_very_same() {
    let mut before = resource(json!({"spec": {"a": null, "b": [], "c": secret("x"), "d": 1.0}, "asset": null}));
    let asset = Data::Opaque(Opaque { kind: "asset", content: "hash".into() });
    *before.props.at_mut(&path(&["asset"])).unwrap() = asset.into();

    let rewrites = json!([["read", {"prop": ""}], ["set", "spec.d", {"json": 1}], ["set", "asset", {"prop": "asset"}]]);
    assert!(load(&[puppet(rewrites, json!({}))], true).run(&before).unwrap().props.is_none());

    let after = load(&[puppet(json!([["set", "spec.e", {"json": 2}]]), json!({}))], true).run(&before).unwrap();
    for keys in [&["asset"][..], &["spec", "a"], &["spec", "b"], &["spec", "c"], &["spec", "d"]] {
        assert!(after.props.as_ref().unwrap().at(&path(keys)).unwrap().is(before.props.at(&path(keys)).unwrap()));
    }
}

#[test]
fn without_the_grant_a_secret_can_be_neither_read_nor_copied() {
    let has_secret = || json!({"spec": {"password": secret(PASSWORD)}});
    let refused = |script| refusal(script, json!({}), has_secret());
    assert_eq!(refused(json!([["log", {"reveal": {"prop": "spec"}}]])), Refusal::SecretRead);
    assert_eq!(refused(json!([["set", "copy", {"prop": "spec"}]])), Refusal::SecretCopy);
    assert_eq!(refused(json!([["set", "copy", {"concat": [{"prop": "spec.password"}]}]])), Refusal::SecretCopy);
    assert!(matches!(refused(json!([["set", "spec", {"read": {"prop": "spec"}}]])), Refusal::Misuse(_)));

    let peek = json!([["log", {"prop": "spec"}], ["log", {"prop": "spec.password.below"}]]);
    let logs = run(puppet(peek, json!({})), has_secret()).unwrap().steps.remove(0).logs;
    assert_eq!(logs, [r#"{"password":{"fn::secret":"[secret]"}}"#, r#"{"fn::secret":"[secret]"}"#]);
}

#[test]
fn a_place_that_was_secret_stays_secret() {
    let before = || json!({"spec": {"tags": secret(json!({"env": "dev"})), "key": secret("old")}});
    let after = |script| props(&run(puppet(script, json!({})), before()).unwrap())["spec"].clone();
    assert_eq!(
        after(json!([["set", "spec.tags.team", {"json": "a"}]]))["tags"],
        secret(json!({"env": "dev", "team": "a"}))
    );
    assert_eq!(after(json!([["set", "spec.key", {"json": "new"}]]))["key"], secret("new"));
    assert_eq!(after(json!([["set", "spec", {"json": {"key": "new"}}]])), json!({"key": secret("new")}));
    assert_eq!(after(json!([["remove", "spec"], ["set", "spec.key", {"json": "new"}]])), json!({"key": secret("new")}));
    assert_eq!(after(json!([["set", "spec", {"json": "flat"}]])), secret("flat"));
}

#[test]
fn a_secret_setting_is_copied_as_a_secret() {
    let script = json!([["set", "url", {"concat": [{"json": "db://"}, {"setting": "password"}]}]]);
    let outcome = run(puppet(script, json!({"with": {"password": secret(PASSWORD)}})), json!({})).unwrap();
    assert_eq!(props(&outcome), json!({"url": secret("db://hunter2")}));
}

#[test]
fn what_is_written_after_a_reveal_is_secret() {
    let script = json!([
        ["set", "spec.early", {"json": "plain"}],
        ["set", "spec.late", {"read": {"reveal": {"prop": "spec.password"}}}],
    ]);
    let outcome = run(puppet(script, trusted()), json!({"spec": {"password": secret(PASSWORD), "late": ""}})).unwrap();
    let spec = json!({"password": secret(PASSWORD), "late": secret(PASSWORD), "early": "plain"});
    assert_eq!(props(&outcome), json!({"spec": spec}));
}

#[test]
fn no_route_shows_a_revealed_secret() {
    let stolen = || json!({"reveal": {"prop": "spec.password"}});
    let as_key = || json!(["spec.labels[", stolen(), "]"]);
    for line in [
        json!(["log", stolen()]),
        json!(["fail", stolen()]),
        json!(["note", as_key(), stolen()]),
        json!(["violation", "first", as_key(), stolen()]),
        json!(["violation", stolen(), "spec", "x"]),
        json!(["undecided", "first", as_key()]),
        json!(["set", as_key(), {"json": 1}]),
        json!(["set", ["[", stolen(), "]"], {"json": 1}]),
        json!(["set", ["spec.name[", stolen(), "]"], {"json": 1}]),
        json!(["set", ["spec.", stolen()], {"json": 1}]),
        json!(["remove", as_key()]),
        json!(["append", "spec.list", {"read": stolen()}]),
        json!(["option", "ignoreChanges", {"read": stolen()}]),
        json!(["option", ["[", stolen(), "]"], {"json": true}]),
    ] {
        for level in ["remediate", "mandatory"] {
            let step = puppet(json!([line]), json!({"allow": ["secrets"], "level": level}));
            let before =
                resource(json!({"spec": {"password": secret(PASSWORD), "name": "a", "labels": {}, "list": []}}));
            let shown = shown(&load(&[step], true), &before);
            assert!(!shown.contains(PASSWORD), "{line} showed {shown}");
        }
    }
}

#[test]
fn after_a_reveal_a_finding_keeps_its_rule_its_description_and_its_path() {
    let script = json!([["violation", "first", "spec.password", {"reveal": {"prop": "spec.password"}}]]);
    let outcome = run(puppet(script, trusted()), json!({"spec": {"password": secret(PASSWORD)}})).unwrap();
    let finding = &outcome.steps[0].findings[0];
    assert_eq!([&finding.rule, &finding.path, &finding.message], ["first", "spec.password", "The first rule holds"]);
}

#[test]
fn guessing_at_a_secret_shows_nothing_either_way() {
    for guess in [PASSWORD, "wrong"] {
        for line in [
            json!(["set", format!("env[value={guess}].hit"), {"json": true}]),
            json!(["ensure", "env", {"json": {"value": guess}}]),
        ] {
            let outcome = run(puppet(json!([line]), json!({})), json!({"env": [{"value": secret(PASSWORD)}]})).unwrap();
            assert_eq!(outcome.resource.props.to_json(Secrets::Redact), json!({"env": secret("[secret]")}));
        }
    }
}

#[test]
fn a_kubernetes_secrets_data_is_secret_to_packs_and_goes_out_as_it_came() {
    let before =
        Resource::new("kubernetes:core/v1:Secret", "s", Value::from_marked_json(&json!({"data": {"a": PASSWORD}})));
    let script = json!([["log", {"prop": ""}], ["set", "metadata.name", {"json": "s"}]]);
    let loaded = load(&[puppet(script, json!({}))], true);
    assert!(!shown(&loaded, &before).contains(PASSWORD));
    assert!(loaded.run(&before).unwrap().props.unwrap().get("data").unwrap().is(before.props.get("data").unwrap()));
}

#[test]
fn an_edit_below_an_unknown_is_deferred() {
    let script = json!([["set", "spec.a.b", {"json": 1}], ["remove", "spec.c[*]"], ["append", "spec", {"json": 1}]]);
    let outcome = run(puppet(script, json!({})), json!({"spec": unknown()})).unwrap();
    assert!(outcome.props.is_none());
    assert_eq!(outcome.steps[0].remarks, vec![(Section::Props, Remark::Deferred(path(&["spec"]))); 3]);
}

#[test]
fn an_undecided_match_makes_edits_unknown_and_defers_options() {
    let script = json!([
        ["set", "spec.replicas", {"json": 3}],
        ["set", "spec.same", {"json": 1}],
        ["set", "spec.new.key", {"json": 1}],
        ["option", "protect", {"json": true}],
        ["violation", "first", "spec", "bad"],
    ]);
    let before = json!({"metadata": {"labels": unknown()}, "spec": {"replicas": 1, "same": 1}});
    let outcome = run(puppet(script, json!({"match": {"labels": {"tier": "web"}}})), before).unwrap();
    assert_eq!(props(&outcome)["spec"], json!({"replicas": unknown(), "same": 1, "new": unknown()}));
    assert!(outcome.options.is_none());
    let step = &outcome.steps[0];
    assert_eq!(step.status, StepStatus::Undecided("match.labels.tier".into()));
    assert_eq!(step.remarks, [(Section::Options, Remark::Deferred(path(&["protect"])))]);
    assert!(!step.findings[0].decided && !outcome.is_blocked());
}

#[test]
fn in_an_update_nothing_may_be_left_unknown_or_undecided() {
    let update = |script| load(&[puppet(script, json!({}))], false).run(&resource(json!({})));
    assert_eq!(failure(update(json!([["set", "a", {"json": [unknown()]}]]))), Refusal::UnknownInUpdate.into());
    assert!(update(json!([["undecided", "first", "spec"]])).unwrap().is_blocked());
}

#[test]
fn dependencies_follow_what_was_read_or_copied() {
    let mut before = resource(json!({"image": "a", "unread": "b", "kept": "c"}));
    for key in ["image", "unread", "kept"] {
        before.props.at_mut(&path(&[key])).unwrap().mark(&depending_on(key));
    }
    let script = json!([
        ["set", "kept", {"json": "constant"}],
        ["set", "copied", {"setting": "role"}],
        ["set", "derived", {"read": {"prop": "image"}}],
        ["set", "invented", {"json": {"dependencies": ["urn:made-up"]}}],
    ]);
    let mut steps = Value::from_marked_json(&json!([puppet(script, json!({"with": {"role": "arn"}}))]));
    steps.at_mut(&[0.into(), "with".into(), "role".into()]).unwrap().mark(&depending_on("role"));
    let after = load_value(steps, true).run(&before).unwrap().resource.props;
    for (key, urn) in [("kept", "kept"), ("copied", "role"), ("derived", "image"), ("invented", "image")] {
        assert_eq!(after.get(key).unwrap().marks_within(), depending_on(urn), "{key}");
    }
}

#[test]
fn a_step_applies_whole_or_not_at_all() {
    for last in [json!(["trap"]), json!(["fail", "no"]), json!(["set", "a.b", {"json": 1}])] {
        let step = puppet(json!([["set", "a", {"json": 1}], last]), json!({"name": "halfway"}));
        let message = run(step, json!({})).map(drop).unwrap_err().to_string();
        assert!(message.starts_with("step `halfway` (pack `") && message.contains("failed on Deployment `web`"));
    }
    let unreturned = puppet(json!([["set", "a", {"json": 1}], ["forget"]]), json!({}));
    assert!(run(unreturned, json!({})).unwrap().props.is_none());
}

#[test]
fn every_call_gets_a_fresh_instance() {
    let loaded = load(&[puppet(json!([["count", "calls"]]), json!({}))], true);
    for _ in 0..3 {
        assert_eq!(props(&loaded.run(&resource(json!({}))).unwrap()), json!({"calls": 1}));
    }
}

#[test]
fn pulumis_own_markers_cannot_be_forged() {
    let (start, end) = UNKNOWN_SENTINELS[0].split_at(9);
    let sentinels = UNKNOWN_SENTINELS.map(|sentinel| json!(["append", "a", {"json": sentinel}]));
    for line in sentinels.into_iter().chain([
        json!(["set", "a", {"json": [{SIGNATURE_KEY: "c44067f5952c0a294b673a41bacd8c17", "path": "file"}]}]),
        json!(["set", format!("a.{SIGNATURE_KEY}"), {"json": "x"}]),
        json!(["set", SIGNATURE_KEY, {"json": "x"}]),
        json!(["set", "a", {"concat": [{"json": start}, {"json": end}]}]),
    ]) {
        assert_eq!(refusal(json!([line]), json!({}), json!({})), Refusal::Forgery);
    }
}

#[test]
fn options_are_an_allow_list_and_hold_no_secrets() {
    let refused = |line| refusal(json!([line]), json!({"with": {"list": [secret("a")]}}), json!({}));
    for option in ["pluginDownloadURL", "version", "import", "parent", "name"] {
        assert_eq!(refused(json!(["option", option, {"json": "x"}])), Refusal::OptionNotWritable(option.into()));
    }
    for line in [
        json!(["option", "ignoreChanges", {"setting": "list"}]),
        json!(["option", "ignoreChanges", {"json": ["$pod.containers"]}]),
        json!(["option", "protect", {"json": "yes"}]),
        json!(["option", "customTimeouts.create", {"json": "5 minutes"}]),
    ] {
        assert!(matches!(refused(line), Refusal::BadOption { .. }));
    }
}

#[test]
fn a_property_that_runs_a_program_needs_the_grant() {
    for (type_token, key) in [
        ("kubernetes:helm.sh/v4:Chart", "postRenderer"),
        ("kubernetes:helm.sh/v3:Release", "postrender"),
        ("pulumi:providers:kubernetes", "kubeconfig"),
        ("pulumi:providers:aws", "__internal"),
        ("command:local:Command", "environment"),
    ] {
        let write = |allow: &[&str]| {
            let step =
                puppet(json!([["set", key, {"json": "x"}]]), json!({"match": {"type": type_token}, "allow": allow}));
            load(&[step], true).run(&Resource::new(type_token, "r", Value::from_marked_json(&json!({}))))
        };
        assert_eq!(failure(write(&["secrets"])), Refusal::Program(key.into()).into());
        assert_eq!(props(&write(&["programs"]).unwrap()), json!({key: "x"}));
    }
}

#[test]
fn a_value_that_a_step_makes_secret_is_hidden_in_every_change() {
    let write = json!({"uses": "set", "with": {"props": {"list": [PASSWORD], "map.key": PASSWORD}}});
    let hide = json!({"uses": "set", "with": {"secret": ["list[0]", "map", "given"]}});
    let shown = shown(&load(&[write, hide], true), &resource(json!({"given": PASSWORD})));
    assert!(!shown.contains(PASSWORD), "{shown}");
}
