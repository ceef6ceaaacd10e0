//! The resources that a program has registered so far.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::record::PARENT;
use crate::model::value::Value;
use crate::model::{Class, Resource};
use crate::steps::Outcome;

/// Resources as the steps have left them.
#[derive(Default)]
pub(super) struct Registry {
    /// By URN, parents before their children.
    outcomes: IndexMap<String, Outcome>,
    /// The objects of Releases, to which nothing can refer. A hook may have another's URN.
    objects: Vec<Outcome>,
    /// The URN for each key of `resources`.
    declared: HashMap<String, String>,
    /// For each package, the URN of the provider that has `defaultProvider`.
    default_providers: HashMap<String, String>,
}

impl Registry {
    /// A Release comes with its `objects`.
    pub(super) fn add(&mut self, outcome: Outcome, objects: Vec<Outcome>) -> &Outcome {
        self.objects.extend(objects);
        self.outcomes.entry(outcome.resource.urn.clone()).or_insert(outcome)
    }

    /// Lets the program refer to the resource with this URN as `key`. It may be the default provider of a package.
    pub(super) fn declare(&mut self, key: &str, urn: &str, default_provider_for: Option<&str>) {
        self.declared.insert(key.to_owned(), urn.to_owned());
        if let Some(package) = default_provider_for {
            self.default_providers.insert(package.to_owned(), urn.to_owned());
        }
    }

    pub(super) fn by_urn(&self, urn: &str) -> Option<&Resource> {
        self.outcomes.get(urn).map(|outcome| &outcome.resource)
    }

    pub(super) fn by_key(&self, key: &str) -> Option<&Resource> {
        self.by_urn(self.declared.get(key)?)
    }

    /// The parent of `resource`, unless that is the stack.
    pub(super) fn parent_of(&self, resource: &Resource) -> Option<&Resource> {
        self.by_urn(resource.parent.as_deref()?)
    }

    /// Whether all above `resource` is known. Its URN holds their types.
    pub(super) fn has_known_ancestors(&self, resource: &Resource) -> bool {
        let mut line = std::iter::successors(Some(resource), |child| self.parent_of(child));
        line.all(|resource| resource.options.get(PARENT).is_none())
    }

    /// The provider that the program has made the default for `resource`.
    pub(super) fn default_provider_of(&self, resource: &Resource) -> Option<&Resource> {
        self.by_urn(self.default_providers.get(package_of(resource)?)?)
    }

    /// The provider that `resource` uses, unless that is a default one which the program does not declare.
    pub(super) fn provider_of(&self, resource: &Resource) -> Option<&Resource> {
        let package = package_of(resource)?;
        let mut next = Some(resource);
        while let Some(current) = next {
            for named in [current.options.get("provider"), current.options.under(&["providers", package])] {
                if let Some(provider) = named.and_then(|named| self.named_provider(named))
                    && provider.type_token.strip_prefix("pulumi:providers:") == Some(package)
                {
                    return Some(provider);
                }
            }
            next = self.parent_of(current);
        }
        None
    }

    /// An option names a provider by an unknown that depends on it.
    fn named_provider(&self, named: &Value) -> Option<&Resource> {
        self.by_urn(named.marks().dependencies.first()?)
    }

    pub(super) fn into_outcomes(self) -> Vec<Outcome> {
        self.outcomes.into_values().chain(self.objects).collect()
    }
}

/// The package whose provider `resource` needs. A provider needs none.
fn package_of(resource: &Resource) -> Option<&str> {
    if resource.class == Class::Provider {
        return None;
    }
    resource.type_token.split(':').next()
}
