//! What can be told of a resource's outputs without its provider.

use super::registry::Registry;
use crate::model::value::{Data, Marks, Segment, Value};
use crate::model::{Class, Resource, resource_reference};

/// The maps of a Kubernetes object that hold quantities, which the API server spells in its own way.
const QUANTITIES: [&str; 4] = ["capacity", "hard", "limits", "requests"];

/// A resource itself, its URN, or one of its outputs.
pub(super) fn output_of(resource: &Resource, path: &[Segment], registry: &Registry) -> Value {
    let mut marks = Marks { secret: false, dependencies: [resource.urn.as_str().into()].into() };
    let Some(Segment::Key(output)) = path.first() else {
        return resource_reference(&resource.urn, Value::unknown()).marked(&marks);
    };
    if output == "urn" {
        let urn = if registry.has_known_ancestors(resource) { resource.urn.as_str().into() } else { Value::unknown() };
        return urn.marked(&marks);
    }
    // The engine makes an output secret if the input in its place was.
    let inputs = resource.with_secret_data_marked().props;
    let mut listed = resource.options.get("additionalSecretOutputs").into_iter().flat_map(Value::members);
    marks.secret = inputs.marks_along(path).secret
        || inputs.at(path).is_some_and(|input| input.contains(&Value::is_secret))
        || listed.any(|name| name.as_text() == Some(output));
    let stated = inputs.at(path).filter(|input| output != "id" && comes_back(resource, path, input));
    Value::new(stated.map_or(Data::Unknown, |input| input.data().clone()), marks)
}

/// Whether the `input` at `path` is the output there too. A provider may add to a map or a list, and fill in empty text.
fn comes_back(resource: &Resource, path: &[Segment], input: &Value) -> bool {
    let is_scalar = input.spelling().is_some_and(|text| !text.is_empty());
    let is_quantity = resource.object_type().is_some()
        && path.iter().rev().skip(1).any(|it| matches!(it, Segment::Key(key) if QUANTITIES.contains(&key.as_str())));
    is_scalar && !is_quantity && resource.class != Class::Component && !may_be_ignored(resource, path)
}

/// Whether `ignoreChanges` may hold the input at `path` at an earlier value.
fn may_be_ignored(resource: &Resource, path: &[Segment]) -> bool {
    let words = |text: &str| -> Vec<String> {
        text.split(['.', '[', ']', '"']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
    };
    let wanted = path.iter().flat_map(|segment| match segment {
        Segment::Key(key) => words(key),
        Segment::Index(index) => vec![index.to_string()],
    });
    let wanted: Vec<_> = wanted.collect();
    let mut ignored = resource.options.get("ignoreChanges").into_iter().flat_map(Value::members);
    ignored.any(|ignored| {
        let ignored = words(ignored.as_text().unwrap_or_default());
        ignored.iter().zip(&wanted).all(|(ignored, wanted)| ignored == "*" || ignored == wanted)
    })
}
