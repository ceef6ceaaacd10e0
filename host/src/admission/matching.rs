//! Whether a policy and a binding apply to an object, and with which params.

use super::answer::{Answer, Open, all, any, not};
use super::library::is_kind_of_params;
use super::policy::{Binding, Policy};
use super::request::{Operation, Request};
use crate::model::ObjectType;
use crate::model::value::{Data, Value};

/// The label that the server gives each Namespace.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

fn items<'a>(holder: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    holder.get(key).into_iter().flat_map(Value::members)
}

fn texts<'a>(holder: &'a Value, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    items(holder, key).filter_map(Value::as_text)
}

/// Whether a rule of `policy` names objects of this type, which rules call one of `resources`.
pub(super) fn names_kind(policy: &Policy, object_type: ObjectType<'_>, resources: &[String]) -> bool {
    let rules = policy.spec.under(&["matchConstraints", "resourceRules"]).into_iter().flat_map(Value::members);
    rules.into_iter().any(|rule| rule_names_kind(rule, object_type, resources))
}

fn rule_names_kind(rule: &Value, object_type: ObjectType<'_>, resources: &[String]) -> bool {
    let group = if object_type.group == "core" { "" } else { object_type.group };
    // `pods/*` names Pods themselves too.
    let is_own = |named: &str| named == "*" || resources.iter().any(|own| own == named);
    texts(rule, "apiGroups").any(|named| named == "*" || named == group)
        && texts(rule, "resources").any(|named| is_own(named.strip_suffix("/*").unwrap_or(named)))
}

/// Whether the `matchConstraints` of `policy` and the `matchResources` of `binding` both take the request.
pub(super) fn applies(policy: &Policy, binding: &Binding, request: &Request<'_>, operation: Operation) -> Answer<bool> {
    let constraints = [policy.spec.get("matchConstraints"), binding.0.get("matchResources")];
    all(constraints.into_iter().flatten().map(|constraints| meets(constraints, request, operation)))
}

fn meets(constraints: &Value, request: &Request<'_>, operation: Operation) -> Answer<bool> {
    let is_exact = constraints.get("matchPolicy").and_then(Value::as_text) == Some("Exact");
    let version = request.object_type.version;
    let takes_version = |rule: &Value| texts(rule, "apiVersions").any(|named| named == "*" || named == version);
    let is_named = |rule: &Value| match rule_takes(rule, request, operation) {
        taken if takes_version(rule) || taken == Ok(false) => taken,
        _ if is_exact => Ok(false),
        _ => Err(Open::Unseen("the object in another version of its API".to_owned())),
    };
    let excluded = items(constraints, "excludeResourceRules").filter(|rule| !is_exact || takes_version(rule));
    let has_rules = items(constraints, "resourceRules").next().is_some();
    all([
        if has_rules { any(items(constraints, "resourceRules").map(is_named)) } else { Ok(true) },
        not(any(excluded.map(|rule| rule_takes(rule, request, operation)))),
        constraints.get("objectSelector").map_or(Ok(true), |selector| selects(selector, &request.object, request)),
        constraints.get("namespaceSelector").map_or(Ok(true), |selector| selects_namespace(selector, request)),
    ])
}

/// Whether `rule` takes the request in some version.
fn rule_takes(rule: &Value, request: &Request<'_>, operation: Operation) -> Answer<bool> {
    if !rule_names_kind(rule, request.object_type, &request.resources)
        || !texts(rule, "operations").any(|named| named == "*" || named == operation.name())
    {
        return Ok(false);
    }
    let is_in_scope = match rule.get("scope").and_then(Value::as_text) {
        Some("Namespaced") => request.is_namespaced.clone(),
        Some("Cluster") => not(request.is_namespaced.clone()),
        _ => Ok(true),
    };
    if texts(rule, "resourceNames").next().is_none() {
        return is_in_scope;
    }
    let name = request.text_in(&request.object, &["metadata", "name"]);
    all([is_in_scope, name.map(|name| texts(rule, "resourceNames").any(|named| Some(named) == name))])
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
    let kind = policy.spec.under(&["paramKind", "kind"]).and_then(Value::as_text);
    let (Some(kind), Some(reference)) = (kind, binding.0.get("paramRef")) else {
        let is_unbound = kind.is_some() && binding.0.is_null();
        let unbound = || request.stand_in("its params, since no binding in the files names any");
        return Ok(vec![if is_unbound { unbound() } else { Data::Null.into() }]);
    };
    let (name, namespace) = (request.text_in(reference, &["name"])?, request.text_in(reference, &["namespace"])?);
    let mut found = Vec::new();
    for object in &request.library.objects {
        if !object.object_type().is_some_and(|object_type| is_kind_of_params(policy, object_type)) {
            continue;
        }
        let is_chosen = match reference.get("selector").filter(|_| name.is_none()) {
            Some(selector) => selects(selector, &object.props, request)?,
            None => request.text_in(&object.props, &["metadata", "name"])? == name,
        };
        let is_in_reach = || match (request.text_in(&object.props, &["metadata", "namespace"])?, namespace) {
            (None, _) => Ok(true),
            (own, Some(_)) => Ok(own == namespace),
            (own, None) => Ok(own == request.text_in(&request.object, &["metadata", "namespace"])?),
        };
        if is_chosen && is_in_reach()? {
            found.push(object.props.clone());
        }
    }
    if found.is_empty() {
        let which = name.map_or("that its binding selects".to_owned(), |name| format!("`{name}`"));
        return Err(Open::Unseen(format!("its params, the {kind} {which}, which the files lack")));
    }
    Ok(found)
}
