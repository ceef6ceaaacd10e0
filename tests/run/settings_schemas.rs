//! A pack's schema for its settings, which the host evaluates outside the sandbox.

use super::sandbox::Raw;
use super::*;

fn check(schema: Json, settings: Json) -> Result<(), String> {
    let description = json!({"name": "raw", "transforms": [{"name": "raw", "settings": schema}]}).to_string();
    Raw { description: Some(&description), ..Raw::default() }.run(json!({"with": settings}))
}

#[track_caller]
fn is_refused(schema: Json, cause: &str) {
    let message = check(schema, json!({})).unwrap_err();
    assert!(message.contains(cause), "{cause:?} is not in: {message}");
}

#[test]
fn references_stay_inside_and_do_not_recur() {
    for reference in ["other.json", "file:///missing.json", "#anchor", "#/$defs/missing", "#/%24defs"] {
        is_refused(json!({"$ref": reference}), "has a `$ref` that is not a plain pointer to a part of itself");
    }
    is_refused(json!({"allOf": [{"$ref": "#"}]}), "refers to itself");
    is_refused(json!({"$defs": {"a": {"$ref": "#/$defs/b"}, "b": {"$ref": "#/$defs/a"}}}), "refers to itself");
    for keyword in ["$dynamicRef", "$recursiveRef", "$id", "$schema"] {
        is_refused(json!({"not": {keyword: "#"}}), &format!("uses `{keyword}` in a way that inlay does not support"));
    }
}

#[test]
fn references_count_each_time_they_are_used() {
    let doubling = |levels: usize| {
        let twice = |level: usize| json!({"allOf": vec![json!({"$ref": format!("#/$defs/{}", level + 1)}); 2]});
        let parts = (0..levels).map(|level| (level.to_string(), twice(level)));
        let parts: Json = parts.chain([(levels.to_string(), json!(true))]).collect();
        json!({"$ref": "#/$defs/0", "$defs": parts})
    };
    assert_eq!(check(doubling(10), json!({})), Ok(()));
    is_refused(doubling(30), "comes to more than 2 MiB with its references written out");
}

#[test]
fn nesting_is_bounded() {
    let nested = |key: &str, depth| (0..depth).fold(json!(true), |inner, _| json!({key: inner}));
    assert_eq!(check(nested("not", 100), json!({})), Ok(()));
    is_refused(nested("not", 101), "is nested more than 100 deep");
    assert_eq!(check(nested("unevaluatedProperties", 2), json!({})), Ok(()));
    is_refused(nested("unevaluatedProperties", 3), "`unevaluatedItems` more than 2 deep");
}

#[test]
fn patterns_are_few_small_and_linear() {
    let patterns = |count| json!({"allOf": vec![json!({"pattern": "^a+$"}); count]});
    assert_eq!(check(patterns(256), json!({})), Ok(()));
    is_refused(patterns(257), "holds more than 256 patterns");
    for pattern in ["(a{300}){300}", r"(a*)*\1b"] {
        is_refused(json!({"pattern": pattern}), "the schema for `with` is not valid");
    }
}

#[test]
fn a_complaint_cannot_spell_a_secret() {
    let guess = |word: &str| json!({"if": {"properties": {"key": {"const": word}}}, "then": {"required": [word]}});
    let refusal = |word: &str| {
        check(json!({"allOf": [guess("hunter2"), guess("swordfish")]}), json!({"key": secret(word)})).unwrap_err()
    };
    assert!(refusal("hunter2").contains("`with` does not fit the schema; the details could give a secret away"));
    assert_eq!(refusal("hunter2"), refusal("swordfish"));

    let plain = check(json!({"required": ["team"]}), json!({"key": secret("hunter2")}));
    assert!(plain.unwrap_err().contains("`with` needs the key `team`"));
}
