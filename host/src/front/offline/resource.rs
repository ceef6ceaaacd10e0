//! From an entry of `resources` to a registered resource.

use super::{Error, Evaluator, order};
use crate::base::diagnostic::Diagnostic;
use crate::model::value::{Data, Map, Path, Value};
use crate::model::{Class, ObjectType, Resource};
use crate::steps::TRANSFORMS_TYPE;

const KEYS: [&str; 6] = ["type", "name", "defaultProvider", "properties", "options", "get"];
const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";

impl Evaluator<'_> {
    /// Evaluates and registers the resource called `key`, and then its children.
    pub(super) fn declare(&mut self, key: &str, declared: &Value, path: &Path) -> Result<(), Error> {
        self.check_keys(declared, path, &KEYS)?;
        let written = declared.get("type").and_then(Value::as_text).ok_or_else(|| {
            Diagnostic::new(format!("the resource `{key}` has no `type`")).at(self.program.locate_key(path))
        })?;
        let type_token = self.full_type(written).map_err(|error| error.at(self.locate(&path.join("type"))))?;
        let name = declared.get("name").and_then(Value::as_text).filter(|name| !name.is_empty()).unwrap_or(key);
        let props = self.props(&type_token, declared, path)?;
        let mut resource = Resource::new(type_token, name, props);
        let read = declared.get("get").map(|get| self.evaluate(get, &path.join("get"))).transpose()?;
        let parent = self.set_options(&mut resource, declared.get("options"), &path.join("options"))?;

        // The engine runs no transform on a resource that is only read.
        let is_read = read.is_some() || resource.type_token == STACK_REFERENCE;
        let place = self.register(resource, parent, is_read, path)?;
        self.declared.insert(key.to_owned(), place);
        if let Some(package) = order::default_provider_for(declared) {
            self.default_providers.insert(package.to_owned(), place);
        }
        let registered = &self.resources[place].resource;
        if registered.type_token == TRANSFORMS_TYPE {
            let steps = self.pipeline.add_component(registered, &self.folder);
            self.reporter.expect(&steps.map_err(|error| error.at(self.program.locate_key(path)))?);
        }
        self.expand(place, path)
    }

    /// Refuses anything but a map with some of `keys`.
    pub(super) fn check_keys(&self, written: &Value, path: &Path, keys: &[&str]) -> Result<(), Diagnostic> {
        let not_a_map = || Diagnostic::new(format!("this must be a map, not {}", written.describe()));
        let entries = written.as_map().ok_or_else(|| not_a_map().at(self.locate(path)))?;
        entries.keys().find(|key| !keys.contains(&key.as_str())).map_or(Ok(()), |key| {
            let unknown = Diagnostic::new(format!("unknown key `{key}`")).suggest(key, keys.iter().copied());
            Err(unknown.at(self.program.locate_key(&path.join(key.as_str()))))
        })
    }

    fn props(&self, type_token: &str, declared: &Value, path: &Path) -> Result<Value, Diagnostic> {
        let path = path.join("properties");
        let written = declared.get("properties").filter(|written| !written.is_null());
        let given = written.map_or_else(|| Ok(Map::new().into()), |written| self.evaluate(written, &path))?;
        let Some(entries) = given.as_map() else {
            let hint = "without the provider's schema, inlay needs to see which properties there are";
            let wrong = Diagnostic::new(format!("`properties` must be a map, not {}", given.describe()));
            return Err(if given.is_unknown() { wrong.hint(hint) } else { wrong }.at(self.locate(&path)));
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

    /// The provider that `resource` uses, unless that is a default one which the program does not declare.
    pub(super) fn provider_of(&self, resource: &Resource) -> Option<&Resource> {
        let package = resource.type_token.split(':').next().filter(|_| resource.class != Class::Provider)?;
        let lineage = std::iter::successors(Some(resource), |below| self.by_urn(below.parent.as_deref()?));
        let named = lineage
            .flat_map(|it| [it.options.get("provider"), it.options.get("providers").and_then(|all| all.get(package))]);
        let mut providers = named.flatten().filter_map(|named| self.by_urn(named.marks().dependencies.first()?));
        providers.find(|provider| provider.type_token.strip_prefix("pulumi:providers:") == Some(package))
    }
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
