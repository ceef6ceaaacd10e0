//! The first three guarantees, for random resources and random scripts.

use std::cell::Cell;

use inlay::author::cases::is_true_preview;
use inlay::model::value::{Data, Path as ValuePath, Segment};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};

use super::*;

pub const PLANTED: &str = "planted";

const CASES: u32 = 300;

/// Checks `property`, which says whether a case ran to its end. A script that the host refuses proves nothing,
/// so at least `least` cases must.
#[track_caller]
pub fn check<S: Strategy>(strategy: S, least: u32, property: impl Fn(S::Value) -> Result<bool, TestCaseError>) {
    let config = Config { cases: CASES, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let completed = Cell::new(0);
    let counting = |case| -> TestCaseResult {
        completed.set(completed.get() + u32::from(property(case)?));
        Ok(())
    };
    TestRunner::new(config).run(&strategy, counting).unwrap_or_else(|error| panic!("{error}"));
    assert!(completed.get() >= least, "only {} of {CASES} cases ran to their end", completed.get());
}

fn key() -> impl Strategy<Value = String> {
    "[abc]"
}

fn tree(leaf: BoxedStrategy<Json>) -> impl Strategy<Value = Json> {
    leaf.prop_recursive(3, 16, 3, |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Json::from),
            3 => prop::collection::btree_map(key(), inner, 0..4).prop_map(|entries| json!(entries)),
        ]
    })
}

pub fn plain_leaf() -> BoxedStrategy<Json> {
    prop_oneof![Just(Json::Null), (0..2).prop_map(Json::from), "[xy]".prop_map(Json::from)].boxed()
}

pub fn marked_leaf() -> BoxedStrategy<Json> {
    let secrets = [secret(PLANTED), secret(json!({"a": PLANTED, PLANTED: 1})), secret(json!([{"a": PLANTED}]))];
    prop_oneof![2 => plain_leaf(), 2 => prop::sample::select(secrets.to_vec()), 1 => Just(unknown())].boxed()
}

pub fn top(leaf: fn() -> BoxedStrategy<Json>) -> impl Strategy<Value = Json> {
    [tree(leaf()), tree(leaf()), tree(leaf())].prop_map(|[a, b, c]| json!({"a": a, "b": b, "c": c}))
}

fn pattern() -> impl Strategy<Value = String> {
    r"[abc](\.[abc]|\.[abc]|\[0\]|\[\*\]|\[a=x\]){0,2}"
}

/// A line of a script, whose second item is a path.
fn edit(value: BoxedStrategy<Json>) -> impl Strategy<Value = Json> {
    prop_oneof![
        4 => ("set|default|append|ensure", pattern(), value).prop_map(|(edit, path, value)| json!([edit, path, value])),
        1 => ("remove|secret", pattern()).prop_map(|(edit, path)| json!([edit, path])),
    ]
}

fn constant() -> BoxedStrategy<Json> {
    tree(plain_leaf()).prop_map(|json| json!({"json": json})).boxed()
}

fn taken() -> BoxedStrategy<Json> {
    let ways = |path: String| {
        let (prop, revealed) = (json!({"prop": path}), json!({"reveal": {"prop": path}}));
        prop::sample::select(vec![json!({"read": revealed}), json!({"concat": [prop]}), prop, revealed])
    };
    r"[abc](\.[abc])?".prop_flat_map(ways).boxed()
}

pub fn paths(value: &Value) -> Vec<ValuePath> {
    let segments: Vec<Segment> = match value.data() {
        Data::Map(entries) => entries.keys().map(|key| key.as_str().into()).collect(),
        Data::List(items) => (0..items.len()).map(Segment::Index).collect(),
        _ => Vec::new(),
    };
    let below = segments.into_iter().flat_map(|segment| {
        let inner = paths(value.member(&segment).unwrap());
        inner.into_iter().map(move |path| [segment.clone()].into_iter().chain(path.0).collect())
    });
    [ValuePath::default()].into_iter().chain(below).collect()
}

#[test]
fn whatever_no_change_names_is_identical() {
    check((top(marked_leaf), prop::collection::vec(edit(constant()), 1..3)), 150, |(props, script)| {
        let before = resource(props);
        let Ok(outcome) = load(&[puppet(json!(script), json!({}))], true).run(&before) else { return Ok(false) };
        let changes = &outcome.steps[0].changes;
        prop_assert_eq!(changes.is_empty(), outcome.props.is_none());
        for path in paths(&before.props) {
            let edited = script.iter().any(|line| path.is_empty() || path[0] == line[1].as_str().unwrap()[..1].into());
            // Adding or removing an item moves those after it.
            let named = changes.iter().any(|(_, change)| {
                let whole = change.path.len() - usize::from(matches!(change.path.last(), Some(Segment::Index(_))));
                path.starts_with(&change.path[..whole]) || change.path.starts_with(&path)
            });
            let (old, new) = (before.props.at(&path).unwrap(), outcome.resource.props.at(&path));
            prop_assert!(edited || new.is_some_and(|new| new.is(old)), "{} was rebuilt", path);
            prop_assert!(named || new == Some(old), "{} changed unreported", path);
        }
        Ok(true)
    });
}

#[test]
fn a_secret_never_shows_and_never_loses_its_mark() {
    let line = prop_oneof![
        4 => edit(prop_oneof![constant(), taken()].boxed()),
        1 => taken().prop_map(|value| json!(["log", value])),
    ];
    let grants = prop::sample::subsequence(vec!["secrets"], 0..=1);
    check((top(marked_leaf), prop::collection::vec(line, 1..4), grants), 90, |(props, script, allow)| {
        let before = resource(props);
        let load = || load(&[puppet(json!(script), json!({"allow": allow}))], true);
        let shown = shown(&load(), &before);
        prop_assert!(!shown.contains(PLANTED), "{}", shown);
        let Ok(outcome) = load().run(&before) else { return Ok(false) };
        let by_keys =
            paths(&before.props).into_iter().filter(|path| path.iter().all(|it| matches!(it, Segment::Key(_))));
        for path in by_keys.filter(|path| before.props.marks_along(path).secret) {
            let after = &outcome.resource.props;
            prop_assert!(after.at(&path).is_none() || after.marks_along(&path).secret, "{} is no longer secret", path);
        }
        Ok(true)
    });
}

#[test]
fn a_preview_shows_as_known_only_what_the_update_gives() {
    let script = prop::collection::vec(edit(constant()), 1..3);
    let cases = (top(plain_leaf), script, any::<prop::sample::Index>(), prop::option::of("[xy]"));
    check(cases, 180, |(mut props, script, hidden, matched)| {
        props["metadata"] = json!({"name": "x"});
        let real = resource(props);
        let mut partial = real.clone();
        let hidden = hidden.get(&paths(&real.props)[1..]).clone();
        *partial.props.at_mut(&hidden).unwrap() = Value::unknown();

        let more = matched.map_or(json!({}), |name| json!({"match": {"name": name}}));
        let run = |resource, preview| load(&[puppet(json!(script), more.clone())], preview).run(resource);
        let (Ok(real), Ok(preview)) = (run(&real, false), run(&partial, true)) else { return Ok(false) };
        let (preview, real) = (preview.resource.props, real.resource.props);
        prop_assert!(is_true_preview(&preview, &real), "with {} unknown, {:?} is not {:?}", hidden, preview, real);
        Ok(true)
    });
}
