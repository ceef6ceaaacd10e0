//! What a step does with the resources that it matches.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::matcher::Types;
use super::origin::Origin;
use super::schema;
use crate::base::diagnostic::Diagnostic;
use crate::model::call::{Call, Description, Effects, Grants, TransformDescription};
use crate::model::value::{Map, Value};
use crate::pack::{Cancellation, Failed, Limits, Pack};

/// What a step does.
#[derive(Clone)]
pub(super) enum Action {
    /// It calls a pack.
    Transform(PackCalls),
    /// It calls the built-in `omit`. That leaves out all that it matches, which is known before a chart is rendered.
    Omit(PackCalls),
    /// It selects the charts whose unknown and secret inputs the run is to follow to their children.
    CarryOutputs,
}

impl Action {
    pub(super) fn calls(&self) -> Option<&PackCalls> {
        match self {
            Self::Transform(calls) | Self::Omit(calls) => Some(calls),
            Self::CarryOutputs => None,
        }
    }
}

/// What steps need of a [`Pack`], so that they can be tested without WebAssembly.
pub(super) trait Callable: Send + Sync {
    fn digest(&self) -> &str;
    fn description(&self) -> &Description;
    fn transform(&self, call: Call, settings: &Value, limits: Limits, stop: &Cancellation) -> Result<Effects, Failed>;
}

impl Callable for Pack {
    fn digest(&self) -> &str {
        self.digest()
    }

    fn description(&self) -> &Description {
        self.description()
    }

    fn transform(&self, call: Call, settings: &Value, limits: Limits, stop: &Cancellation) -> Result<Effects, Failed> {
        self.transform(call, settings, limits, stop)
    }
}

/// The calls that a step makes into its pack.
#[derive(Clone)]
pub(super) struct PackCalls {
    pub pack: Arc<dyn Callable>,
    pub transforms: Vec<Transform>,
    pub grants: Grants,
    pub limits: Limits,
}

/// One transform of a pack, with its share of the step's settings.
#[derive(Clone)]
pub(super) struct Transform {
    pub description: Arc<TransformDescription>,
    pub types: Types,
    pub settings: Value,
    /// The texts in those that are not secret. Some may be paths.
    pub texts: Arc<HashSet<String>>,
}

impl PackCalls {
    /// The same calls, with each top-level key of `overrides` in place of that of the settings.
    pub(super) fn with_overrides(&self, overrides: &Value) -> Result<Self, Diagnostic> {
        let mut merged = Map::new();
        for settings in self.transforms.iter().map(|transform| &transform.settings).chain([overrides]) {
            merged.extend(settings.as_map().cloned().unwrap_or_default());
        }
        let chosen: Vec<_> = self.transforms.iter().map(|transform| transform.description.clone()).collect();
        Ok(Self { transforms: with_settings(&chosen, &merged.into(), &Origin::default())?, ..self.clone() })
    }
}

/// The transforms that the step at `origin` runs: the `picked` one or else all, with their `settings` checked.
pub(super) fn transforms(
    pack: &dyn Callable,
    picked: Option<&str>,
    settings: &Value,
    origin: &Origin,
) -> Result<Vec<Transform>, Diagnostic> {
    let all = &pack.description().transforms;
    let Some(name) = picked else { return with_settings(all, settings, origin) };
    let Some(found) = all.iter().find(|transform| transform.name == name) else {
        let unknown = Diagnostic::new(format!("the pack has no transform called `{name}`"));
        return Err(origin.join("uses").blame(unknown.suggest(name, all.iter().map(|it| it.name.as_str()))));
    };
    with_settings(std::slice::from_ref(found), settings, origin)
}

fn with_settings(
    chosen: &[Arc<TransformDescription>],
    settings: &Value,
    origin: &Origin,
) -> Result<Vec<Transform>, Diagnostic> {
    let no_settings = json!({"type": "object", "properties": {}, "additionalProperties": false});
    let mut transforms = Vec::new();
    for description in chosen {
        let settings = share_of(settings, description, chosen);
        schema::check(
            description.settings.as_ref().unwrap_or(&no_settings),
            &settings,
            "`with`",
            &origin.join("with"),
        )?;
        let mut texts = HashSet::new();
        add_public_texts(&settings, &mut texts);
        transforms.push(Transform {
            texts: Arc::new(texts),
            types: Types::new(&description.types),
            description: description.clone(),
            settings,
        });
    }
    Ok(transforms)
}

fn add_public_texts(value: &Value, texts: &mut HashSet<String>) {
    if value.is_secret() {
        return;
    }
    texts.extend(value.as_text().map(str::to_owned));
    for member in value.members() {
        add_public_texts(member, texts);
    }
}

/// The settings for one of a step's transforms: all of them, less those that only the others declare.
fn share_of(settings: &Value, transform: &TransformDescription, all: &[Arc<TransformDescription>]) -> Value {
    let Some(entries) = settings.as_map() else { return settings.clone() };
    let mut share = entries.clone();
    share.retain(|key, _| declares(transform, key) || !all.iter().any(|other| declares(other, key)));
    Value::from(share).marked(settings.marks())
}

fn declares(transform: &TransformDescription, key: &str) -> bool {
    let properties = transform.settings.as_ref().and_then(|schema| schema.get("properties"));
    properties.and_then(Json::as_object).is_some_and(|properties| properties.contains_key(key))
}
