//! The values with which each unknown input of a chart is tried.
//!
//! A template can print a value, test whether it is empty, or compare it. Two stand-ins show where it is printed, an
//! empty value shows the tests, and what it is compared with shows the other branches.

use std::collections::BTreeSet;

use super::hints::Hints;
use super::stand_in::{self, NUMBERS, number};
use super::templates::{Comparand, Templates};
use crate::model::value::{Data, Map, Marks, Path, Segment, Value};

/// The most values for one unknown. Each costs a rendering.
pub(super) const MAX_PROBES: usize = 32;
/// Templates that pass a map round could name keys below it without end.
const MAX_DEPTH: usize = 12;

/// An unknown input, or a part of one.
pub(super) struct Unknown {
    pub path: Path,
    pub marks: Marks,
    /// Without repeats. The first is to stand in the preview, and the second is the likeliest to render.
    pub probes: Vec<Value>,
    /// One that a template compares it with.
    pub compared: Option<Value>,
    /// Whether it is a map whose keys are tried by themselves. A schema may allow it no others.
    pub has_parts: bool,
}

/// What tells which values are worth a try.
#[derive(Default)]
pub(super) struct Prober {
    pub hints: Hints,
    pub templates: Templates,
    /// The known pieces of an unknown `yaml`.
    pub yaml_pieces: Option<Vec<String>>,
}

impl Prober {
    /// The unknown at `path` of `inputs`, and then its parts. There are none if nothing can stand in for it.
    pub(super) fn unknowns_at(&self, inputs: &Value, path: &Path) -> Vec<Unknown> {
        let marks = inputs.marks_along(path);
        let texts = stand_in::texts(path).map(Value::from);
        let (probes, compared) = match (&path[..], &self.yaml_pieces) {
            ([Segment::Key(key)], _) if key == "namespace" => {
                (vec![stand_in::NAMESPACE.into(), texts[1].clone()], self.compared(inputs, &["Namespace"]))
            }
            ([Segment::Key(key)], Some(pieces)) if key == "yaml" => {
                (stand_in::texts(path).map(|text| pieces.join(&text).into()).into(), Vec::new())
            }
            _ if !stand_in::is_swappable(path) => return Vec::new(),
            _ if path[0] == "objs".into() => (texts.into(), Vec::new()),
            _ => return self.among_values(inputs, path, &marks),
        };
        vec![Unknown::new(path, marks, probes, compared)]
    }

    fn among_values(&self, inputs: &Value, path: &Path, marks: &Marks) -> Vec<Unknown> {
        let keys: Vec<_> = path[1..].iter().filter_map(key_of).collect();
        let default = self.hints.default_at(&path[1..]);
        let mut keys_below = BTreeSet::new();
        if path.len() < MAX_DEPTH && default.is_none_or(|default| default.as_map().is_some()) {
            keys_below = self.templates.keys_below(&keys);
            keys_below.extend(default.and_then(Value::as_map).into_iter().flat_map(Map::keys).cloned());
        }
        if keys_below.is_empty() {
            let is_boolean = matches!(default.map(Value::data), Some(Data::Boolean(_)));
            let mut compared = if is_boolean { Vec::new() } else { self.compared(inputs, &keys) };
            compared.extend(self.hints.named_at(&path[1..]));
            return vec![Unknown::new(path, marks.clone(), by_type(path, default), compared)];
        }
        let whole = Unknown::new(path, marks.clone(), by_type(path, Some(&Map::new().into())), Vec::new());
        let mut unknowns = vec![Unknown { has_parts: true, ..whole }];
        for key in keys_below {
            unknowns.extend(self.among_values(inputs, &path.join(key.as_str()), marks));
        }
        unknowns
    }

    /// Values on either side of each comparison of the value at `keys`.
    fn compared(&self, inputs: &Value, keys: &[&str]) -> Vec<Value> {
        let mut probes = Vec::new();
        for comparand in self.templates.compared_with(keys) {
            match comparand {
                Comparand::Text(text) => {
                    probes.push(text.as_str().into());
                    probes.extend(text.parse().ok().map(number));
                }
                Comparand::Number(it) => probes.extend([it, it.saturating_add(1), it.saturating_sub(1)].map(number)),
                Comparand::Versions(constraint) => {
                    let words = constraint.split(|it: char| !it.is_ascii_digit() && it != '.');
                    let named = words.filter(|word| word.contains('.')).map(|word| word.trim_matches('.'));
                    probes.extend(named.chain(["0.0.1", "999.0.0"]).map(Value::from));
                }
                Comparand::Value(keys) => {
                    let path: Path = keys.iter().map(String::as_str).collect();
                    let stated = inputs.get("values").and_then(|values| values.at(&path));
                    let other = stated.or(self.hints.default_at(&path));
                    // One that is only tested beside it is no comparand, and most of those are booleans.
                    let is_comparable = |it: &&Value| matches!(it.data(), Data::Text(_) | Data::Number(_));
                    probes.extend(other.filter(is_comparable).cloned());
                }
            }
        }
        probes
    }
}

impl Unknown {
    fn new(path: &Path, marks: Marks, own: Vec<Value>, compared: Vec<Value>) -> Self {
        let first_compared = compared.iter().find(|probe| !is_empty(probe)).cloned();
        let mut probes = Vec::new();
        for probe in own.into_iter().chain(compared) {
            if !probes.contains(&probe) {
                probes.push(probe);
            }
        }
        Self { path: path.clone(), marks, probes, compared: first_compared, has_parts: false }
    }
}

fn key_of(segment: &Segment) -> Option<&str> {
    let Segment::Key(key) = segment else { return None };
    Some(key)
}

/// The probes for a value of the type that `default` has.
fn by_type(path: &Path, default: Option<&Value>) -> Vec<Value> {
    let [first, second] = stand_in::texts(path);
    let entry = |key: &str, text: &str| Value::from(Map::from_iter([(key.to_owned(), text.into())]));
    let Some(default) = default.cloned() else {
        // A null stands for leaving it unset, and the maps for what is read by keys that no template spells out.
        let others = [number(NUMBERS[0]), number(0), true.into(), false.into(), entry(&first, &first)];
        return [first.into(), Data::Null.into(), second.into(), "".into()].into_iter().chain(others).collect();
    };
    match default.data() {
        Data::Boolean(_) => vec![true.into(), default, false.into()],
        Data::Number(_) => vec![number(NUMBERS[0]), default, number(NUMBERS[1]), number(0), number(1)],
        Data::Map(_) => vec![entry(&first, &first), default, entry(&second, &second)],
        Data::List(_) => {
            let lists = [vec![second.as_str().into(); 2], vec![entry("name", &first)], Vec::new()].map(Value::from);
            [vec![Value::from(first)].into(), default].into_iter().chain(lists).collect()
        }
        _ => vec![first.into(), default, second.into(), "".into()],
    }
}

/// Whether a template takes `value` for false.
pub(super) fn is_empty(value: &Value) -> bool {
    match value.data() {
        Data::Boolean(truth) => !truth,
        Data::Number(number) => number.as_f64() == Some(0.0),
        Data::Text(text) => text.is_empty(),
        _ => value.members().next().is_none(),
    }
}
