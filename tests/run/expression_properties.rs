//! Random expressions on random resources: a preview is never wrong, and no secret shows.

use inlay::author::cases::is_true_preview;
use inlay::model::value::{Path as ValuePath, Segment};
use proptest::prelude::*;

use super::properties::{PLANTED, check, marked_leaf, plain_leaf, top};
use super::*;

/// Something below `root`, read in a way that seldom fails.
fn operand(root: &'static str) -> BoxedStrategy<String> {
    let below = r"(\.\?[abc]|\[\?[01]\]){0,2}";
    prop_oneof![
        4 => (below, prop::sample::select(&["0", "'x'", "[]", "{}"][..])).prop_map(move |(path, other)| format!("{root}{path}.orValue({other})")),
        1 => prop::sample::select(&["0", "1", "'x'", "[0]", "{'a': 1}"][..]).prop_map(String::from),
    ]
    .boxed()
}

/// A test that reads only `object.a`, `object.b` and `self`.
fn test(roots: &'static [&'static str]) -> BoxedStrategy<String> {
    let forms = [
        "A == B",
        "A != B",
        "[A] == [B]",
        "{'a': A} == B",
        "type(A) == map && size(A) == 1",
        "type(B) == list && A in B",
        "type(A) == map && 'a' in A",
        "has(A.a)",
        "type(A) in [list, map] && A.all(x, x != B)",
        "type(A) in [list, map] && A.exists(k, v, v == B)",
        "type(A) in [list, map] && A.exists_one(x, x != 'b')",
        "type(A) in [list, map] && size(A.filter(x, x != B)) == 1",
        "type(A) == map && A.transformMap(k, v, v == B) == {'a': true}",
        "type(A) == string && A.startsWith('x')",
        "[?A.?a, 1].size() == 2",
    ];
    let operand = || prop::sample::select(roots).prop_flat_map(operand);
    let leaf = (prop::sample::select(forms.to_vec()), operand(), operand());
    let leaf = leaf.prop_map(|(form, a, b)| format!("({})", form.replace('A', &a).replace('B', &b)));
    let joined = |inner: BoxedStrategy<String>| {
        let forms = prop::sample::select(&["(A && B)", "(A || B)", "!A", "(A ? B : !B)", "(A == B)"][..]);
        (forms, inner.clone(), inner).prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
    };
    leaf.prop_recursive(2, 4, 2, joined).boxed()
}

/// A rule or an edit that leaves `c` alone.
fn step() -> impl Strategy<Value = Json> {
    let each = || r"[ab](\.[abc]|\[\*\]|\[a=x\]){0,2}";
    let (whole, at_place) = (|| test(&["object.?a", "object.?b"]), || test(&["object.?a", "self"]));
    let edits = (0..4, at_place(), operand("self")).prop_map(|(kind, test, value)| match kind {
        0 => json!({"remove": ["$self"]}),
        1 => json!({"props": {"$self": {"$cel": test}}}),
        2 => json!({"props": {"$self": {"$cel": format!("[{value}]")}}}),
        _ => json!({"ensure": {"seen": [{"value": {"$cel": value}}]}}),
    });
    prop_oneof![
        (whole(), whole()).prop_map(|(when, that)| json!({"uses": "require", "when": when, "with": {"that": that}})),
        (each(), at_place()).prop_map(|(each, that)| json!({"uses": "require", "each": each, "with": {"that": that}})),
        (whole(), whole())
            .prop_map(|(when, it)| json!({"uses": "set", "when": when, "with": {"props": {"d": {"$cel": it}}}})),
        (each(), at_place(), edits)
            .prop_map(|(each, when, with)| json!({"uses": "set", "each": each, "when": when, "with": with})),
    ]
}

fn fields(value: &Value, path: ValuePath, all: &mut Vec<ValuePath>) {
    let items = (0..value.as_list().map_or(0, <[_]>::len)).map(Segment::Index);
    for segment in items.chain(value.as_map().into_iter().flatten().map(|(key, _)| key.as_str().into())) {
        all.push(path.join(segment.clone()));
        fields(value.member(&segment).unwrap(), path.join(segment), all);
    }
}

#[test]
fn hiding_any_field_makes_no_verdict_or_edit_wrong_and_decides_what_does_not_hang_on_it() {
    check((step(), top(plain_leaf)), 250, |(step, properties)| {
        let (steps, known) = (load(&[step], true), resource(properties));
        let Ok(real) = steps.run(&known) else { return Ok(false) };
        let mut paths = Vec::new();
        fields(&known.props, ValuePath::default(), &mut paths);
        for path in paths {
            let mut hidden = known.clone();
            *hidden.props.at_mut(&path).unwrap() = Value::unknown();
            let preview = steps
                .run(&hidden)
                .map_err(|failure| TestCaseError::fail(format!("with `{path}` unknown: {failure}")))?;
            let (shown, found) = (&preview.steps[0].findings, &real.steps[0].findings);
            let (previewed, updated) = (&preview.resource.props, &real.resource.props);
            prop_assert!(is_true_preview(previewed, updated), "with `{path}` unknown: {previewed:?}, not {updated:?}");
            prop_assert!(shown.iter().all(|it| !it.decided || found.contains(it)), "`{path}` makes a finding");
            let is_told = |finding| shown.contains(finding) || shown.iter().any(|it| !it.decided);
            prop_assert!(found.iter().all(is_told), "`{path}` hides a finding");
            if path[0] == "c".into() {
                prop_assert!(shown == found && !preview.steps[0].is_deferred(), "`{path}` is not read");
                prop_assert!(["a", "b", "d", "seen"].iter().all(|key| previewed.get(key) == updated.get(key)));
            }
        }
        Ok(true)
    });
}

#[test]
fn a_planted_secret_shows_in_no_output() {
    let careless = prop::sample::select(
        &["A", "{'a': 1}[A]", "int(A)", "string(A) + '!'", "A.map(x, x)", "A.all(x, {'a': true}[x])"][..],
    );
    let careless = (careless, operand("self")).prop_map(|(form, operand)| form.replace('A', &operand));
    let careless = (r"[abc](\.[abc]|\[\*\]|\.\$yaml){0,2}", careless, 0..4).prop_map(|(each, cel, kind)| match kind {
        0 => json!({"uses": "require", "each": each, "with": {"that": "false", "message": {"$cel": cel}}}),
        1 => json!({"uses": "require", "level": "advisory", "each": each, "with": {"that": cel}}),
        2 => json!({"uses": "set", "level": "mandatory", "each": each, "with": {"props": {"$self": {"$cel": cel}}}}),
        _ => json!({"uses": "set", "each": each, "with": {"props": {"a": {"$cel": cel}}}}),
    });
    check((prop_oneof![step(), careless], top(marked_leaf)), 100, |(step, properties)| {
        let has_secret = properties.to_string().contains(PLANTED);
        // This holds the outcome before any redaction, so only the marks can have hidden the secret.
        let shown = shown(&load(&[step], true), &resource(properties));
        prop_assert!(!shown.contains(PLANTED), "{shown}");
        Ok(has_secret)
    });
}
