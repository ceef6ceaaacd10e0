//! What a transform gets in its context because it has asked for it.

use serde_json::json;

use super::Obstacle;
use crate::cloud::{Tagging, default_tags, tagging_of};
use crate::model::Resource;
use crate::model::call::TransformDescription;
use crate::model::value::{Data, Map, Value};

const TAGS: &str = "tags";

pub(super) fn needs_tags(transform: &TransformDescription) -> bool {
    transform.needs.iter().any(|need| need == TAGS)
}

/// Whether `transform` is to be called for this type. One that needs tags is not, where there are none.
pub(super) fn can_be_met(transform: &TransformDescription, type_token: &str) -> bool {
    !needs_tags(transform) || tagging_of(type_token) != Tagging::None
}

/// The entries that `transform` needs in its context for `resource`.
pub(super) fn needed(transform: &TransformDescription, resource: &Resource) -> Result<Map, Obstacle> {
    if !needs_tags(transform) {
        return Ok(Map::new());
    }
    let Tagging::At { path, shape, has_defaults } = tagging_of(&resource.type_token) else {
        return Err(Obstacle::Tags);
    };
    let mut tags = Value::from_marked_json(&json!({"path": path, "shape": shape, "defaults": {}}));
    if let (true, Some(provider), Data::Map(entries)) = (has_defaults, &resource.provider, tags.data_mut()) {
        entries.insert("defaults".to_owned(), default_tags(provider));
    }
    Ok(Map::from_iter([(TAGS.to_owned(), tags)]))
}
