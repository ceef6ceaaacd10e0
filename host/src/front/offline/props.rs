//! A resource's properties, as the engine would show them to a transform.

use super::expression::Expressions;
use crate::base::diagnostic::Diagnostic;
use crate::model::ObjectType;
use crate::model::value::{Data, Map, Marks, Path, Value};
use crate::steps::TRANSFORMS_TYPE;

/// The properties that are `written` at `path`, for a resource of this type.
pub(super) fn evaluate(
    type_token: &str,
    written: Option<&Value>,
    path: &Path,
    expressions: &Expressions<'_>,
) -> Result<Value, Diagnostic> {
    let given = match written {
        Some(written) if !written.is_null() => expressions.evaluate(written, path)?,
        _ => Map::new().into(),
    };
    // Without the provider's schema, not even their names can be told. Steps, though, must be known to be loaded.
    if given.is_unknown() && type_token != TRANSFORMS_TYPE {
        return Ok(given);
    }
    let Some(entries) = given.as_map() else {
        let wrong = Diagnostic::new(format!("`properties` must be a map, not {}", given.describe()));
        return Err(wrong.at(expressions.program.document.locate(path)));
    };
    // Pulumi's SDK leaves nulls out, and a mark on the whole map passes to each key.
    let mut props: Map = entries.iter().map(|(key, it)| (key.clone(), it.clone().marked(given.marks()))).collect();
    props.retain(|_, value| !value.is_null());
    props.values_mut().for_each(drop_nulls);
    if let Some(ObjectType { group, version, kind }) = ObjectType::parse(type_token) {
        let api_version = if group == "core" { version.to_owned() } else { format!("{group}/{version}") };
        props.insert("apiVersion".to_owned(), api_version.into());
        props.insert("kind".to_owned(), kind.strip_suffix("Patch").unwrap_or(kind).into());
    }
    Ok(props.into())
}

/// Takes the dependencies off every value. The engine tells a stack transform only what a whole resource depends on.
pub(super) fn drop_dependencies(value: &mut Value) {
    value.change_where(&|inner| !inner.marks().dependencies.is_empty(), &mut |found| {
        *found = Value::new(found.data().clone(), Marks { secret: found.is_secret(), ..Marks::default() });
        drop_dependencies(found);
    });
}

/// Takes null entries out of every map, as the Go SDK does when it sends properties.
pub(super) fn drop_nulls(value: &mut Value) {
    if !value.members().any(|member| member.contains(&Value::is_null)) {
        return;
    }
    match value.data_mut() {
        Data::Map(entries) => {
            entries.retain(|_, entry| !entry.is_null());
            entries.values_mut().for_each(drop_nulls);
        }
        Data::List(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
