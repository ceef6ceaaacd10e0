//! A resource's options, as the engine would show them to a transform.

use super::expression::Expressions;
use super::program::Program;
use super::record::{self, PARENT, is_keyword};
use super::registry::Registry;
use crate::base::diagnostic::Diagnostic;
use crate::model::Resource;
use crate::model::options::{OptionSet, Trait};
use crate::model::value::{Data, Map, Marks, Path, Value};

/// It is for starting a provider, and no transform is shown it.
const ENV_VAR_MAPPINGS: &str = "envVarMappings";
const TIMEOUTS: [&str; 3] = ["create", "update", "delete"];

/// Gives `resource` the options and the parent that are `written` at `path`.
pub(super) fn set(
    resource: &mut Resource,
    written: Option<&Value>,
    path: &Path,
    expressions: &Expressions<'_>,
) -> Result<(), Diagnostic> {
    let (program, registry) = (expressions.program, expressions.scope.registry);
    let written = written.filter(|written| !written.is_null()).map(|written| program.map(written, path)).transpose()?;
    let mut known = OptionSet::matching(|option| option.has(Trait::InYaml)).names();
    known.extend([PARENT, ENV_VAR_MAPPINGS]);
    let mut options = Map::new();
    let mut depends_on = resource.props.marks_within().dependencies;
    for (key, expression) in written.into_iter().flatten() {
        let path = path.join(key.as_str());
        let value = expressions.evaluate(expression, &path)?;
        let Some(option) = known.iter().copied().find(|name| is_keyword(key, name)) else {
            expressions.unevaluated.add(key, path, &known);
            options.insert(key.clone(), Value::new(Data::Unknown, value.marks_within()));
            continue;
        };
        check_form(program, option, expression, &path)?;
        let refuse = |what| Diagnostic::new(format!("`{option}` must be {what}")).at(program.document.locate(&path));
        let stored = match option {
            ENV_VAR_MAPPINGS => continue,
            // A function that inlay does not know may well give resources.
            PARENT | "deletedWith" | "dependsOn" | "provider" | "providers" | "replaceWith"
                if value.contains(&Value::is_unknown) && expressions.unevaluated.has_function() =>
            {
                Value::unknown()
            }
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
            "replaceWith" => {
                let named = several(&value, registry).map_err(refuse)?;
                named.iter().map(|other| Value::from(other.urn.as_str())).collect::<Vec<_>>().into()
            }
            "customTimeouts" => {
                // Pulumi YAML warns of any other key, and ignores it.
                for key in program.map(expression, &path)?.keys() {
                    if !TIMEOUTS.iter().any(|known| is_keyword(key, known)) {
                        expressions.unevaluated.add(key, path.join(key.as_str()), &TIMEOUTS);
                    }
                }
                let timeout = |name: &&str| Some(((*name).to_owned(), record::field(&value, name)?.clone()));
                TIMEOUTS.iter().filter_map(timeout).collect::<Map>().into()
            }
            "provider" => provider_reference(one(&value, registry).map_err(refuse)?),
            "providers" => by_package(&several(&value, registry).map_err(refuse)?),
            _ => value,
        };
        options.insert(option.to_owned(), stored);
    }
    if let Some(provider) = registry.default_provider_of(resource) {
        options.entry("provider".to_owned()).or_insert_with(|| provider_reference(provider));
    }
    if !depends_on.is_empty() && !options.contains_key("dependsOn") {
        let urns: Vec<_> = depends_on.iter().map(|urn| Value::from(&**urn)).collect();
        options.insert("dependsOn".to_owned(), urns.into());
    }
    options.sort_keys();
    resource.options = options.into();
    Ok(())
}

/// Refuses an expression where Pulumi YAML takes only a literal.
fn check_form(program: &Program, option: &str, written: &Value, path: &Path) -> Result<(), Diagnostic> {
    let refuse = |what| {
        let wrong = Diagnostic::new(format!("`{option}` must be {what}"));
        wrong.hint("Pulumi YAML takes no expression here").at(program.document.locate(path))
    };
    match option {
        "import" | "pluginDownloadURL" | "version" => program.check_literal(written, path),
        "deleteBeforeReplace" | "retainOnDelete" if !matches!(written.data(), Data::Boolean(_)) => {
            Err(refuse("`true` or `false`"))
        }
        "additionalSecretOutputs" | "hideDiffs" | "ignoreChanges" | "replaceOnChanges" => {
            let mut items = written.as_list().ok_or_else(|| refuse("a list"))?.iter().enumerate();
            items.try_for_each(|(index, item)| program.check_literal(item, &path.join(index)))
        }
        _ => Ok(()),
    }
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
