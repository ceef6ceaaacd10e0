//! What a transform gets in its context because it has asked for it.

use serde_json::json;

use super::{Obstacle, identity};
use crate::cloud::{Tagging, default_tags, tagging_of};
use crate::model::call::need::{OUTPUTS, PROVIDER, RELATED, STACK_TAGS, TAGS};
use crate::model::call::{Grants, TransformDescription};
use crate::model::value::{Data, Map, Value};
use crate::model::{Deployment, Resource, Unseen};

pub(super) fn needs(transform: &TransformDescription, need: &str) -> bool {
    transform.needs.iter().any(|own| own == need)
}

/// Whether `transform` needs what is known only once all resources have come by.
pub(super) fn runs_last(transform: &TransformDescription) -> bool {
    sees_related(transform) || needs(transform, OUTPUTS)
}

pub(super) fn sees_related(transform: &TransformDescription) -> bool {
    needs(transform, RELATED) || !transform.related.is_empty()
}

/// Whether `transform` is to be called for this type. One that needs tags is not, where there are none.
pub(super) fn can_be_met(transform: &TransformDescription, type_token: &str) -> bool {
    !needs(transform, TAGS) || tagging_of(type_token) != Tagging::None
}

/// The entries that `transform` needs in its context for `resource`, other than its related resources.
pub(super) fn needed(
    transform: &TransformDescription,
    resource: &Resource,
    deployment: &Deployment,
    grants: Grants,
) -> Result<Map, Obstacle> {
    let mut entries = Map::new();
    for need in &transform.needs {
        let value = match need.as_str() {
            TAGS => tags(resource)?,
            PROVIDER => provider(resource, grants),
            OUTPUTS => identity::outputs(resource),
            STACK_TAGS => match &deployment.tags {
                Some(tags) => Value::from_marked_json(&json!(tags)),
                None => Unseen::Need("the stack's tags").stand_in(),
            },
            _ => continue,
        };
        entries.insert(need.clone(), value);
    }
    Ok(entries)
}

fn tags(resource: &Resource) -> Result<Value, Obstacle> {
    let Tagging::At { path, shape, has_defaults } = tagging_of(&resource.type_token) else {
        return Err(Obstacle::Tags);
    };
    let mut tags = Value::from_marked_json(&json!({"path": path, "shape": shape, "defaults": {}}));
    if let (true, Some(provider), Data::Map(entries)) = (has_defaults, &resource.provider, tags.data_mut()) {
        entries.insert("defaults".to_owned(), default_tags(provider));
    }
    Ok(tags)
}

fn provider(resource: &Resource, grants: Grants) -> Value {
    let inputs = match &resource.provider {
        _ if !grants.reads_provider() => Unseen::ProviderInputs.stand_in(),
        Some(inputs) => inputs.clone(),
        None => Unseen::Need("the inputs of its provider").stand_in(),
    };
    let identity = identity::provider(resource);
    let field = |key: &str| (key.to_owned(), identity.get(key).unwrap_or(&identity).clone());
    Map::from_iter([field("urn"), field("type"), field("name"), ("inputs".to_owned(), inputs)]).into()
}
