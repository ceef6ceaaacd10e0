//! What is particular to inlay's evaluator: unknowns, secrets, cost and messages.

use serde_json::{Value as Json, json};

use super::{Access, CelValue, Error, Evaluated, Expression, Inputs, MAX_LENGTH, MAX_NESTING, Name};
use crate::model::value::{Secrets, Value};

const NAMES: [Name<'static>; 2] = [Name { name: "object", fields: None }, Name { name: "vars", fields: Some(&["a"]) }];

fn object() -> Value {
    let unknown = json!({"fn::unknown": null});
    Value::from_marked_json(&json!({
        "U": unknown, "pw": {"fn::secret": "hunter2"}, "text": "a", "empty": null, "two": 2.0,
        "labels": {"app": "web", "late": unknown}, "list": [1, unknown],
    }))
}

fn run(source: &str, secrets: bool) -> Result<Evaluated<Option<Value>>, Error> {
    let values = |_: &str| CelValue::Unread(object(), Access { secrets, nulls_are_absent: true });
    let expression = Expression::compile(source, &NAMES).unwrap_or_else(|error| panic!("{source}: {error:?}"));
    expression.compute(Inputs { values: &values, may_go_on: &|| true })
}

fn json_of(source: &str) -> Json {
    let evaluated = run(source, true).unwrap_or_else(|error| panic!("{source}: {error:?}"));
    evaluated.result.unwrap().to_json(Secrets::Mark)
}

fn failure(source: &str) -> String {
    match run(source, true).err() {
        Some(Error::Failed { part, cause, hint }) => format!("{part}: {cause}: {}", hint.unwrap_or_default()),
        other => panic!("{source}: {other:?}"),
    }
}

#[test]
fn what_hangs_on_an_unknown_is_unknown() {
    for source in [
        "object.?U.orValue(false) == false",
        "object.U || object.nope",
        "object.nope && object.U",
        "has(object.U)",
        "'late' in object.labels",
        "size(object.labels)",
        "object.labels == {'app': 'web'}",
        "object.labels.all(key, key == 'app')",
        "object.labels.exists(key, key == 'late')",
        "object.labels.map(key, key)",
        "object.list.filter(item, item == 1)",
        "object.list.exists_one(item, item == 1)",
        "2 in object.list",
        "[?object.?U]",
        "{object.U: 1}",
        "object.U.a[0].trim()",
        "object.?labels.late.hasValue()",
    ] {
        assert_eq!(json_of(source), json!({"fn::unknown": null}), "{source}");
    }
}

#[test]
fn what_does_not_hang_on_it_is_decided() {
    for source in [
        "object.U || true",
        "!(object.U && false)",
        "size(object.list) == 2",
        "1 in object.list",
        "!('other' in object.labels)",
        "object.labels != {'app': 'db'}",
        "object.labels.all(key, key != 'other')",
        "object.labels.exists(key, value, value == 'web')",
        "object.labels.filter(key, key.startsWith('a')) == ['app']",
        "!has(object.text.x) && object.text.orValue('b') == 'a'",
        "[1, 2].all(i, v, v > i)",
        "!has(object.empty) && object.?empty.?a.orValue(1) == 1",
        "object.two + 1 == 3",
    ] {
        assert_eq!(json_of(source), json!(true), "{source}");
    }
}

#[test]
fn a_moved_value_keeps_its_marks_and_a_read_one_marks_the_result() {
    let moved = json!({"a": {"fn::secret": "hunter2"}, "b": {"fn::unknown": null}, "c": 1});
    assert_eq!(json_of("{'a': object.pw, 'b': object.U, 'c': 1, 'd': object.?nope}"), moved);
    assert_eq!(json_of("object.pw == 'guess' ? 1 : 2"), json!({"fn::secret": 2}));
    assert_eq!(json_of("has(object.pw)"), json!(true));
}

#[test]
fn a_secret_takes_a_grant_and_shows_in_no_error() {
    for source in ["object.pw", "[object]", "object.pw == 'a' || true", "size(object.pw)"] {
        assert_eq!(run(source, false).err(), Some(Error::Secret), "{source}");
    }
    for source in ["{'a': 1}[object.pw]", "int(object.pw)", "{object.pw: 1, object.pw: 2}", "timestamp(object.pw)"] {
        assert!(!failure(source).contains("hunter2"), "{source}");
    }
}

#[test]
fn an_error_names_the_part_that_failed() {
    let missing = "object.labels.tier: there is no key `tier`: if it may be absent, write `object.labels.?tier`";
    assert!(failure("'é' != '' && object.labels.tier.trim() == 'a'").starts_with(missing));
    assert!(failure("1 + object.labels['a/b']").starts_with("object.labels['a/b']: there is no key `a/b`"));
    assert!(failure("object.labels.tier.a['b'].c").starts_with("object.labels.tier: there is no key `tier`"));
    assert_eq!(failure("object.?two.a.b"), "object.?two.a: a value of type int has no member `a`: ");
    assert_eq!(failure("true && !object.two && true"), "object.two: this is of type int, not true or false: ");
    assert_eq!(failure("[(1 + 2) / int('0')]"), "(1 + 2) / int('0'): it divides by zero: ");
    assert_eq!(failure("object.two.trim()"), "object.two.trim(): this cannot be done with int: ");
}

#[test]
fn a_mistake_is_found_before_any_evaluation() {
    for (source, marked, cause) in [
        ("'é' + objet.a", "objet", "there is nothing called `objet` here"),
        ("vars.b", "b", "`vars` has no `b`"),
        ("object.a.trimm()", "trimm", "there is no function called `trimm`"),
        ("object.a.startsWith()", "startsWith", "`startsWith` does not take these arguments"),
        ("trim(object.a)", "trim", "`trim` is a method"),
        ("has(object)", "has", "`has` does not take these arguments"),
        ("[1].all(1, true)", "1", "this must be a new name, which stands for each item"),
        ("'é' == 1 &&\n object.a = 1", "=", "the expression cannot go on like this"),
        ("(object.a", "", "the expression ends too early"),
        ("object.a == 'b", "'", "this text is not closed, or has an escape that CEL lacks"),
    ] {
        let error = Expression::compile(source, &NAMES).err().expect(source);
        assert_eq!((&source[error.span], error.diagnostic.cause()), (marked, cause), "{source}");
    }
}

#[test]
fn the_limits_on_length_and_nesting_hold_from_both_sides() {
    let compiles = |source: String| {
        let compile =
            move || Expression::compile(&source, &NAMES).map(drop).map_err(|it| it.diagnostic.cause().to_owned());
        std::thread::Builder::new().stack_size(8 << 20).spawn(compile).unwrap().join().unwrap()
    };
    let text = |length: usize| format!("'{}'", "a".repeat(length - 2));
    assert_eq!(compiles(text(MAX_LENGTH)), Ok(()));
    assert!(compiles(text(MAX_LENGTH + 1)).unwrap_err().contains("longer than"));
    for (before, after) in [("[", "]"), ("(", ")"), ("int(", ")"), ("", " + 1"), ("", ".a"), ("true ? 1 : ", "")] {
        let nested = |depth| format!("{}object{}", before.repeat(depth), after.repeat(depth));
        assert_eq!(compiles(nested(MAX_NESTING - 1)), Ok(()), "{before}{after}");
        for depth in [MAX_NESTING + 2, 5000] {
            assert!(compiles(nested(depth)).unwrap_err().contains("nested more than"), "{before}{after}");
        }
    }
}

#[test]
fn memory_is_charged_before_it_is_taken_and_time_can_run_out() {
    let tenfold = ".map(a, a+a+a+a+a+a+a+a+a+a)".repeat(9);
    let shared = ".map(a, [a, a, a, a])".repeat(20);
    for source in [format!("['aaaa']{tenfold}"), format!("[[1]]{tenfold}"), format!("[1]{shared}")] {
        assert!(failure(&source).contains("more than 64 MiB"), "{source}");
    }
    let endless = format!("[1]{shared} == [1]{shared}");
    let turns = std::cell::Cell::new(0);
    let may_go_on = || turns.replace(turns.get() + 1) < 10;
    let stopped = Expression::compile(&endless, &[])
        .unwrap()
        .decide(Inputs { values: &|_| CelValue::Null, may_go_on: &may_go_on });
    assert_eq!(stopped.err(), Some(Error::Stopped));
}

#[test]
fn a_quantity_of_any_size_ends_at_once() {
    for source in [
        "quantity('1e999999999').isGreaterThan(quantity('1n'))",
        "quantity('-1e999999999').isLessThan(quantity('-1e999999998'))",
        "quantity('1e-999999999') == quantity('1n')",
        "quantity('0e999999999').asInteger() == 0",
        &format!("isQuantity('{}')", "9".repeat(1000)),
    ] {
        assert_eq!(json_of(source), json!(true), "{source}");
    }
    for source in [
        "quantity('1e999999999').add(1)",
        "quantity('12345678901234567890e999999999')",
        &format!("isQuantity('{}')", "9".repeat(1001)),
    ] {
        assert!(failure(source).contains("more than 1000 digits"), "{source}");
    }
}

#[test]
fn what_reads_a_long_text_pays_for_it_first() {
    let long = format!("['/?a&&&&&&&']{}", ".map(a, a+a+a+a+a+a+a+a+a+a)".repeat(5));
    for call in ["url(a).getQuery()", "url(a+a+a+a+a+a+a+a)", "format.uri().validate(a+a+a+a+a)"] {
        assert!(failure(&format!("{long}.map(a, {call})")).contains("more than 64 MiB"), "{call}");
    }
}
