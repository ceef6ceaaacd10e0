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

/// The place of each object in `document`.
pub fn paths_of_objects(document: &Value) -> Vec<Path> {
    find(document).unwrap_or_default().into_iter().map(|(path, _)| path).collect()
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

/// `implied` is the type of the list that holds `value`, for an item that does not state its own.
fn collect(
    value: &Value,
    path: Path,
    implied: Option<(&str, &str)>,
    found: &mut Vec<(Path, Resource)>,
) -> Result<(), (Path, Diagnostic)> {
    let stated = stated_type(value, implied);
    if let Some(items) = items_of(value) {
        let implied = stated.map(|(api_version, kind)| (api_version, kind.strip_suffix("List").unwrap_or(kind)));
        let implied = implied.filter(|(_, kind)| !matches!(*kind, "" | "Resource"));
        let mut items = items.iter().enumerate();
        return items.try_for_each(|(index, item)| collect(item, path.join("items").join(index), implied, found));
    }
    let Some((api_version, kind)) = stated else {
        let cause = match value.as_map() {
            Some(_) => format!("it has no `{}`", if text(value, "kind").is_none() { "kind" } else { "apiVersion" }),
            None => format!("it is {}", value.describe()),
        };
        let hint = "each document must be an object with `apiVersion` and `kind`, a List of them, or empty";
        return Err((path, Diagnostic::new(format!("this is not a Kubernetes object: {cause}")).hint(hint)));
    };
    let object_type = ObjectType::of(api_version, kind);
    // kubectl would take the version that the cluster prefers, which a step's `type` cannot be held against.
    if matches!(object_type.version, "" | "__internal") {
        let unversioned = Diagnostic::new("this `apiVersion` names no version");
        return Err((path.join("apiVersion"), unversioned.hint("write it in full, such as `v1` or `apps/v1`")));
    }
    let (name, type_token) = (own_name(value), object_type.type_token());
    let urn = format!("urn:inlay:manifest::{type_token}::{name}");
    found.push((path, Resource { urn, ..Resource::new(type_token, name, value.clone()) }));
    Ok(())
}

/// The items, if `value` is a list. kubectl, Helm and the provider unpack `items` whatever the `kind` beside it.
///
/// The provider creates an object whose `items` are null, and so does kubectl if a list holds it.
fn items_of(value: &Value) -> Option<&[Value]> {
    let items = value.get("items")?;
    let is_empty_list = items.is_null() && text(value, "kind").is_some_and(|kind| kind.ends_with("List"));
    if is_empty_list { Some(&[]) } else { items.as_list() }
}

/// The `apiVersion` and `kind` of `value`. What is `implied` holds only if nothing that it states says otherwise.
fn stated_type<'a>(value: &'a Value, implied: Option<(&'a str, &'a str)>) -> Option<(&'a str, &'a str)> {
    value.as_map()?;
    let (api_version, kind) = (text(value, "apiVersion"), text(value, "kind"));
    let agrees = |implied: &(&str, &str)| {
        api_version.is_none_or(|own| own == implied.0) && kind.is_none_or(|own| own == implied.1)
    };
    api_version.zip(kind).or(implied.filter(agrees))
}

fn text<'a>(value: &'a Value, key: &str) -> Option<&'a str> {
    value.get(key).and_then(Value::as_text).filter(|text| !text.is_empty())
}
