//! Values that take the place of a chart's unknown or secret ones.

use sha2::{Digest, Sha256};

use crate::model::value::{Data, Marks, Path, Segment, Value};

/// Lower-case letters and digits after a letter pass for a name, a label, a tag and a host alike.
const PREFIX: &str = "inlay7x";
/// The lengths of what follows it. They differ, for templates that cut or pad.
const LENGTHS: [usize; 2] = [9, 13];

/// Two numbers that can be a port or a count.
pub(super) const NUMBERS: [i64; 2] = [47, 8_623];
/// What stands for an unknown namespace. It shows in the names of the children.
pub(super) const NAMESPACE: &str = "unknown-namespace";

/// Whether the input at `path` goes into the objects. The others, such as a repository's password, only find the chart.
pub(super) fn is_rendered(path: &[Segment]) -> bool {
    matches!(path.first(), Some(Segment::Key(key)) if matches!(key.as_str(), "values" | "objs" | "valueYamlFiles"))
}

/// Whether `path` lies inside the chart's values, or inside one of a group's objects.
pub(super) fn is_swappable(path: &[Segment]) -> bool {
    matches!(path, [Segment::Key(key), _, ..] if key == "values")
        || matches!(path, [Segment::Key(key), _, _, ..] if key == "objs")
}

/// Two texts that stand for the input at `path`, and for no other.
pub(super) fn texts(path: &Path) -> [String; 2] {
    let digest = hex::encode(Sha256::digest(path.to_string()));
    let (first, rest) = digest.split_at(LENGTHS[0]);
    [first, &rest[..LENGTHS[1]]].map(|digits| format!("{PREFIX}{digits}"))
}

pub(super) fn number(number: i64) -> Value {
    Data::Number(number.into()).into()
}

/// Another value of the same type as the one at `path`.
pub(super) fn for_known(path: &Path, known: &Value) -> Option<Value> {
    match known.data() {
        _ if !is_swappable(path) => None,
        Data::Boolean(truth) => Some((!truth).into()),
        Data::Number(known) => NUMBERS.into_iter().find(|other| known.as_i64() != Some(*other)).map(number),
        _ => Some(texts(path)[1].as_str().into()),
    }
}

/// Whether `text` holds a stand-in.
pub(super) fn shows_in(text: &str) -> bool {
    text.contains(PREFIX)
}

/// `name` with a `?` for each stand-in.
pub(super) fn blanked(name: &str) -> String {
    let mut pieces = name.split(PREFIX);
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |name, piece| name + "?" + piece.trim_start_matches(|it: char| it.is_ascii_hexdigit()))
}

/// Makes unknown whatever still shows a stand-in's text. Comparing has found them all unless renderings vary.
pub(super) fn erase(value: &mut Value, marks: &Marks) {
    let shows = |value: &Value| {
        value.as_text().is_some_and(shows_in) || value.as_map().is_some_and(|map| map.keys().any(|key| shows_in(key)))
    };
    value.change_where(&shows, &mut |found| *found = Value::new(Data::Unknown, found.marks_within().and(marks)));
}
