//! Refusing a policy or a binding that the API server would refuse.

use super::files::Written;
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::Shape;
use crate::model::ObjectType;
use crate::model::value::{Segment, Value};

pub(super) const GROUP: &str = "admissionregistration.k8s.io";

/// The words that a field of a policy or a binding may hold, by the field's name.
const WORDS: [(&str, &[&str]); 7] = [
    ("failurePolicy", &["Fail", "Ignore"]),
    ("matchPolicy", &["Exact", "Equivalent"]),
    ("operations", &["CREATE", "UPDATE", "DELETE", "CONNECT", "*"]),
    ("operator", &["In", "NotIn", "Exists", "DoesNotExist"]),
    ("reinvocationPolicy", &["Never", "IfNeeded"]),
    ("scope", &["Cluster", "Namespaced", "*"]),
    ("validationActions", &["Deny", "Warn", "Audit"]),
];

/// A slip in a field's name or in one of its words would make a policy match less, without a sign.
pub(super) fn check(written: &Written) -> Result<(), Diagnostic> {
    let shape =
        Shape::of_kind(ObjectType { group: GROUP, version: "", kind: written.text(&["kind"]) }).unwrap_or(Shape::Open);
    if let Some(misfit) = shape.misfits(&[], &written.value).first() {
        let hint = "the API server would refuse it too, unless it is newer than inlay";
        return Err(Diagnostic::new(misfit.cause()).hint(hint).at(written.locate(&misfit.path, None)));
    }
    if written.text(&["metadata", "name"]).is_empty() {
        return Err(Diagnostic::new("this has no `metadata.name`").at(written.locate(&[], None)));
    }
    let Some(mut wrong) = written.value.get("spec").and_then(wrong_word) else { return Ok(()) };
    wrong.way_back.push("spec".into());
    wrong.way_back.reverse();
    Err(wrong.diagnostic.at(written.locate(&wrong.way_back, None)))
}

struct WrongWord {
    diagnostic: Diagnostic,
    /// The path to its field, from the end.
    way_back: Vec<Segment>,
}

/// The first field in `value` that holds a word which it may not.
fn wrong_word(value: &Value) -> Option<WrongWord> {
    let below = |segment: Segment, mut wrong: WrongWord| {
        wrong.way_back.push(segment);
        wrong
    };
    if let Some(items) = value.as_list() {
        return items.iter().enumerate().find_map(|(index, item)| Some(below(index.into(), wrong_word(item)?)));
    }
    for (key, entry) in value.as_map()?.iter().filter(|(key, _)| *key != "matchLabels") {
        if let Some((_, words)) = WORDS.iter().find(|(field, _)| field == key)
            && let Some(word) = entry.members().chain([entry]).filter_map(Value::as_text).find(|it| !words.contains(it))
        {
            let diagnostic =
                Diagnostic::new(format!("`{key}` cannot be `{word}`")).suggest(word, words.iter().copied());
            return Some(WrongWord { diagnostic, way_back: vec![key.as_str().into()] });
        }
        if let Some(wrong) = wrong_word(entry) {
            return Some(below(key.as_str().into(), wrong));
        }
    }
    None
}
