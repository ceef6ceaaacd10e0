//! A resource's options, as the engine would show them to a transform.

use std::collections::BTreeSet;

use super::Evaluator;
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Map, Marks, Path, Value};
use crate::model::{Class, Resource};

const OPTIONS: [&str; 17] = [
    "additionalSecretOutputs",
    "aliases",
    "customTimeouts",
    "deleteBeforeReplace",
    "deletedWith",
    "dependsOn",
    "hideDiffs",
    "ignoreChanges",
    "import",
    "parent",
    "pluginDownloadURL",
    "protect",
    "provider",
    "providers",
    "replaceOnChanges",
    "retainOnDelete",
    "version",
];

impl Evaluator<'_> {
    /// Gives `resource` the options that are written at `path`, and returns the place of its parent.
    pub(super) fn set_options(
        &self,
        resource: &mut Resource,
        written: Option<&Value>,
        path: &Path,
    ) -> Result<Option<usize>, Diagnostic> {
        let written = written.filter(|written| !written.is_null());
        written.map_or(Ok(()), |written| self.check_keys(written, path, &OPTIONS))?;
        let (mut options, mut parent) = (Map::new(), None);
        let mut depends_on: BTreeSet<_> = resource.props.marks_within().dependencies;
        for (option, expression) in written.and_then(Value::as_map).into_iter().flatten() {
            let path = path.join(option.as_str());
            let value = self.evaluate(expression, &path)?;
            let refuse = |what| Diagnostic::new(format!("`{option}` must be {what}")).at(self.locate(&path));
            let one = |value: &Value| {
                value.urn().and_then(|urn| self.by_urn(urn)).ok_or_else(|| refuse("made of resources, as in `${name}`"))
            };
            let several =
                || value.as_list().ok_or_else(|| refuse("a list"))?.iter().map(one).collect::<Result<Vec<_>, _>>();
            let stored = match option.as_str() {
                "parent" => {
                    parent = self.urns.get(&one(&value)?.urn).copied();
                    continue;
                }
                "dependsOn" => {
                    depends_on.extend(several()?.iter().map(|other| other.urn.as_str().into()));
                    continue;
                }
                "deletedWith" => one(&value)?.urn.as_str().into(),
                "provider" => provider_reference(one(&value)?),
                "providers" => {
                    let package = |it: &Resource| it.type_token.rsplit(':').next().unwrap_or_default().to_owned();
                    several()?.into_iter().map(|it| (package(it), provider_reference(it))).collect::<Map>().into()
                }
                _ => value.clone(),
            };
            options.insert(option.clone(), stored);
        }
        let package = resource.type_token.split(':').next().unwrap_or_default();
        if let Some(place) = self.default_providers.get(package).filter(|_| resource.class != Class::Provider) {
            options
                .entry("provider".to_owned())
                .or_insert_with(|| provider_reference(&self.resources[*place].resource));
        }
        if !depends_on.is_empty() {
            options.insert(
                "dependsOn".to_owned(),
                depends_on.iter().map(|urn| Value::from(&**urn)).collect::<Vec<_>>().into(),
            );
        }
        options.sort_keys();
        resource.options = options.into();
        Ok(parent)
    }
}

/// A provider is named by its URN and its id, and the id is unknown.
fn provider_reference(provider: &Resource) -> Value {
    Value::new(Data::Unknown, Marks { secret: false, dependencies: [provider.urn.as_str().into()].into() })
}

/// Adds the options that the engine hands down from a parent.
pub(super) fn inherit(options: &mut Value, parent: &Value) {
    for option in ["deletedWith", "protect", "retainOnDelete"] {
        if let (Some(inherited), Data::Map(own)) = (parent.get(option), options.data_mut()) {
            own.entry(option.to_owned()).or_insert_with(|| inherited.clone());
        }
    }
}
