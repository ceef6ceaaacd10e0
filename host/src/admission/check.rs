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
    written.value.get("spec").map_or(Ok(()), |spec| check_words(written, spec, &mut vec!["spec".into()]))
}

/// Refuses the first field in `value`, which lies at `path`, that holds a word which it may not.
fn check_words(written: &Written, value: &Value, path: &mut Vec<Segment>) -> Result<(), Diagnostic> {
    for (index, item) in value.as_list().into_iter().flatten().enumerate() {
        path.push(index.into());
        check_words(written, item, path)?;
        path.pop();
    }
    for (key, entry) in value.as_map().into_iter().flatten().filter(|(key, _)| *key != "matchLabels") {
        path.push(key.as_str().into());
        if let Some((_, words)) = WORDS.iter().find(|(field, _)| field == key)
            && let Some(word) = entry.members().chain([entry]).filter_map(Value::as_text).find(|it| !words.contains(it))
        {
            let unknown = Diagnostic::new(format!("`{key}` cannot be `{word}`"));
            return Err(unknown.suggest(word, words.iter().copied()).at(written.locate(path, None)));
        }
        check_words(written, entry, path)?;
        path.pop();
    }
    Ok(())
}
