//! Values that take the place of a chart's unknown or secret ones.

use sha2::{Digest, Sha256};

use crate::model::value::{Data, Map, Marks, Path, Segment, Value};

/// Lower-case letters and digits after a letter pass for a name, a label, a tag and a host alike.
const PREFIX: &str = "inlay7x";

/// The two stand-ins for an unknown. They differ in length too, for templates that cut or pad.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Variant {
    First,
    Second,
}

/// Whether the input at `path` goes into the objects. The others, such as a repository's password, only find the chart.
pub(super) fn is_rendered(path: &[Segment]) -> bool {
    matches!(path.first(), Some(Segment::Key(key)) if matches!(key.as_str(), "values" | "objs" | "yaml" | "valueYamlFiles"))
}

/// Whether `path` lies inside the chart's values, or inside one of a group's objects.
fn is_swappable(path: &[Segment]) -> bool {
    matches!(path, [Segment::Key(key), _, ..] if key == "values")
        || matches!(path, [Segment::Key(key), _, _, ..] if key == "objs")
}

fn text(path: &Path, variant: Variant) -> Value {
    let digest = hex::encode(Sha256::digest(path.to_string()));
    format!("{PREFIX}{}", if variant == Variant::First { &digest[..9] } else { &digest[9..22] }).into()
}

/// A stand-in for the unknown at `path`, of the type that the chart's default there has, or else text.
pub(super) fn for_unknown(path: &Path, defaults: Option<&Value>, variant: Variant) -> Option<Value> {
    let default =
        defaults.filter(|_| is_swappable(path) && path[0] == "values".into()).and_then(|it| it.at(&path[1..]));
    let (first, text) = (variant == Variant::First, text(path, variant));
    is_swappable(path).then(|| match default.map(Value::data) {
        Some(Data::Boolean(_)) => first.into(),
        // Both can be a port or a count.
        Some(Data::Number(_)) => Data::Number(if first { 47 } else { 8_623 }.into()).into(),
        Some(Data::List(_)) => vec![text; if first { 1 } else { 2 }].into(),
        Some(Data::Map(_)) => Map::from_iter([(text.as_text().unwrap_or_default().to_owned(), text.clone())]).into(),
        _ => text,
    })
}

/// Another value of the same type as the one at `path`.
pub(super) fn for_known(path: &Path, known: &Value) -> Option<Value> {
    match known.data() {
        _ if !is_swappable(path) => None,
        Data::Boolean(truth) => Some((!truth).into()),
        Data::Number(number) => Some(Data::Number(if number.as_u64() == Some(47) { 8_623 } else { 47 }.into()).into()),
        _ => Some(text(path, Variant::Second)),
    }
}

/// Makes unknown whatever still shows a stand-in's text. Comparing has found them all unless renderings vary.
pub(super) fn erase(value: &mut Value, marks: &Marks) {
    let shows = |value: &Value| {
        value.as_text().is_some_and(|text| text.contains(PREFIX))
            || value.as_map().is_some_and(|entries| entries.keys().any(|key| key.contains(PREFIX)))
    };
    value.change_where(&shows, &mut |found| *found = Value::new(Data::Unknown, found.marks_within().and(marks)));
}
