//! Refusing a policy or a binding that the API server would refuse.

use super::files::Written;
use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::Shape;
use crate::model::ObjectType;
use crate::model::value::{Path, Value};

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
    let mut pending = Vec::from_iter(written.value.get("spec").map(|it| (Path::from_iter(["spec"]), it)));
    while let Some((path, value)) = pending.pop() {
        pending.extend(value.as_list().into_iter().flatten().enumerate().map(|(index, it)| (path.join(index), it)));
        for (key, entry) in value.as_map().into_iter().flatten().filter(|(key, _)| *key != "matchLabels") {
            let path = path.join(key.as_str());
            let words = WORDS.iter().find(|(field, _)| field == key).map_or(&[][..], |(_, words)| words);
            let mut texts = entry.members().chain([entry]).filter_map(Value::as_text);
            if let Some(wrong) = texts.find(|text| !words.is_empty() && !words.contains(text)) {
                let unknown = Diagnostic::new(format!("`{key}` cannot be `{wrong}`"));
                return Err(unknown.suggest(wrong, words.iter().copied()).at(written.locate(&path, None)));
            }
            pending.push((path, entry));
        }
    }
    Ok(())
}
