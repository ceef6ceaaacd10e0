//! The Kubernetes objects in a document, as resources.

use rayon::prelude::*;

use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Path, Value};
use crate::model::{ObjectType, Resource};
use crate::yaml::stream;

/// The objects in the stream called `name`, with Lists taken apart.
pub fn objects_in(name: &str, text: &str) -> Result<Vec<Resource>, Diagnostic> {
    let documents = stream::split(name, text).into_par_iter().map(|chunk| {
        let parsed = chunk.parse()?;
        let Some(document) = parsed.value() else { return Ok(Vec::new()) };
        objects_of(document).map_err(|error| error.at(parsed.locate(&[])))
    });
    Ok(documents.collect::<Result<Vec<_>, _>>()?.concat())
}

/// The object that `document` is, or the items of a List.
pub fn objects_of(document: &Value) -> Result<Vec<Resource>, Diagnostic> {
    let found = find(document).map_err(|(_, diagnostic)| diagnostic)?;
    Ok(found.into_iter().map(|(_, resource)| resource).collect())
}

/// `NAMESPACE/NAME`, or `NAME` for an object that states no namespace.
pub fn own_name(object: &Value) -> String {
    let metadata = |key| object.under(&["metadata", key])?.spelling().filter(|text| !text.is_empty());
    let name = metadata("name").or_else(|| metadata("generateName")).unwrap_or_default();
    match metadata("namespace") {
        Some(namespace) => format!("{namespace}/{name}"),
        None => name.into_owned(),
    }
}

/// The document itself, or if it is a List its items, each with its place. An error comes with one too.
pub(super) fn find(document: &Value) -> Result<Vec<(Path, Resource)>, (Path, Diagnostic)> {
    let mut found = Vec::new();
    let is_empty = document.is_null() || document.as_map().is_some_and(|entries| entries.is_empty());
    if !is_empty {
        collect(document, Path::default(), None, &mut found)?;
    }
    Ok(found)
}

/// `implied` is the type of the items of a list such as `PodList`, which need not repeat it.
fn collect(
    value: &Value,
    path: Path,
    implied: Option<(&str, &str)>,
    found: &mut Vec<(Path, Resource)>,
) -> Result<(), (Path, Diagnostic)> {
    let text = |key| value.get(key).and_then(Value::as_text).filter(|text| !text.is_empty());
    let Some((api_version, kind)) =
        text("apiVersion").zip(text("kind")).or(implied).filter(|_| value.as_map().is_some())
    else {
        let cause = match value.as_map() {
            Some(_) => format!("it has no `{}`", if text("kind").is_none() { "kind" } else { "apiVersion" }),
            None => format!("it is {}", value.describe()),
        };
        let hint = "each document must be an object with `apiVersion` and `kind`, a List of them, or empty";
        return Err((path, Diagnostic::new(format!("this is not a Kubernetes object: {cause}")).hint(hint)));
    };
    let items = value.get("items").filter(|items| items.is_null() || items.as_list().is_some());
    if let Some((item_kind, items)) = kind.strip_suffix("List").zip(items) {
        let implied = Some((api_version, item_kind)).filter(|_| !matches!(item_kind, "" | "Resource"));
        let mut items = items.members().enumerate();
        return items.try_for_each(|(index, item)| collect(item, path.join("items").join(index), implied, found));
    }
    let name = own_name(value);
    let type_token = ObjectType::of(api_version, kind).type_token();
    let urn = format!("urn:inlay:manifest::{type_token}::{name}");
    found.push((path, Resource { urn, ..Resource::new(type_token, name, value.clone()) }));
    Ok(())
}
