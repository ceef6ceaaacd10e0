//! A step's `with`: each transform's share of it, checked against that transform's schema, and computed where it says so.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value as Json, json};

use super::facts::Facts;
use super::formula::Formula;
use super::halt::Halt;
use super::matcher::Types;
use super::origin::Origin;
use super::schema::Validator;
use super::{Cause, needs};
use crate::base::diagnostic::Diagnostic;
use crate::model::call::TransformDescription;
use crate::model::value::{Data, Map, Path, Segment, Value};

/// One transform of a pack, with its share of the step's settings.
#[derive(Clone)]
pub(super) struct Transform {
    pub description: Arc<TransformDescription>,
    pub types: Types,
    pub settings: Value,
    /// The texts in those that are not secret. Some may be paths.
    pub texts: Arc<HashSet<String>>,
    validator: Arc<Validator>,
}

impl Transform {
    /// Whether it is to be called for resources of this type.
    pub(super) fn takes(&self, type_token: &str) -> bool {
        self.types.include(type_token) && needs::can_be_met(&self.description, type_token)
    }
}

/// The transforms that a step runs, and their settings.
#[derive(Clone)]
pub(super) struct Settings {
    /// All of `with`.
    pub written: Value,
    /// The places in that which are computed, in document order.
    pub formulas: Vec<(Path, Arc<Formula>)>,
    /// What is computed is unknown in their shares.
    pub transforms: Vec<Transform>,
}

impl Settings {
    /// `written`, which is the `with` of the step at `origin`, for the `chosen` transforms.
    pub(super) fn new(
        chosen: &[Arc<TransformDescription>],
        written: &Value,
        origin: &Origin,
    ) -> Result<Self, Diagnostic> {
        let origin = origin.join("with");
        let mut transforms = Vec::new();
        for description in chosen {
            transforms.push(Transform {
                description: description.clone(),
                types: Types::new(&description.types),
                settings: Data::Null.into(),
                texts: Arc::default(),
                validator: validator_of(description, &origin)?,
            });
        }
        let formulas = Formula::all_in(written);
        let before_computing = filled(written, &formulas, vec![Some(Value::unknown()); formulas.len()]);
        Ok(Self {
            transforms: with_shares(transforms, &before_computing, &origin)?,
            written: written.clone(),
            formulas,
        })
    }

    /// Whether a transform has a setting called `key`.
    pub(super) fn declare(&self, key: &str) -> bool {
        self.transforms.iter().any(|transform| declares(&transform.description, key))
    }

    /// The transforms with their settings for `place`. Where the step `may_not_apply`, what fails to compute is unknown.
    pub(super) fn at(
        &self,
        facts: &Facts<'_>,
        place: &Value,
        may_not_apply: bool,
    ) -> Result<Cow<'_, [Transform]>, Halt> {
        if self.formulas.is_empty() {
            return Ok(Cow::Borrowed(&self.transforms));
        }
        let mut values = Vec::new();
        for (_, formula) in &self.formulas {
            values.push(match facts.compute(formula, place) {
                Err(halt) if halt.is_of_expression() && may_not_apply => Some(Value::unknown()),
                computed => computed?,
            });
        }
        let mut open_lists = Vec::new();
        for ((path, formula), value) in self.formulas.iter().zip(&values) {
            if let Some((Segment::Index(_), list)) = path.split_last()
                && formula.expression.may_be_none()
                && value.as_ref().is_some_and(Value::is_unknown)
            {
                open_lists.push(list);
            }
        }
        let mut computed = filled(&self.written, &self.formulas, values);
        // An unknown item that may be left out leaves the length of its list open.
        for path in open_lists {
            if let Some(list) = computed.at_mut(path) {
                *list = Value::unknown().marked(&list.marks_within());
            }
        }
        let transforms = with_shares(self.transforms.clone(), &computed, &Origin::default());
        transforms.map(Cow::Owned).map_err(|error| {
            let problem = format!("once it is computed, {}", error.cause());
            Cause::Expression { problem, hint: Some("check what `$cel` gives there".to_owned()) }.into()
        })
    }
}

/// A compiled schema takes over 100 KB, so all the steps of a process that run one transform share it.
fn validator_of(transform: &Arc<TransformDescription>, origin: &Origin) -> Result<Arc<Validator>, Diagnostic> {
    static COMPILED: Mutex<Vec<(Arc<TransformDescription>, Arc<Validator>)>> = Mutex::new(Vec::new());
    let mut compiled = COMPILED.lock();
    if let Some((_, validator)) = compiled.iter().find(|(known, _)| Arc::ptr_eq(known, transform)) {
        return Ok(validator.clone());
    }
    let no_settings = json!({"type": "object", "properties": {}, "additionalProperties": false});
    let validator = Arc::new(Validator::new(transform.settings.as_ref().unwrap_or(&no_settings), "`with`", origin)?);
    compiled.push((transform.clone(), validator.clone()));
    Ok(validator)
}

/// `written` with `values` in the places of its `formulas`. A setting that has no value is left out.
fn filled(written: &Value, formulas: &[(Path, Arc<Formula>)], values: Vec<Option<Value>>) -> Value {
    let mut settings = written.clone();
    // Backwards, so that leaving an item out moves none that is still to come.
    for ((path, _), value) in formulas.iter().zip(values).rev() {
        match (value, path.split_last()) {
            (Some(value), _) => {
                if let Some(place) = settings.at_mut(path) {
                    *place = value.marked(place.marks());
                }
            }
            (None, Some((last, holder))) => match (settings.at_mut(holder).map(Value::data_mut), last) {
                (Some(Data::Map(entries)), Segment::Key(key)) => drop(entries.shift_remove(key)),
                (Some(Data::List(items)), Segment::Index(index)) => drop(items.remove(*index)),
                _ => {}
            },
            (None, None) => settings = Map::new().into(),
        }
    }
    settings
}

/// `transforms`, each with its share of `settings`.
fn with_shares(
    mut transforms: Vec<Transform>,
    settings: &Value,
    origin: &Origin,
) -> Result<Vec<Transform>, Diagnostic> {
    let all: Vec<_> = transforms.iter().map(|transform| transform.description.clone()).collect();
    for transform in &mut transforms {
        transform.settings = share_of(settings, &transform.description, &all);
        transform.validator.check(&transform.settings, "`with`", origin)?;
        let mut texts = HashSet::new();
        add_public_texts(&transform.settings, &mut texts);
        transform.texts = Arc::new(texts);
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
