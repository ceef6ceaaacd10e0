//! The options that packs may write, and what each may hold.

use super::Refusal;
use crate::value::{Data, Pattern, Selector, Value};

/// The options that packs may write. The others could fetch a plugin or adopt a resource.
pub const WRITABLE_OPTIONS: [&str; 7] = [
    "protect",
    "retainOnDelete",
    "deleteBeforeReplace",
    "ignoreChanges",
    "replaceOnChanges",
    "additionalSecretOutputs",
    "customTimeouts",
];

/// Refuses a value that the engine would reject, or quietly ignore.
pub(super) fn check(option: &str, value: &Value) -> Result<(), Refusal> {
    let each = |test: fn(&str) -> bool| value.members().all(|item| item.as_text().is_some_and(test));
    let (fits, problem) = match option {
        _ if value.contains(&Value::is_secret) => (false, "cannot hold a secret"),
        _ if value.contains(&Value::is_unknown) => return Ok(()),
        "ignoreChanges" | "replaceOnChanges" => (
            value.as_list().is_some() && each(is_property_path),
            "must be a list of Pulumi property paths, without `$pod` or `[name=web]`",
        ),
        "additionalSecretOutputs" => (
            value.as_list().is_some() && each(|key| !key.is_empty() && !key.contains(['.', '['])),
            "must be a list of top-level output names",
        ),
        "customTimeouts" => (
            value.as_map().is_some_and(|timeouts| {
                timeouts.keys().all(|key| matches!(key.as_str(), "create" | "update" | "delete" | "read"))
            }) && each(is_duration),
            "must map `create`, `update`, `delete` or `read` to a duration such as `5m`",
        ),
        _ => (matches!(value.data(), Data::Boolean(_)), "must be true or false"),
    };
    if fits { Ok(()) } else { Err(Refusal::BadOption { option: option.to_owned(), problem }) }
}

/// Pulumi's own paths may hold bare keys that inlay's refuse, so only inlay's additions count against one.
fn is_property_path(text: &str) -> bool {
    let extended = |pattern: Pattern| {
        pattern.anchor.is_some() || pattern.selectors.iter().any(|selector| matches!(selector, Selector::Where { .. }))
    };
    !text.is_empty() && !text.parse().is_ok_and(extended)
}

/// Whether Go's `time.ParseDuration` takes it.
fn is_duration(text: &str) -> bool {
    let in_number = |letter: char| letter.is_ascii_digit() || letter == '.';
    let mut rest = text;
    while let Some(unit_start) = rest.find(|letter| !in_number(letter)) {
        let (number, tail) = rest.split_at(unit_start);
        let (unit, tail) = tail.split_at(tail.find(in_number).unwrap_or(tail.len()));
        if number.parse::<f64>().is_err() || !matches!(unit, "ns" | "us" | "µs" | "ms" | "s" | "m" | "h") {
            return false;
        }
        rest = tail;
    }
    text == "0" || !text.is_empty() && rest.is_empty()
}
