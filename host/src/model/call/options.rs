//! What a pack may write into an option.

use super::Refusal;
use crate::model::options::{Form, ResourceOption, Trait, seconds_in};
use crate::model::value::{Data, Map, Pattern, Selector, Value};
use crate::model::{Ancestor, Class, Resource, UNKNOWN_SENTINELS};

/// The value that the option `name` takes when a pack writes `new`. What the engine would reject or quietly ignore is refused.
pub(super) fn admit(resource: &Resource, name: &str, new: Option<&Value>) -> Result<Option<Value>, Refusal> {
    let refuse = |problem| Refusal::BadOption { option: name.to_owned(), problem };
    let Some(option @ ResourceOption { form: Some(form), .. }) = ResourceOption::named(name) else {
        return Err(Refusal::OptionNotWritable(name.to_owned()));
    };
    if resource.class == Class::Component && !option.has(Trait::OnComponent) {
        return Err(refuse("would not reach a component's children: match them with `under` instead"));
    }
    let Some(new) = new else {
        return if *form == Form::Resources { Err(refuse(NOT_A_LIST)) } else { Ok(None) };
    };
    if new.contains(&Value::is_secret) {
        return Err(refuse("cannot hold a secret"));
    }
    if new.contains(&Value::is_unknown) {
        return Ok(Some(new.clone()));
    }
    check(*form, new).map_err(refuse)?;
    let old = resource.options.get(name);
    Ok(match form {
        Form::Resources => Some(dependencies(resource, new).map_err(refuse)?),
        Form::Provider => Some(provider(resource, new).map_err(refuse)?),
        Form::Timeouts => Some(timeouts(old, new)),
        // State and policies, which are all that hide options, leave out a flag that is false.
        Form::Flag if old.is_none() && !new.is_true() && !resource.hidden.options.is_empty() => None,
        _ => Some(new.clone()),
    })
}

const NOT_A_LIST: &str = "must be a list, and cannot be unset";

/// A timeout that is as long as it was keeps its spelling: to a policy, the program's `5m` reads `300s`.
fn timeouts(old: Option<&Value>, new: &Value) -> Value {
    let length = |timeout: &Value| seconds_in(timeout.as_text()?).map(|seconds| (seconds * 1e9).round());
    let mut timeouts = Map::new();
    for (operation, timeout) in new.as_map().into_iter().flatten() {
        let same = old.and_then(|old| old.get(operation)).filter(|old| length(old) == length(timeout));
        timeouts.insert(operation.clone(), same.unwrap_or(timeout).clone());
    }
    Value::from(timeouts).marked(new.marks())
}

/// A pack cannot invent a URN: each new one is a resource, or a resource's own `urn` output.
fn dependencies(resource: &Resource, list: &Value) -> Result<Value, &'static str> {
    let old: Vec<&str> = resource.depends_on().collect();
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

fn check(form: Form, value: &Value) -> Result<(), &'static str> {
    let each = |test: fn(&str) -> bool| value.members().all(|item| item.as_text().is_some_and(test));
    let (fits, problem) = match form {
        Form::Aliases => (
            value.as_list().is_some() && value.members().all(is_alias),
            "must be a list of URNs, or of maps with `name`, `type`, `stack`, `project`, and `parent` or `noParent`",
        ),
        Form::PropertyPaths => (
            value.as_list().is_some() && each(is_property_path),
            "must be a list of Pulumi property paths, without `$pod` or `[name=web]`",
        ),
        Form::OutputNames => (
            value.as_list().is_some() && each(|key| !key.is_empty() && !key.contains(['.', '['])),
            "must be a list of top-level output names",
        ),
        Form::Timeouts => (
            value.as_map().is_some_and(|timeouts| {
                timeouts.keys().all(|key| matches!(key.as_str(), "create" | "update" | "delete" | "read"))
            }) && each(|text| seconds_in(text).is_some()),
            "must map `create`, `update`, `delete` or `read` to a duration such as `5m`",
        ),
        Form::Flag => (matches!(value.data(), Data::Boolean(_)), "must be true or false"),
        Form::Resources => (value.as_list().is_some(), NOT_A_LIST),
        Form::Provider => return Ok(()),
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
