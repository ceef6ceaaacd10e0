//! The places of `each`, how their edits come together, and paths into embedded files.

use super::*;

fn pod(spec: Json) -> Json {
    json!({"spec": {"template": {"spec": spec}}})
}

fn set(each: &str, when: &str, with: Json) -> Json {
    json!({"uses": "set", "each": each, "when": when, "with": with})
}

#[track_caller]
fn edited(step: Json, before: Json) -> Json {
    props(&run(step, before).unwrap_or_else(|failure| panic!("{failure}")))
}

#[test]
fn a_removal_shifts_no_other_place() {
    let step = set("list[*]", "self != 'keep'", json!({"remove": ["$self"]}));
    assert_eq!(
        edited(step.clone(), json!({"list": ["a", "a", "keep", "a", "b", "keep"]})),
        json!({"list": ["keep", "keep"]})
    );

    // An alias makes two items the very same value.
    let aliased = Value::from(vec![Value::from("a"); 3]);
    let aliased =
        Resource::new(DEPLOYMENT, "web", inlay::model::value::Map::from_iter([("list".into(), aliased)]).into());
    assert_eq!(props(&load(&[step], true).run(&aliased).unwrap()), json!({"list": []}));
}

#[test]
fn self_stays_the_same_item_while_the_call_edits_its_list() {
    let with = json!({"remove": ["list[name=old]"], "prepend": {"list": [{"name": "new"}, {"name": "newer"}]}, "append": {"$self.args": ["-v"]}});
    let (before, web) = (json!([{"name": "old"}, {"name": "web"}]), json!({"name": "web", "args": ["-v"]}));
    let after = json!({"list": [{"name": "new"}, {"name": "newer"}, web]});
    assert_eq!(edited(set("list[name=web]", "true", with), json!({"list": before})), after);

    let with = json!({"remove": ["$self"], "props": {"$self.a": 1}});
    assert_eq!(
        edited(set("list[0]", "true", with.clone()), json!({"list": before})),
        json!({"list": [{"name": "web"}]})
    );
    assert_eq!(
        edited(set("file.$yaml[0]", "true", with), json!({"file": "- {}\n- b: 2\n"})),
        json!({"file": "- b: 2\n"})
    );
}

#[test]
fn each_call_sees_the_unedited_resource() {
    let step = set("list[*]", "true", json!({"props": {"$self": {"$cel": "self + object.list[0]"}}}));
    assert_eq!(edited(step, json!({"list": [1, 2, 3]})), json!({"list": [2, 3, 4]}));
}

#[test]
fn what_every_place_asks_for_is_done_once_and_in_order() {
    let with = json!({
        "props": {"$self.tty": true, "metadata.labels.seen": "yes"},
        "ensure": {"$pod.volumes": [{"name": "shared"}, {"name": {"$cel": "self.name"}}], "$pod.initContainers": [{"name": "wait"}]},
    });
    let before = pod(
        json!({"containers": [{"name": "b"}], "initContainers": [{"name": "a"}], "ephemeralContainers": [{"name": "c"}]}),
    );
    let mut after = pod(json!({
        "containers": [{"name": "b", "tty": true}],
        "initContainers": [{"name": "a", "tty": true}, {"name": "wait"}],
        "ephemeralContainers": [{"name": "c", "tty": true}],
        "volumes": [{"name": "shared"}, {"name": "a"}, {"name": "b"}, {"name": "c"}],
    }));
    after["metadata"] = json!({"labels": {"seen": "yes"}});
    assert_eq!(edited(set("$containers", "true", with), before), after);
}

#[test]
fn the_edits_of_all_places_apply_together_or_not_at_all() {
    let step = set("list[*]", "true", json!({"props": {"$self.a": 1}}));
    let failure = run(step, json!({"list": [{}, "text"]})).map(|outcome| props(&outcome)).unwrap_err();
    assert!(failure.to_string().contains("`list[1]` is text, not a map"), "{failure}");
}

#[test]
fn an_unknown_hides_one_undecided_place_and_spares_the_others() {
    let step = set("$containers", "self.name == 'web'", json!({"props": {"$self.tty": true}}));
    let before = pod(
        json!({"initContainers": unknown(), "containers": [{"name": unknown()}, {"name": "web"}, {"name": "side"}]}),
    );
    let containers = json!([{"name": unknown(), "tty": unknown()}, {"name": "web", "tty": true}, {"name": "side"}]);
    assert_eq!(edited(step, before), pod(json!({"initContainers": unknown(), "containers": containers})));

    let rule = json!({"uses": "require", "each": "$containers.image", "with": {"that": "self != 'bad'"}});
    for hidden in
        [json!({"spec": unknown()}), pod(json!({"containers": unknown()})), pod(json!({"containers": [unknown()]}))]
    {
        let findings = run(rule.clone(), hidden).unwrap().steps.remove(0).findings;
        assert_eq!(findings.iter().map(|finding| finding.decided).collect::<Vec<_>>(), [false]);
    }
}

#[test]
fn a_secret_that_the_step_may_not_read_hides_a_place_too() {
    let step = puppet(json!([["set", "$self", {"json": 1}]]), json!({"each": "list[*]"}));
    let hidden = resource(json!({"list": secret(json!([0]))}));
    let previewed = load(std::slice::from_ref(&step), true).run(&hidden).unwrap().steps.remove(0);
    assert!(previewed.is_deferred() && previewed.obstacles.len() == 1);
    assert_eq!(failure(load(&[step], false).run(&hidden)), inlay::model::call::Refusal::SecretRead.into());
}

#[test]
fn any_pack_can_read_and_write_at_self() {
    let script = json!([["set", "$self.copy", {"prop": "$self.name"}]]);
    let step = puppet(script, json!({"each": "$containers[name=web]"}));
    let after = pod(json!({"containers": [{"name": "side"}, {"name": "web", "copy": "web"}]}));
    assert_eq!(edited(step, pod(json!({"containers": [{"name": "side"}, {"name": "web"}]}))), after);
}

const FILE: &str = "# head\r\non:  push   # when\r\nservers:\r\n- {host: a, port: 1}\r\n- host: b\r\n  port: 2\r\n- {host: a, port: 1}";

#[test]
fn an_edit_in_an_embedded_file_leaves_the_rest_byte_for_byte() {
    let with = |path: &str, value: Json| json!({"uses": "set", "with": {"props": {path: value}}});
    assert_eq!(
        edited(with("file.$yaml.on", json!("pull")), json!({"file": FILE})),
        json!({"file": FILE.replace("push", "pull")})
    );
    let nested = "inner: |\n  {\"a\":  [1,2]}\nother: 1\n";
    assert_eq!(
        edited(with("file.$yaml.inner.$json.a[1]", json!(3)), json!({"file": nested})),
        json!({"file": nested.replace('2', "3")})
    );
    assert_eq!(edited(with("file.$yaml.a", json!(1)), json!({"file": "# empty"})), json!({"file": "# empty\na: 1\n"}));
    assert_eq!(edited(with("file.$yaml.a", json!(1)), json!({})), json!({}));
}

#[test]
fn each_goes_through_an_embedded_file() {
    let raise = set("file.$yaml.servers[*]", "true", json!({"props": {"$self.port": {"$cel": "self.port + 6"}}}));
    assert_eq!(edited(raise, json!({"file": FILE})), json!({"file": FILE.replace('1', "7").replace('2', "8")}));
    let remove = set("file.$yaml.servers[*]", "self.host == 'a'", json!({"remove": ["$self"]}));
    let left = "# head\r\non:  push   # when\r\nservers:\r\n- host: b\r\n  port: 2";
    assert_eq!(edited(remove, json!({"file": FILE})), json!({"file": left}));
}

#[test]
fn an_embedded_file_takes_the_marks_of_what_is_written_into_it() {
    let write = |value: Json, file: Json| {
        edited(json!({"uses": "set", "with": {"props": {"file.$yaml.a": value}}}), json!({"file": file}))
    };
    assert_eq!(write(secret("x"), json!("a: b")), json!({"file": secret("a: x")}));
    assert_eq!(write(json!("x"), secret("a: b")), json!({"file": secret("a: x")}));
    assert_eq!(write(unknown(), json!("a: b")), json!({"file": unknown()}));
    assert_eq!(write(json!("x"), unknown()), json!({"file": unknown()}));

    let reads = puppet(json!([["set", "copy", {"prop": "file.$yaml.a"}]]), json!({}));
    assert_eq!(edited(reads.clone(), json!({"file": "a: b"}))["copy"], "b");
    assert_eq!(failure(run(reads, json!({"file": secret("a: b")}))), inlay::model::call::Refusal::SecretCopy.into());
}

#[test]
fn two_places_cannot_merge_different_items_under_one_key() {
    let volume = |name: Json| json!({"name": name, "secret": {"secretName": {"$cel": "self.name"}}});
    let step = |name| set("$containers", "true", json!({"merge": {"$pod.volumes": [volume(name)]}}));
    let before = pod(json!({"containers": [{"name": "a"}, {"name": "b"}]}));
    let failure = run(step(json!("keys")), before.clone()).map(|outcome| props(&outcome)).unwrap_err();
    assert!(failure.to_string().contains("write different values to `spec.template.spec"), "{failure}");
    let volumes = &edited(step(json!({"$cel": "self.name"})), before)["spec"]["template"]["spec"]["volumes"];
    assert_eq!(volumes.as_array().unwrap().len(), 2);
}
