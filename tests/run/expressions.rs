//! `when`, `vars` and `$cel`, and the guarantees that they must keep.

use inlay::model::call::Refusal;

use super::*;

const WRITES_A: &str = r#"[["set", "a", {"json": 1}]]"#;

fn writes_a(more: Json) -> Json {
    puppet(serde_json::from_str(WRITES_A).unwrap(), more)
}

#[test]
fn what_when_reads_counts_as_read_by_the_call() {
    let mut depending = resource(json!({"a": 0, "flag": true}));
    depending.props.at_mut(&["flag".into()]).unwrap().mark(&depending_on("urn:flag"));
    let outcome = load(&[writes_a(json!({"when": "object.flag"}))], true).run(&depending).unwrap();
    assert_eq!(*outcome.resource.props.get("a").unwrap().marks(), depending_on("urn:flag"));

    let before = json!({"a": 0, "flag": secret(true)});
    assert_eq!(failure(run(writes_a(json!({"when": "object.flag"})), before.clone())), Refusal::SecretRead.into());
    let of_vars = writes_a(json!({"when": "vars.flag", "vars": {"flag": secret(true)}}));
    assert_eq!(failure(run(of_vars, json!({}))), Refusal::SecretRead.into());
    let granted = run(writes_a(json!({"when": "object.flag", "allow": ["secrets"]})), before).unwrap();
    assert_eq!(props(&granted)["a"], secret(1));
}

#[test]
fn a_computed_setting_has_the_marks_of_what_it_read_and_no_other_does() {
    let with = json!({"props": {"url": {"$cel": "'db://' + vars.pw"}, "late": {"$cel": "object.late + 1"}, "plain": {"$cel": "1"}, "none": {"$cel": "object.?nope"}}});
    let step = json!({"uses": "set", "vars": {"pw": secret("x")}, "with": with});
    assert_eq!(
        props(&run(step, json!({"late": unknown()})).unwrap()),
        json!({"late": unknown(), "url": secret("db://x"), "plain": 1})
    );
}

#[test]
fn a_computed_setting_is_no_way_around_a_grant() {
    let step = |cel: &str| {
        puppet(
            json!([["set", "a", {"setting": "given"}]]),
            json!({"vars": {"pw": secret("x")}, "with": {"given": {"$cel": cel}}}),
        )
    };
    assert_eq!(props(&run(step("vars.pw + 'y'"), json!({})).unwrap()), json!({"a": secret("xy")}));
    for cel in ["object.pw", "object", "size(object.pw)"] {
        assert_eq!(failure(run(step(cel), json!({"pw": secret("x")}))), Refusal::SecretRead.into(), "{cel}");
    }
    let sentinel = format!("'{}'", inlay::model::UNKNOWN_SENTINELS[0]);
    assert_eq!(failure(run(step(&sentinel), json!({}))), Refusal::Forgery.into());
}

#[test]
fn an_omit_whose_when_is_unknown_keeps_the_object() {
    let outcome = |flag: Json| run(json!({"uses": "omit", "when": "object.flag"}), json!({"flag": flag})).unwrap();
    assert!(outcome(json!(true)).is_omitted() && !outcome(json!(false)).is_omitted());
    let undecided = outcome(unknown());
    assert!(!undecided.is_omitted() && undecided.steps[0].is_deferred());
}

#[test]
fn an_error_behind_an_unknown_condition_waits_for_the_update() {
    let step = json!({"uses": "set", "when": "object.flag", "with": {"props": {"a": {"$cel": "object.nope"}}}});
    assert_eq!(props(&run(step.clone(), json!({"flag": unknown()})).unwrap())["a"], unknown());
    assert!(run(step, json!({"flag": true})).is_err());
}

#[test]
fn an_expression_that_pulumi_has_filled_in_is_refused() {
    let refusal = |when: Value| {
        let mut steps = Value::from_marked_json(&json!([{"uses": "omit", "when": ""}]));
        *steps.at_mut(&[0.into(), "when".into()]).unwrap() = when;
        StepSource::of_value(&steps, Path::new("")).err().map(|error| error.cause().to_owned())
    };
    assert_eq!(refusal("true".into()), None);
    for filled in
        [Value::from("true").into_secret(), Value::from("true").marked(&depending_on("urn:a")), Value::unknown()]
    {
        assert_eq!(refusal(filled).unwrap(), "an expression cannot be secret, or come from an output");
    }
}

#[test]
fn a_files_when_holds_for_its_steps_and_its_parameters_keep_their_own_vars() {
    let shared = "transforms: [{uses: set, vars: {n: inner}, each: 'list[*]', with: {props: {$self: '${to}'}}}]";
    let folder = support::folder(&[("shared.yaml", shared)]);
    let file = folder.project().join("shared.yaml");
    let step = json!({"uses": file, "when": "object.flag", "vars": {"n": "outer"}, "with": {"to": {"$cel": "vars.n"}}});
    let list = |flag| props(&run(step.clone(), json!({"flag": flag, "list": [1, 2]})).unwrap())["list"].clone();
    assert_eq!([list(true), list(false)], [json!(["outer", "outer"]), json!([1, 2])]);
}

#[test]
fn an_expression_ends_within_its_steps_time() {
    let endless = format!("{}true{}", "object.list.all(a, ".repeat(8), ")".repeat(8));
    let step = json!({"uses": "require", "limits": {"time": "50ms"}, "with": {"that": endless}});
    let failure = run(step, json!({"list": vec![0; 100]})).map(|outcome| props(&outcome)).unwrap_err();
    assert!(failure.to_string().contains("more than its limit of 50ms"), "{failure}");
}

#[test]
fn the_new_keys_enter_the_fingerprint_only_when_they_are_set() {
    let fingerprint = |more: Json| {
        let source = StepSource::of_value(&Value::from_marked_json(&json!([writes_a(more)])), Path::new("")).unwrap();
        use_pack_cache();
        Steps::load(&source, &Capabilities::ALL, Deployment::default()).unwrap().list[0]
            .fingerprint()
            .to_json(Secrets::Mark)
            .to_string()
    };
    let all = [
        json!({}),
        json!({"each": "a"}),
        json!({"when": "true"}),
        json!({"when": "vars.a", "vars": {"a": true}}),
        json!({"when": "vars.a", "vars": {"a": false}}),
        json!({"with": {"given": {"$cel": "1"}}}),
        json!({"with": {"given": {"$cel": "2"}}}),
    ]
    .map(fingerprint);
    assert_eq!(all.iter().collect::<std::collections::HashSet<_>>().len(), all.len());
    assert!(all.iter().all(|fingerprint| !fingerprint.contains("fn::unknown")));
}

#[test]
fn an_unknown_item_that_may_be_left_out_leaves_its_list_unknown() {
    let list = |item: &str, before: Json| {
        let step = json!({"uses": "set", "with": {"props": {"list": [{"$cel": item}, 2]}}});
        props(&run(step, before).unwrap())["list"].clone()
    };
    assert_eq!(list("object.?a", json!({})), json!([2]));
    assert_eq!(list("object.?a", json!({"a": unknown()})), unknown());
    assert_eq!(list("object.a", json!({"a": unknown()})), json!([unknown(), 2]));
}
