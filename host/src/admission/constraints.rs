//! A policy's `matchConstraints`, or a binding's `matchResources`. Every object is held to them, so they are read once.

use crate::model::ObjectType;
use crate::model::value::Value;

#[derive(Default)]
pub(super) struct Constraints {
    pub rules: Vec<Rule>,
    pub excluded: Vec<Rule>,
    /// Whether a rule takes only the versions that it names.
    pub is_exact: bool,
    pub object_selector: Option<Value>,
    pub namespace_selector: Option<Value>,
}

pub(super) struct Rule {
    groups: Words,
    resources: Words,
    pub versions: Words,
    pub operations: Words,
    /// Whether it is for objects in a namespace or for the others. Nothing if it is for both.
    pub is_namespaced: Option<bool>,
    /// The objects that it is for. If there are none, it is for all.
    pub names: Vec<String>,
}

/// A list of a rule, in which `*` stands for every word.
pub(super) struct Words(Vec<String>);

impl Words {
    pub(super) fn include(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == "*" || own == word)
    }
}

impl Constraints {
    /// Those that are `written`. If none are, they take everything.
    pub(super) fn read(written: Option<&Value>) -> Self {
        let Some(written) = written else { return Self::default() };
        let rules = |key| items(written, key).map(Rule::read).collect();
        Self {
            rules: rules("resourceRules"),
            excluded: rules("excludeResourceRules"),
            is_exact: written.get("matchPolicy").and_then(Value::as_text) == Some("Exact"),
            object_selector: written.get("objectSelector").cloned(),
            namespace_selector: written.get("namespaceSelector").cloned(),
        }
    }

    /// Whether a rule names objects of this type, which rules call one of `resources`.
    pub(super) fn name_kind(&self, object_type: ObjectType<'_>, resources: &[String]) -> bool {
        self.rules.iter().any(|rule| rule.names_kind(object_type, resources))
    }
}

impl Rule {
    fn read(written: &Value) -> Self {
        let words = |key| Words(texts(written, key).map(str::to_owned).collect());
        // `pods/*` names Pods themselves too.
        let resources = texts(written, "resources").map(|named| named.strip_suffix("/*").unwrap_or(named).to_owned());
        Self {
            groups: words("apiGroups"),
            resources: Words(resources.collect()),
            versions: words("apiVersions"),
            operations: words("operations"),
            is_namespaced: match written.get("scope").and_then(Value::as_text) {
                Some("Namespaced") => Some(true),
                Some("Cluster") => Some(false),
                _ => None,
            },
            names: texts(written, "resourceNames").map(str::to_owned).collect(),
        }
    }

    /// Whether it names objects of this type, which rules call one of `resources`.
    pub(super) fn names_kind(&self, object_type: ObjectType<'_>, resources: &[String]) -> bool {
        resources.iter().any(|own| self.resources.include(own)) && self.groups.include(object_type.api_group())
    }
}

/// The items of the list called `key`.
pub(super) fn items<'a>(holder: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    holder.get(key).into_iter().flat_map(Value::members)
}

/// Those of them that are text.
pub(super) fn texts<'a>(holder: &'a Value, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    items(holder, key).filter_map(Value::as_text)
}
