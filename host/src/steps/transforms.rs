//! The transforms of a pack that a step runs, each with its settings.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::matcher::Types;
use super::source::Origin;
use super::{Level, Step, schema};
use crate::base::diagnostic::Diagnostic;
use crate::model::call::TransformDescription;
use crate::model::value::{Map, Value};
use crate::pack::Pack;

#[derive(Clone)]
pub(super) struct Transform {
    pub description: Arc<TransformDescription>,
    pub types: Types,
    pub settings: Value,
}

/// The transforms that the step at `origin` runs, each with its share of `settings` checked.
pub(super) fn transforms(
    pack: &Pack,
    picked: Option<&str>,
    settings: &Value,
    origin: &Origin,
) -> Result<Vec<Transform>, Diagnostic> {
    let chosen = pick(pack, picked).map_err(|error| origin.join("uses").blame(error))?;
    let none = json!({"type": "object", "properties": {}, "additionalProperties": false});
    let transforms = chosen.iter().map(|description| {
        let settings = share_of(settings, description, &chosen);
        schema::check(description.settings.as_ref().unwrap_or(&none), &settings, "`with`", &origin.join("with"))?;
        Ok(Transform { types: Types::new(&description.types), description: description.clone(), settings })
    });
    transforms.collect()
}

fn pick(pack: &Pack, picked: Option<&str>) -> Result<Vec<Arc<TransformDescription>>, Diagnostic> {
    let all = &pack.description().transforms;
    let Some(name) = picked else { return Ok(all.clone()) };
    let found = all.iter().find(|transform| transform.name == name).ok_or_else(|| {
        let names = all.iter().map(|transform| transform.name.as_str());
        Diagnostic::new(format!("the pack has no transform called `{name}`")).suggest(name, names)
    })?;
    Ok(vec![found.clone()])
}

/// The settings for one of a step's transforms: all of them, less those that only the others declare.
fn share_of(settings: &Value, transform: &TransformDescription, all: &[Arc<TransformDescription>]) -> Value {
    let declares = |transform: &TransformDescription, key: &str| {
        let properties = transform.settings.as_ref().and_then(|schema| schema.get("properties"));
        properties.and_then(Json::as_object).is_some_and(|properties| properties.contains_key(key))
    };
    let Some(entries) = settings.as_map() else { return settings.clone() };
    let ours =
        entries.iter().filter(|(key, _)| declares(transform, key) || !all.iter().any(|other| declares(other, key)));
    Value::from(ours.map(|(key, value)| (key.clone(), value.clone())).collect::<Map>()).marked(settings.marks())
}

impl Step {
    /// This step at another level, with each top-level key of `settings` in place of its own.
    pub fn configured(&self, level: Level, settings: &Value) -> Result<Self, Diagnostic> {
        let Some(pack) = self.pack.as_ref().filter(|_| settings.members().next().is_some()) else {
            return Ok(Self { level, ..self.clone() });
        };
        let all = self.transforms.iter().map(|transform| &transform.settings).chain([settings]);
        let merged: Map = all.filter_map(Value::as_map).flatten().map(|(key, it)| (key.clone(), it.clone())).collect();
        let picked = self.uses.rsplit_once('#').map(|(_, name)| name);
        let transforms = transforms(pack, picked, &merged.into(), &Origin::default());
        let place = format!("the policy configuration of `{}`", self.name);
        Ok(Self { level, transforms: transforms.map_err(|error| error.within(place))?, ..self.clone() })
    }
}
