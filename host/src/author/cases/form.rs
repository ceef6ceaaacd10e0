//! The keys that a case may have, and what each must hold.

use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Path, Value};
use crate::yaml::Document;

/// What a value in a case must be.
enum Form {
    Text,
    Boolean,
    /// Any map. Only here may a value be unknown or secret.
    Values,
    OneOf(&'static [&'static str]),
    ListOf(&'static Form),
    /// A map with these keys, of which those named second must be there.
    Keys(&'static [(&'static str, Form)], &'static [&'static str]),
}

use Form::{Boolean, Keys, ListOf, OneOf, Text, Values};

const RESOURCE: Form = Keys(&[("type", Text), ("name", Text), ("props", Values), ("options", Values)], &["type"]);
const FINDING: Form = Keys(&[("rule", Text), ("path", Text), ("message", Text), ("decided", Boolean)], &["rule"]);
const EXPECT: Form = Keys(
    &[
        ("props", Values),
        ("options", Values),
        ("findings", ListOf(&FINDING)),
        ("notes", ListOf(&Keys(&[("path", Text), ("message", Text)], &[]))),
        ("omitted", Boolean),
        ("error", Text),
    ],
    &[],
);
const CASE: Form = Keys(
    &[
        ("name", Text),
        ("transform", Text),
        ("allow", ListOf(&OneOf(&["secrets", "programs"]))),
        ("with", Values),
        ("preview", Boolean),
        ("resource", RESOURCE),
        ("expect", EXPECT),
    ],
    &["resource"],
);

/// Refuses a `case` of the wrong form, pointing at the place in its `document`.
pub(super) fn check(case: &Value, document: &Document) -> Result<(), Diagnostic> {
    check_form(&CASE, case, &Path::default(), document)?;
    let expected = case.get("expect");
    if expected.is_some_and(|expect| expect.get("error").is_some() && expect.members().count() > 1) {
        let mixed = Diagnostic::new("a case that expects an `error` can expect nothing else");
        return Err(mixed.at(document.locate_key(&Path::from_iter(["expect", "error"]))));
    }
    Ok(())
}

fn check_form(form: &Form, value: &Value, path: &Path, document: &Document) -> Result<(), Diagnostic> {
    let place = if path.is_empty() { "a case".to_owned() } else { format!("`{path}`") };
    let wrong = |problem: &str| Diagnostic::new(format!("{place} {problem}")).at(document.locate(path));
    match (form, value.data()) {
        _ if value.is_secret() => Err(wrong("cannot be secret as a whole")),
        (Text, Data::Text(_)) | (Boolean, Data::Boolean(_)) | (Values, Data::Map(_)) => Ok(()),
        (OneOf(names), Data::Text(text)) if names.contains(&text.as_str()) => Ok(()),
        (OneOf(names), Data::Text(text)) => {
            Err(wrong(&format!("cannot be `{text}`")).suggest(text, names.iter().copied()))
        }
        (ListOf(form), Data::List(items)) => {
            items.iter().enumerate().try_for_each(|(index, item)| check_form(form, item, &path.join(index), document))
        }
        (Keys(keys, required), Data::Map(entries)) => {
            for (key, entry) in entries {
                let path = path.join(key.as_str());
                let Some((_, form)) = keys.iter().find(|(known, _)| known == key) else {
                    let unknown = Diagnostic::new(format!("unknown key `{key}` in {place}"));
                    return Err(unknown.suggest(key, keys.iter().map(|(key, _)| *key)).at(document.locate_key(&path)));
                };
                check_form(form, entry, &path, document)?;
            }
            let missing = required.iter().find(|key| !entries.contains_key(**key));
            missing.map_or(Ok(()), |key| Err(wrong(&format!("needs the key `{key}`"))))
        }
        _ => {
            let wanted = match form {
                Text | OneOf(_) => "text",
                Boolean => "a boolean",
                ListOf(_) => "a list",
                Values | Keys(..) => "a map",
            };
            Err(wrong(&format!("must be {wanted}, not {}", value.describe())))
        }
    }
}
