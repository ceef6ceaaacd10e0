//! Runs a pack under plain `cargo test`, by the host's own rules and without WebAssembly.
//!
//! In the JSON here, an unknown is `{"fn::unknown": null}` and a secret is `{"fn::secret": VALUE}`.

use std::sync::Arc;

use anyhow::Result;
use serde_json::Value as Json;

use crate::host::native;
use crate::model::call::{self, Call, Description, Grants, View};
use crate::model::value::{Map, Pattern, Secrets, Value};
use crate::model::{Deployment, Resource};
use crate::pack::Pack;

/// A resource and settings to run a pack on, as in a preview.
#[derive(Clone)]
#[must_use]
pub struct Case {
    resource: Resource,
    settings: Value,
    grants: Grants,
}

/// What a pack made of a [`Case`].
#[derive(Debug)]
pub struct Outcome {
    resource: Resource,
    /// The rules that are broken or undecided.
    pub findings: Vec<Finding>,
    /// The notes.
    pub notes: Vec<Note>,
    /// Whether the resource is to be left out.
    pub omitted: bool,
}

/// A rule that a resource breaks, or that cannot be judged yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule's id.
    pub rule: String,
    /// The place that it concerns.
    pub path: String,
    /// What is wrong.
    pub message: String,
    /// False if an unknown stood in the way.
    pub decided: bool,
}

/// A remark about a place, which never blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The place.
    pub path: String,
    /// The remark.
    pub message: String,
}

impl Case {
    /// A resource of the given Pulumi type, with these properties.
    pub fn new(type_token: &str, props: Json) -> Self {
        let resource = Resource::new(type_token, "case", Value::from_marked_json(&props));
        Self { resource, settings: Map::new().into(), grants: Grants::default() }
    }

    /// Sets the resource's Pulumi name.
    pub fn name(mut self, name: &str) -> Self {
        self.resource.name = name.to_owned();
        self
    }

    /// Sets the resource's options.
    pub fn options(mut self, options: Json) -> Self {
        self.resource.options = Value::from_marked_json(&options);
        self
    }

    /// Sets the step's `with`.
    pub fn settings(mut self, settings: Json) -> Self {
        self.settings = Value::from_marked_json(&settings);
        self
    }

    /// Does what `allow: [secrets]` does.
    pub fn allow_secrets(mut self) -> Self {
        self.grants.secrets = true;
        self
    }

    /// Does what `allow: [read-secrets]` does.
    pub fn allow_reading_secrets(mut self) -> Self {
        self.grants.read_secrets = true;
        self
    }

    /// Does what `allow: [programs]` does.
    pub fn allow_programs(mut self) -> Self {
        self.grants.programs = true;
        self
    }

    /// Runs each of the pack's transforms in turn, whatever types it declares.
    ///
    /// As in the host, a Kubernetes Secret's data is secret whether or not the case marks it so.
    pub fn run(&self, pack: &Pack) -> Result<Outcome> {
        let description: Description = serde_json::from_value(pack.describe())?;
        let deployment = Arc::new(Deployment {
            project: "test".into(),
            stack: "test".into(),
            preview: true,
            ..Deployment::default()
        });
        let resource = self.resource.with_secret_data_marked();
        let mut outcome = Outcome { resource, findings: vec![], notes: vec![], omitted: false };
        for transform in description.transforms {
            let call = Call::new(deployment.clone(), outcome.resource.clone(), transform.clone(), self.grants);
            let settings = native::Value(View::of(self.settings.clone()));
            let effects = native::host(call, || pack.run(&transform.name, native::Target, settings))?;
            (outcome.resource.props, outcome.resource.options) = (effects.props, effects.options);
            outcome.findings.extend(effects.findings.into_iter().map(Finding::from_host));
            outcome.notes.extend(effects.notes.into_iter().map(Note::from_host));
            outcome.omitted |= effects.omit;
        }
        Ok(outcome)
    }
}

impl Outcome {
    /// The edited properties. A Kubernetes Secret's data is marked secret, as `inlay test` shows it.
    pub fn props(&self) -> Json {
        self.resource.props.to_json(Secrets::Mark)
    }

    /// The edited options.
    pub fn options(&self) -> Json {
        self.resource.options.to_json(Secrets::Mark)
    }

    /// The edited property at `path`, or null if it is absent.
    ///
    /// # Panics
    /// If `path` does not name one place.
    pub fn at(&self, path: &str) -> Json {
        let pattern: Pattern = path.parse().expect("a valid path");
        let start = pattern.anchor.and_then(|anchor| self.resource.anchor(anchor)).unwrap_or_default();
        let path = Pattern::below(&start, &pattern.selectors).exact().expect("a path without `[*]` or a filter");
        let props = &self.resource.props;
        props
            .at(&path)
            .map_or(Json::Null, |value| value.clone().marked(&props.marks_along(&path)).to_json(Secrets::Mark))
    }
}

impl Finding {
    fn from_host(finding: call::Finding) -> Self {
        Self { rule: finding.rule, path: finding.path, message: finding.message, decided: finding.decided }
    }
}

impl Note {
    fn from_host(note: call::Note) -> Self {
        Self { path: note.path, message: note.message }
    }
}
