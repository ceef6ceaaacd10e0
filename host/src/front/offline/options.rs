//! A resource's options, as the engine would show them to a transform.

use super::expression::Expressions;
use super::registry::Registry;
use crate::base::diagnostic::Diagnostic;
use crate::model::Resource;
use crate::model::options::{OptionSet, Trait};
use crate::model::value::{Data, Map, Marks, Path, Value};

/// A program writes it among the options, but the engine passes it beside them.
const PARENT: &str = "parent";

/// Gives `resource` the options and the parent that are `written` at `path`.
pub(super) fn set(
    resource: &mut Resource,
    written: Option<&Value>,
    path: &Path,
    expressions: &Expressions<'_>,
) -> Result<(), Diagnostic> {
    let (program, registry) = (expressions.program, expressions.scope.registry);
    if let Some(written) = written.filter(|written| !written.is_null()) {
        let mut keys = OptionSet::matching(|option| option.has(Trait::InYaml)).names();
        keys.push(PARENT);
        keys.sort_unstable();
        program.check_keys(written, path, &keys)?;
    }
    let mut options = Map::new();
    let mut depends_on = resource.props.marks_within().dependencies;
    for (option, expression) in written.and_then(Value::as_map).into_iter().flatten() {
        let path = path.join(option.as_str());
        let value = expressions.evaluate(expression, &path)?;
        let refuse = |what| Diagnostic::new(format!("`{option}` must be {what}")).at(program.document.locate(&path));
        let stored = match option.as_str() {
            PARENT => {
                resource.parent = Some(one(&value, registry).map_err(refuse)?.urn.clone());
                continue;
            }
            "dependsOn" => {
                let named = several(&value, registry).map_err(refuse)?;
                depends_on.extend(named.iter().map(|other| other.urn.as_str().into()));
                continue;
            }
            "deletedWith" => one(&value, registry).map_err(refuse)?.urn.as_str().into(),
            "provider" => provider_reference(one(&value, registry).map_err(refuse)?),
            "providers" => by_package(&several(&value, registry).map_err(refuse)?),
            _ => value,
        };
        options.insert(option.clone(), stored);
    }
    if let Some(provider) = registry.default_provider_of(resource) {
        options.entry("provider".to_owned()).or_insert_with(|| provider_reference(provider));
    }
    if !depends_on.is_empty() {
        let urns: Vec<_> = depends_on.iter().map(|urn| Value::from(&**urn)).collect();
        options.insert("dependsOn".to_owned(), urns.into());
    }
    options.sort_keys();
    resource.options = options.into();
    Ok(())
}

/// The resource that `value` refers to. The error says what it must be.
fn one<'a>(value: &Value, registry: &'a Registry) -> Result<&'a Resource, &'static str> {
    value.urn().and_then(|urn| registry.by_urn(urn)).ok_or("made of resources, as in `${name}`")
}

fn several<'a>(value: &Value, registry: &'a Registry) -> Result<Vec<&'a Resource>, &'static str> {
    value.as_list().ok_or("a list")?.iter().map(|item| one(item, registry)).collect()
}

fn by_package(providers: &[&Resource]) -> Value {
    let mut by_package = Map::new();
    for provider in providers {
        let package = provider.type_token.rsplit(':').next().unwrap_or_default();
        by_package.insert(package.to_owned(), provider_reference(provider));
    }
    by_package.into()
}

/// A provider is named by its URN and its id, and the id is unknown.
fn provider_reference(provider: &Resource) -> Value {
    Value::new(Data::Unknown, Marks { secret: false, dependencies: [provider.urn.as_str().into()].into() })
}

/// Adds the options that the engine hands down from a parent.
pub(super) fn inherit(options: &mut Value, parent: &Value) {
    for option in OptionSet::matching(|option| option.has(Trait::Inherited)).names() {
        if let (Some(inherited), Data::Map(own)) = (parent.get(option), options.data_mut()) {
            own.entry(option.to_owned()).or_insert_with(|| inherited.clone());
        }
    }
}
