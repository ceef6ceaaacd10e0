//! `tags`: tags each cloud resource that takes tags, in its own shape, and requires some.

mod cloud;
mod known;

use std::collections::{BTreeMap, BTreeSet};

use inlay_sdk::{JsonSchema, Kind, Output, Outputs, Path, Resource, Result, TagShape, Tags, Transform, Value};
use serde::{Deserialize, Serialize};

use crate::cloud::Cloud;
use crate::known::{Known, Tag};

const REQUIRED: &str = "required-tag";
const INVALID: &str = "invalid-tag";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("minProperties" = 1))]
struct Settings {
    /// The tags to add, or Google's labels. A resource's own value wins.
    #[schemars(with = "BTreeMap<String, String>")]
    tags: BTreeMap<String, Value>,
    /// The keys that each resource must have. Its provider's default tags count.
    required: Vec<String>,
}

/// One item of a list of tags.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Item<'a> {
    key: &'a str,
    value: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    propagate_at_launch: Option<bool>,
}

fn transform(resource: &Resource, settings: &Settings) -> Result<Outputs> {
    let tagger = Tagger { resource, tags: resource.tags()?, cloud: Cloud::of(&resource.type_token()), settings };
    // Once a secret is read, edits are secret and messages are withheld. So it is read only if it must be, and last.
    let (mut own, mut defaults) = tagger.read(Value::clone);
    let is_hidden = own.has_secret && (tagger.tags.shape != TagShape::Map || tagger.cloud == Cloud::Azure);
    let outputs = (!is_hidden).then(|| tagger.add(&own));
    let mut said = BTreeSet::new();
    let added_is_secret = settings.tags.values().any(Value::is_secret);
    let has_secret = own.has_secret || defaults.has_secret || added_is_secret;
    tagger.judge(&own, &defaults, (Value::clone, !has_secret), &mut said)?;
    if has_secret {
        (own, defaults) = tagger.read(Value::reveal);
        tagger.judge(&own, &defaults, (Value::reveal, true), &mut said)?;
    }
    Ok(outputs.unwrap_or_else(|| tagger.add(&own)))
}

struct Tagger<'a> {
    resource: &'a Resource,
    tags: Tags,
    cloud: Cloud,
    settings: &'a Settings,
}

type View = fn(&Value) -> Value;

impl Tagger<'_> {
    /// The resource's own tags, and its provider's.
    fn read(&self, view: View) -> (Known, Known) {
        let Tags { path, shape, defaults } = &self.tags;
        (
            Known::of(&view(&self.resource.props().at(path)), *shape, path),
            Known::of(&view(defaults), TagShape::Map, path),
        )
    }

    fn add(&self, own: &Known) -> Outputs {
        let (Tags { path, shape, .. }, mut outputs) = (&self.tags, Outputs::new());
        for (key, value) in &self.settings.tags {
            let found = own.get(key, self.cloud);
            outputs = match shape {
                TagShape::Map if found.is_none_or(|tag| tag.key == *key) => outputs.set_default(path.key(key), value),
                _ if found.is_some() => outputs,
                _ if own.has_unknown => return Outputs::new().set(path, Output::<()>::unknown()),
                _ => {
                    let propagate_at_launch = (*shape == TagShape::PropagatingList).then_some(true);
                    outputs.append(path, Item { key, value, propagate_at_launch })
                }
            };
        }
        outputs
    }

    /// Reports what has not been `said`. What is missing or undecided can be told only in the last pass.
    fn judge(
        &self,
        own: &Known,
        defaults: &Known,
        (view, is_last): (View, bool),
        said: &mut BTreeSet<Path>,
    ) -> Result<()> {
        let (resource, path) = (self.resource, &self.tags.path);
        let mut added = Vec::new();
        for (key, value) in self.settings.tags.iter().filter(|(key, _)| own.get(key, self.cloud).is_none()) {
            let value = view(value);
            let text =
                (value.kind() == Kind::Text).then(|| value.read::<String>()).transpose()?.and_then(Output::known);
            added.push(Tag {
                key: key.clone(),
                value: text,
                is_unknown: value.kind() == Kind::Unknown,
                path: path.key(key),
            });
        }
        for Tag { key, value, is_unknown, path } in own.tags.iter().chain(&added) {
            match self.cloud.objection_to_key(key).or_else(|| self.cloud.objection_to_value(value.as_ref()?)) {
                Some(rule) if said.insert(path.clone()) => {
                    resource.violation(INVALID, path, format!("`{key}`: {rule}"))
                }
                // Only Google refuses values that people are likely to have.
                None if *is_unknown && is_last && self.cloud == Cloud::Google => resource.undecided(INVALID, path),
                _ => {}
            }
        }
        if !is_last {
            return Ok(());
        }
        let all = || own.tags.iter().chain(&added).chain(&defaults.tags);
        let keys: BTreeSet<_> = all().filter(|tag| !tag.is_unknown).map(|tag| &tag.key).collect();
        if keys.len() > self.cloud.most_tags() {
            resource.violation(INVALID, path, format!("a resource has at most {} tags", self.cloud.most_tags()));
        }
        for required in &self.settings.required {
            // An unknown value may turn out to be absent.
            let found: Vec<_> = all().filter(|tag| self.cloud.is_same_key(&tag.key, required)).collect();
            if found.iter().any(|tag| !tag.is_unknown)
                || self.settings.tags.get(required).is_some_and(|it| it.kind() != Kind::Unknown)
            {
                continue;
            }
            if !found.is_empty() || own.has_unknown || defaults.has_unknown {
                resource.undecided(REQUIRED, path);
            } else {
                resource.violation(REQUIRED, path, format!("the tag `{required}` is missing"));
            }
        }
        Ok(())
    }
}

fn described() -> Transform {
    Transform::new("tags", transform)
        .summary("Adds and requires tags on AWS and Azure, and labels on Google Cloud")
        .types(["aws:*", "aws-native:*", "azure-native:*", "gcp:*"])
        .needs_tags()
        .rule(REQUIRED, "each required tag must be there")
        .rule(INVALID, "the cloud must take each tag")
}

inlay_sdk::pack!("tags", [described()]);
