//! Roundabout ways to a secret, to the loss of its mark, or to a forged URN.

use inlay::model::call::Refusal;

use super::*;

fn after(script: Json, before: Json) -> Json {
    props(&run(puppet(script, json!({})), before).unwrap())
}

#[test]
fn a_failure_does_not_tell_which_guess_was_right() {
    let words = ["swordfish", "hunter2", "letmein"];
    let shown_for = |path: fn(&str) -> String, props: Json| {
        let guesses = words.iter().flat_map(|word| [json!(["log", "next"]), json!(["set", path(word), {"json": 1}])]);
        shown(&load(&[puppet(guesses.collect(), json!({}))], true), &resource(props))
    };
    let by_value = words.map(|word| {
        shown_for(|guess| format!("env[value={guess}].name.x"), json!({"env": [{"name": "a", "value": secret(word)}]}))
    });
    let by_key =
        words.map(|word| shown_for(|guess| format!("env.{guess}.x"), json!({"env": secret(json!({word: 1}))})));
    for shown in by_value.iter().chain(&by_key) {
        assert!(shown.contains("cannot edit `env`: the edit does not fit the secret at `env`"), "{shown}");
        assert_eq!(*shown, by_value[0]);
    }
}

#[test]
fn deferrals_inside_a_secret_cannot_be_counted() {
    let script = json!([["repeat", 5, ["set", "env[value=hunter2].later.x", {"json": 1}]]]);
    let outcome = run(puppet(script, json!({})), json!({"env": [{"value": secret("hunter2"), "later": unknown()}]}));
    assert_eq!(outcome.unwrap().steps[0].remarks.len(), 1);
}

#[test]
fn an_item_that_is_removed_and_put_back_stays_secret() {
    let before = || json!({"args": [secret("a"), secret("b"), "c"]});
    let remove = json!(["remove", "args[0]"]);
    assert_eq!(after(json!([remove]), before())["args"], json!([secret("b"), "c"]));
    let script = json!([remove, remove, ["insert", "args[0]", {"json": "x"}], ["insert", "args[1]", {"json": "y"}]]);
    assert_eq!(after(script, before())["args"], json!([secret("x"), secret("y"), "c"]));
}

#[test]
fn a_removed_secret_follows_its_item_as_the_list_shifts() {
    let before = || json!({"env": [{"value": "a"}, {"value": secret("b")}, {"value": "c"}]});
    let env = |script| after(script, before())["env"].clone();
    let (remove, new) = (json!(["remove", "env[1].value"]), json!({"json": {"value": "new"}}));
    assert_eq!(
        env(json!([remove, ["remove", "env[0]"], ["set", "env[0]", new]])),
        json!([{"value": secret("new")}, {"value": "c"}])
    );
    assert_eq!(
        env(json!([remove, ["insert", "env[0]", new], ["set", "env[2]", new]])),
        json!([{"value": "new"}, {"value": "a"}, {"value": secret("new")}, {"value": "c"}])
    );
    assert_eq!(
        env(json!([remove, ["remove", "env[1]"], ["insert", "env[1]", new]])),
        json!([{"value": "a"}, {"value": secret("new")}, {"value": "c"}])
    );
}

#[test]
fn an_entry_that_is_removed_and_put_back_keeps_its_dependencies() {
    let mut before = resource(json!({"image": "a"}));
    before.props.at_mut(&["image".into()]).unwrap().mark(&depending_on("build"));
    let script = json!([["remove", "image"], ["set", "image", {"json": "b"}]]);
    let outcome = load(&[puppet(script, json!({}))], true).run(&before).unwrap();
    assert_eq!(*outcome.resource.props.get("image").unwrap().marks(), depending_on("build"));
}

#[test]
fn a_urn_cannot_be_made_up() {
    let urn = "urn:pulumi:test::test::pulumi:providers:kubernetes::other";
    let resources = "takes only resources, from a step's settings";
    let providers = "takes only a provider of the resource's package, from a step's settings";
    for (option, value, problem) in [
        ("dependsOn", json!([urn]), resources),
        ("dependsOn", json!([{"urn": urn}]), resources),
        ("provider", json!(format!("{urn}::id")), providers),
        ("provider", json!({"urn": urn, "id": "id"}), providers),
    ] {
        let result = run(puppet(json!([["option", option, {"json": value}]]), json!({})), json!({"a": 1}));
        assert_eq!(failure(result), Refusal::BadOption { option: option.into(), problem }.into());
    }
}
