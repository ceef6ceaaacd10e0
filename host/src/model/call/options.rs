//! The options that packs may write, and what each may hold.

use super::Refusal;
use crate::model::value::{Data, Pattern, Selector, Value};
use crate::model::{Ancestor, Class, Resource, UNKNOWN_SENTINELS};

/// The options that packs may write. The others could fetch a plugin or adopt a resource.
pub const WRITABLE_OPTIONS: [&str; 10] = [
    "protect",
    "retainOnDelete",
    "aliases",
    "deleteBeforeReplace",
    "ignoreChanges",
    "replaceOnChanges",
    "additionalSecretOutputs",
    "customTimeouts",
    "provider",
    "dependsOn",
];

/// The value that `option` takes when a pack writes `new`. What the engine would reject or quietly ignore is refused.
pub(super) fn admit(resource: &Resource, option: &str, new: Option<&Value>) -> Result<Option<Value>, Refusal> {
    let refuse = |problem| Refusal::BadOption { option: option.to_owned(), problem };
    if resource.class == Class::Component && !matches!(option, "protect" | "retainOnDelete" | "aliases") {
        return Err(refuse("would not reach a component's children: match them with `under` instead"));
    }
    let admitted = match (option, new) {
        (_, Some(new)) if new.contains(&Value::is_secret) => Err("cannot hold a secret"),
        (_, Some(new)) if new.contains(&Value::is_unknown) => Ok(new.clone()),
        ("dependsOn", _) => dependencies(resource, new),
        ("provider", Some(new)) => provider(resource, new),
        (_, Some(new)) => check(option, new).map(|()| new.clone()),
        (_, None) => return Ok(None),
    };
    admitted.map(Some).map_err(refuse)
}

/// A pack cannot invent a URN: each new one is a resource, or a resource's own `urn` output.
fn dependencies(resource: &Resource, new: Option<&Value>) -> Result<Value, &'static str> {
    let old = resource.options.get("dependsOn").into_iter().flat_map(Value::members);
    let old: Vec<&str> = old.filter_map(Value::as_text).collect();
    let list = new.filter(|new| new.as_list().is_some()).ok_or("must be a list, and cannot be unset")?;
    let mut urns = indexmap::IndexSet::new();
    for item in list.members() {
        let vouched =
            |urn: &&str| old.contains(urn) || [item, list].iter().any(|it| it.marks().dependencies.contains(*urn));
        urns.insert(
            item.urn().or(item.as_text().filter(vouched)).ok_or("takes only resources, from a step's settings")?,
        );
    }
    if !old.iter().all(|urn| urns.contains(urn)) {
        return Err("cannot lose an item: the engine would keep it all the same");
    }
    if urns.len() > old.len() && resource.props.members().next().is_none() {
        return Err("needs a property to travel on, and this resource has none");
    }
    Ok(urns.into_iter().map(Value::from).collect::<Vec<_>>().into())
}

/// The engine names a provider as `URN::ID`.
fn provider(resource: &Resource, new: &Value) -> Result<Value, &'static str> {
    let package = resource.type_token.split(':').next().unwrap_or_default();
    let provides = |urn: &&str| {
        Ancestor::of_urn(urn).is_some_and(|it| it.type_token.strip_prefix("pulumi:providers:") == Some(package))
    };
    let urn =
        new.urn().filter(provides).ok_or("takes only a provider of the resource's package, from a step's settings")?;
    Ok(format!("{urn}::{}", new.id().unwrap_or(UNKNOWN_SENTINELS[0])).into())
}

fn is_alias(alias: &Value) -> bool {
    let is_urn = |value: &Value| {
        value.as_text().is_some_and(|urn| urn.starts_with("urn:pulumi:") && urn.split("::").count() >= 4)
    };
    let fits = |(key, value): (&String, &Value)| match key.as_str() {
        "name" | "type" | "stack" | "project" => value.as_text().is_some(),
        "parent" => is_urn(value) && alias.get("noParent").is_none(),
        "noParent" => matches!(value.data(), Data::Boolean(_)),
        _ => false,
    };
    is_urn(alias) || alias.as_map().is_some_and(|spec| !spec.is_empty() && spec.iter().all(fits))
}

fn check(option: &str, value: &Value) -> Result<(), &'static str> {
    let each = |test: fn(&str) -> bool| value.members().all(|item| item.as_text().is_some_and(test));
    let (fits, problem) = match option {
        "aliases" => (
            value.as_list().is_some() && value.members().all(is_alias),
            "must be a list of URNs, or of maps with `name`, `type`, `stack`, `project`, and `parent` or `noParent`",
        ),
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
    if fits { Ok(()) } else { Err(problem) }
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
