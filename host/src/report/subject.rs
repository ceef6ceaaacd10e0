//! The resource that an event is about.

use super::KnownSecrets;
use crate::base::diagnostic::Location;
use crate::model::Resource;

/// What messages need of a resource, without its properties.
#[derive(Clone, Debug)]
pub struct Subject {
    /// Its URN. It is never redacted, since the engine knows the resource by it.
    pub urn: String,
    /// Its Pulumi name.
    pub name: String,
    /// Its kind or type, and its name.
    pub label: String,
    /// Where it is written, if it comes from a file.
    pub location: Option<Location>,
    /// Those of an object's `apiVersion`, `kind`, `name` and `namespace` that it has and that are no secret.
    pub(super) identity: Vec<(&'static str, String)>,
}

impl Subject {
    /// `resource`, which is written at `location`.
    pub fn of(resource: &Resource, location: Option<&Location>) -> Self {
        let mut identity = Vec::new();
        let metadata = resource.props.get("metadata");
        if !metadata.is_some_and(|metadata| metadata.is_secret()) {
            let top = Some(&resource.props);
            for (holder, key) in [(top, "apiVersion"), (top, "kind"), (metadata, "name"), (metadata, "namespace")] {
                if let Some(value) = holder.and_then(|holder| holder.get(key))
                    && let Some(text) = value.as_text()
                    && !value.is_secret()
                {
                    identity.push((key, text.to_owned()));
                }
            }
        }
        let (urn, name) = (resource.urn.clone(), resource.name.clone());
        Self { urn, name, label: resource.label(), location: location.cloned(), identity }
    }

    /// Hides `secrets` in its names.
    pub(super) fn redact(&mut self, secrets: &KnownSecrets) {
        secrets.redact_each([&mut self.name, &mut self.label]);
        for (key, text) in &mut self.identity {
            if matches!(*key, "name" | "namespace") {
                secrets.redact_each([text]);
            }
        }
    }
}
