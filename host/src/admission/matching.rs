//! Whether a policy and a binding apply to an object, and with which params.

use super::answer::{Answer, Open, all, any, not};
use super::constraints::{Constraints, Rule, items, texts};
use super::policy::{Binding, ParamKind, Policy};
use super::request::{Operation, Request};
use crate::model::value::{Data, Value};

/// The label that the server gives each Namespace.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Whether the `matchConstraints` of `policy` and the `matchResources` of `binding` both take the request.
pub(super) fn applies(policy: &Policy, binding: &Binding, request: &Request<'_>, operation: Operation) -> Answer<bool> {
    all([&policy.constraints, &binding.constraints].map(|constraints| meets(constraints, request, operation)))
}

fn meets(constraints: &Constraints, request: &Request<'_>, operation: Operation) -> Answer<bool> {
    let Constraints { rules, excluded, is_exact, object_selector, namespace_selector } = constraints;
    let takes_version = |rule: &Rule| rule.versions.include(request.object_type.version);
    let is_named = |rule: &Rule| match rule_takes(rule, request, operation) {
        taken if taken == Ok(false) || takes_version(rule) => taken,
        _ if *is_exact => Ok(false),
        _ => Err(Open::Unseen("the object in another version of its API".to_owned())),
    };
    let excluded = excluded.iter().filter(|rule| !is_exact || takes_version(rule));
    all([
        if rules.is_empty() { Ok(true) } else { any(rules.iter().map(is_named)) },
        not(any(excluded.map(|rule| rule_takes(rule, request, operation)))),
        object_selector.as_ref().map_or(Ok(true), |selector| selects(selector, &request.object, request)),
        namespace_selector.as_ref().map_or(Ok(true), |selector| selects_namespace(selector, request)),
    ])
}

/// Whether `rule` takes the request in some version.
fn rule_takes(rule: &Rule, request: &Request<'_>, operation: Operation) -> Answer<bool> {
    if !rule.names_kind(request.object_type, &request.kind.resources) || !rule.operations.include(operation.name()) {
        return Ok(false);
    }
    let is_in_scope =
        rule.is_namespaced.map_or(Ok(true), |wanted| request.is_namespaced.clone().map(|own| own == wanted));
    if rule.names.is_empty() {
        return is_in_scope;
    }
    let name = request.text_in(&request.object, &["metadata", "name"]);
    all([is_in_scope, name.map(|name| rule.names.iter().any(|named| Some(named.as_str()) == name))])
}

fn selects_namespace(selector: &Value, request: &Request<'_>) -> Answer<bool> {
    if request.is_namespace() {
        return selects(selector, &request.object, request);
    }
    let namespace = request.namespace();
    let label = |key: &str| match key {
        NAME_LABEL => request.text_in(&namespace, &["metadata", "name"]),
        _ => request.text_in(&namespace, &["metadata", "labels", key]),
    };
    if namespace.is_null() { Ok(true) } else { selects_by(selector, label) }
}

fn selects(selector: &Value, object: &Value, request: &Request<'_>) -> Answer<bool> {
    selects_by(selector, |key| request.text_in(object, &["metadata", "labels", key]))
}

fn selects_by<'a>(selector: &Value, label: impl Fn(&str) -> Answer<Option<&'a str>>) -> Answer<bool> {
    let wanted = selector.get("matchLabels").and_then(Value::as_map).into_iter().flatten();
    let has_labels = wanted.map(|(key, value)| Ok(label(key)?.is_some_and(|own| Some(own) == value.as_text())));
    let meets_expressions = items(selector, "matchExpressions").map(|expression| {
        let own = label(expression.get("key").and_then(Value::as_text).unwrap_or_default())?;
        let is_listed = texts(expression, "values").any(|value| Some(value) == own);
        Ok(match expression.get("operator").and_then(Value::as_text) {
            Some("In") => is_listed,
            Some("NotIn") => !is_listed,
            Some("Exists") => own.is_some(),
            _ => own.is_none(),
        })
    });
    all(has_labels.chain(meets_expressions))
}

/// The values of `params` with which `policy` is run for `binding`, once for each.
///
/// The cluster may hold what the files lack, so `parameterNotFoundAction` cannot be followed.
pub(super) fn params(policy: &Policy, binding: &Binding, request: &Request<'_>) -> Answer<Vec<Value>> {
    let (Some(ParamKind { kind, is_namespaced, .. }), Some(reference)) = (&policy.param_kind, &binding.reference)
    else {
        let is_unbound = policy.param_kind.is_some() && binding.spec.is_null();
        let unbound = || request.stand_in("its params, since no binding in the files names any");
        return Ok(vec![if is_unbound { unbound() } else { Data::Null.into() }]);
    };
    let (name, namespace) = (reference.name.as_deref(), reference.namespace.as_deref());
    let mut found = Vec::new();
    for object in &policy.possible_params {
        let is_chosen = match reference.selector.as_ref().filter(|_| name.is_none()) {
            Some(selector) => selects(selector, object, request)?,
            None => request.text_in(object, &["metadata", "name"])? == name,
        };
        let is_in_reach = || match (request.text_in(object, &["metadata", "namespace"])?, namespace) {
            (None, None) if *is_namespaced && !is_in_default_namespace(request)? => {
                Err(Open::Unseen(format!("the namespace of its params, which that {kind} does not state")))
            }
            (None, _) => Ok(true),
            (own, Some(_)) => Ok(own == namespace),
            (own, None) => Ok(own == request.text_in(&request.object, &["metadata", "namespace"])?),
        };
        if is_chosen && is_in_reach()? {
            found.push(object.clone());
        }
    }
    if found.is_empty() {
        let which = name.map_or("that its binding selects".to_owned(), |name| format!("`{name}`"));
        return Err(Open::Unseen(format!("its params, the {kind} {which}, which the files lack")));
    }
    Ok(found)
}

/// Whether the object lies where a client puts those that state no namespace.
fn is_in_default_namespace(request: &Request<'_>) -> Answer<bool> {
    if request.is_namespaced == Ok(false) {
        return Ok(false);
    }
    Ok(matches!(request.text_in(&request.written, &["metadata", "namespace"])?, None | Some("default")))
}
