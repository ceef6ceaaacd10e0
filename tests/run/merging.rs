//! `set`'s `merge`, `fill`, `prepend` and `append`, for random pods and random settings.

use inlay::author::cases::is_true_preview;
use inlay::model::call::Refusal;
use inlay::model::value::{Path as ValuePath, Truth};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::properties::{check, paths};
use super::*;

/// A map that has the first of these entries, and any of the others.
fn map(entries: Vec<(&'static str, BoxedStrategy<Json>)>) -> BoxedStrategy<Json> {
    let mut fields = Vec::new();
    for (position, (key, value)) in entries.into_iter().enumerate() {
        let value = prop_oneof![12 => value, 1 => Just(Json::Null)];
        let likelihood = if position == 0 { 0.9 } else { 0.5 };
        fields.push(option::weighted(likelihood, value.prop_map(move |value| (key, value))));
    }
    fields.prop_map(|fields| fields.into_iter().flatten().collect::<Json>()).boxed()
}

fn list(item: BoxedStrategy<Json>) -> BoxedStrategy<Json> {
    vec(item, 0..3).prop_map(Json::from).boxed()
}

fn one_of(values: Json) -> BoxedStrategy<Json> {
    select(values.as_array().unwrap().clone()).boxed()
}

fn word() -> BoxedStrategy<Json> {
    one_of(json!(["a", "b", "c"]))
}

fn variable() -> BoxedStrategy<Json> {
    let source = map(vec![("fieldRef", word()), ("secretKeyRef", word())]);
    map(vec![("name", word()), ("value", word()), ("valueFrom", source)])
}

fn toleration() -> BoxedStrategy<Json> {
    map(vec![("key", word()), ("value", word())])
}

fn pod() -> BoxedStrategy<Json> {
    let protocol = one_of(json!(["TCP", "UDP"]));
    let port = map(vec![("containerPort", one_of(json!([53, 80]))), ("protocol", protocol), ("name", word())]);
    let container =
        map(vec![("name", word()), ("env", list(variable())), ("ports", list(port)), ("args", list(word()))]);
    let spec = map(vec![("containers", list(container)), ("tolerations", list(toleration()))]);
    let metadata = map(vec![("finalizers", list(word())), ("labels", map(vec![("a", word()), ("b", word())]))]);
    (metadata, spec).prop_map(|(metadata, spec)| json!({"template": {"metadata": metadata, "spec": spec}})).boxed()
}

/// One setting, with one path.
fn settings() -> impl Strategy<Value = Json> {
    let row = |path: &'static str, item| ("prepend|append", Just(path), list(item));
    prop_oneof![
        6 => ("merge|fill", Just("spec"), pod()),
        2 => ("merge|fill", Just("spec.template.spec.containers[name=a].env"), list(variable())),
        2 => row("spec.template.spec.containers[*].args", word()),
        1 => row("spec.template.spec.tolerations", toleration()),
    ]
    .prop_map(|(setting, path, value)| json!({setting: {path: value}}))
}

fn step(settings: &Json) -> Value {
    Value::from_marked_json(&json!([{"uses": "set", "with": settings}]))
}

fn edited(steps: &Loaded, resource: &Resource) -> Value {
    steps.run(resource).unwrap().resource.props
}

/// `value` with one of the places from `depth` down changed.
fn with_one_changed(value: &Value, depth: usize, which: Index, change: impl Fn(&Value) -> Value) -> Value {
    let places: Vec<_> = paths(value).into_iter().filter(|path| path.len() >= depth).collect();
    let mut changed = value.clone();
    let place = changed.at_mut(which.get::<ValuePath>(&places)).unwrap();
    *place = change(place);
    changed
}

/// The depth of a setting's value in a list of steps.
const SETTING: usize = 4;

#[test]
fn hiding_any_one_field_never_gives_a_wrong_preview() {
    check((pod(), settings(), any::<Index>()), 300, |(spec, settings, which)| {
        let (before, steps) = (resource(json!({"spec": spec})), load_value(step(&settings), true));
        let real = edited(&steps, &before);
        for hidden in &paths(&before.props)[1..] {
            let mut partial = before.clone();
            *partial.props.at_mut(hidden).unwrap() = Value::unknown();
            let preview = edited(&steps, &partial);
            prop_assert!(is_true_preview(&preview, &real), "with {} unknown, {:?} is not {:?}", hidden, preview, real);
        }
        let partial = with_one_changed(&step(&settings), SETTING, which, |_| Value::unknown());
        let preview = edited(&load_value(partial.clone(), true), &before);
        prop_assert!(is_true_preview(&preview, &real), "with {:?}, {:?} is not {:?}", partial, preview, real);
        Ok(true)
    });
}

#[test]
fn a_second_run_changes_nothing() {
    check((pod(), settings()), 150, |(spec, settings)| {
        let (before, steps) = (resource(json!({"spec": spec})), load_value(step(&settings), false));
        let once = steps.run(&before).unwrap().resource;
        prop_assert_eq!(&edited(&steps, &once), &once.props);
        Ok(once.props != before.props)
    });
}

/// Whichever word a secret holds, the same can be seen. And the outcome is the one that the word gives in the open.
#[test]
fn what_can_be_seen_does_not_hang_on_a_secret() {
    check((pod(), settings(), any::<Index>(), any::<bool>()), 150, |(spec, settings, which, is_in_settings)| {
        let inputs = Value::from(vec![step(&settings), Value::from_marked_json(&json!({"spec": spec}))]);
        let mut places = paths(&inputs);
        places.retain(|path| path.len() > SETTING && (path[0] == 0.into()) == is_in_settings);
        places.retain(|path| matches!(inputs.at(path).unwrap().as_text(), Some("a" | "b" | "c")));
        if places.is_empty() {
            return Ok(false);
        }
        let run = |word: Value| {
            let mut inputs = inputs.clone();
            *inputs.at_mut(which.get::<ValuePath>(&places)).unwrap() = word;
            let [steps, props] = inputs.as_list().unwrap() else { unreachable!() };
            load_value(steps.clone(), false).run(&Resource::new(DEPLOYMENT, "web", props.clone())).unwrap()
        };
        let mut seen = Vec::new();
        for word in ["a", "b", "c"] {
            let (open, closed) = (run(word.into()), run(Value::from(word).into_secret()));
            prop_assert_eq!(open.resource.props.equals(&closed.resource.props), Truth::Yes);
            seen.push(format!("{:?} {:?}", closed.resource.props, closed.steps[0].notes));
        }
        prop_assert!(seen.iter().all(|shown| *shown == seen[0]), "{:#?}", seen);
        Ok(true)
    });
}

#[test]
fn what_is_merged_depends_on_the_keys_that_were_compared() {
    let mut before = resource(json!({"env": [{"name": "a"}, {"name": "b"}]}));
    before.props.at_mut(&["env".into(), 0.into(), "name".into()]).unwrap().mark(&depending_on("names"));
    let after = edited(&load_value(step(&json!({"merge": {"env": [{"name": "b", "value": 1}]}})), false), &before);
    assert_eq!(after.marks_along(&["env".into(), 1.into(), "value".into()]), depending_on("names"));
}

#[test]
fn a_failed_merge_does_not_tell_which_guess_was_right() {
    let words = ["swordfish", "hunter2", "letmein"];
    let shown = words.map(|word| {
        let guess = |name| [json!(["log", "next"]), json!(["merge", "env", {"json": [{"name": name, "value": {}}]}])];
        let steps = load(&[puppet(words.into_iter().flat_map(guess).collect(), json!({}))], true);
        shown(&steps, &resource(json!({"env": [{"name": secret(word), "value": 1}]})))
    });
    assert!(shown[0].contains("the edit does not fit the secret at `env`"), "{}", shown[0]);
    assert!(shown.iter().all(|other| *other == shown[0]), "{shown:#?}");
}

#[test]
fn an_item_that_is_merged_into_many_counts_each_time() {
    let merge_into = |count| {
        let settings = json!({"merge": {"env": [{"name": "a", "value": "x".repeat(1 << 20)}]}});
        load_value(step(&settings), false).run(&resource(json!({"env": vec![json!({"name": "a"}); count]})))
    };
    assert_eq!(merge_into(8).unwrap().steps[0].changes.len(), 8);
    assert_eq!(failure(merge_into(80)), Refusal::TooLarge.into());
}
