//! What becomes of an object when the API server decodes it.

use super::{defaults, quantity};
use crate::kubernetes::shape::Shape;
use crate::model::value::{Data, Map, Marks, Source, Value};

/// The fields that Go keeps as a plain boolean or number, and so leaves out when they are false or 0.
const DROPPED_WHEN_ZERO: [&str; 21] = [
    "chapAuthDiscovery",
    "chapAuthSession",
    "failureThreshold",
    "globalDefault",
    "healthCheckNodePort",
    "hostIPC",
    "hostNetwork",
    "hostPID",
    "hostPort",
    "initialDelaySeconds",
    "minReadySeconds",
    "nodePort",
    "paused",
    "periodSeconds",
    "publishNotReadyAddresses",
    "readOnly",
    "stdin",
    "stdinOnce",
    "successThreshold",
    "timeoutSeconds",
    "tty",
];
/// Most texts are plain too. These are pointers, so an empty one stays.
const KEPT_WHEN_EMPTY: [&str; 7] = [
    "apiGroup",
    "appProtocol",
    "ingressClassName",
    "runtimeClassName",
    "service",
    "storageClassName",
    "volumeAttributesClassName",
];

/// `value`, which has this `shape`, decoded and with its defaults.
pub(super) fn decoded(value: &Value, shape: Shape) -> Value {
    // The schemas in a definition are large, and have no defaults.
    if matches!(shape, Shape::Open) || shape.name() == "apiextensions.JSONSchemaProps" {
        return value.clone();
    }
    match value.data() {
        // Labels and their like are most of an object's keys.
        Data::Map(entries) if shape.name() == "{}text" && entries.values().all(|it| it.as_text().is_some()) => {
            value.clone()
        }
        Data::Map(_) | Data::List(_) => Value::lazy(Undecoded { written: value.clone(), shape }),
        _ if shape.name() != "quantity" => value.clone(),
        _ => match value.spelling() {
            Some(text) => {
                Value::from(quantity::respelt(&text).unwrap_or_else(|| text.into_owned())).marked(value.marks())
            }
            None => value.clone(),
        },
    }
}

/// A map or a list. Policies look into few of an object's, so each is decoded when it is first read.
struct Undecoded {
    written: Value,
    shape: Shape,
}

impl Source for Undecoded {
    fn decode(&self) -> (Data, Marks) {
        let data = match self.written.as_map() {
            Some(entries) => Data::Map(decoded_map(entries, &self.shape)),
            None => {
                let shape = self.shape.item();
                Data::List(self.written.members().map(|item| decoded(item, shape.clone())).collect())
            }
        };
        (data, self.written.marks().clone())
    }
}

fn decoded_map(written: &Map, shape: &Shape) -> Map {
    let mut entries = written.clone();
    entries.retain(|_, value| !value.is_null());
    if let Some(fields) = shape.fields() {
        entries.retain(|key, value| fields.get(key.as_str()).is_none_or(|spelling| !is_dropped(key, spelling, value)));
        defaults::fill_in(shape.name(), &mut entries);
        for (key, spelling) in fields.iter().filter(|(_, spelling)| spelling.starts_with('+')) {
            if !entries.contains_key(*key) {
                entries.insert((*key).to_owned(), zero_of(&Shape::BuiltIn(spelling)));
            }
        }
    }
    for (key, schema) in shape.schema().and_then(|schema| schema.get("properties")?.as_map()).into_iter().flatten() {
        if let Some(default) = schema.get("default") {
            entries.entry(key.clone()).or_insert_with(|| default.clone());
        }
    }
    // A field that the table lacks may be one of a newer Kubernetes, so it stays.
    for (key, value) in &mut entries {
        *value = decoded(value, shape.entry(key).unwrap_or(Shape::Open));
    }
    entries
}

fn is_dropped(key: &str, spelling: &str, value: &Value) -> bool {
    match value.data() {
        _ if spelling.starts_with('+') => false,
        Data::Boolean(false) => DROPPED_WHEN_ZERO.contains(&key),
        Data::Number(number) => number.as_f64() == Some(0.0) && DROPPED_WHEN_ZERO.contains(&key),
        Data::Text(text) => text.is_empty() && !KEPT_WHEN_EMPTY.contains(&key),
        Data::List(items) => items.is_empty(),
        Data::Map(entries) => entries.is_empty() && spelling.contains("{}"),
        _ => false,
    }
}

fn zero_of(shape: &Shape) -> Value {
    match shape.name() {
        "text" => "".into(),
        "bool" => false.into(),
        "int" | "number" => Data::Number(0.into()).into(),
        _ => Map::new().into(),
    }
}
