//! Running the steps over what Helm rendered for one Release or Chart.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::ensure;

use super::own::OwnRenderer;
use crate::front::manifest::{self, Input};
use crate::front::pulumi::transform::StackTransform;
use crate::kubernetes::chart::{RELEASE, SecretTexts};
use crate::model::call::Section;
use crate::model::value::{Data, Map, Value};
use crate::model::{Deployment, Resource};
use crate::steps::{Line, Outcome, Severity};

/// Helm takes empty output for a failure.
const NO_OBJECTS: &str = "# No objects.\n";

/// What to do when Helm starts one link.
pub(super) struct Job {
    /// The Release or the Chart.
    parent: Resource,
    own: Option<OwnRenderer>,
    secrets: SecretTexts,
    rendered: AtomicBool,
    /// The objects that are in the report, by URN. Helm may render more than once.
    recorded: Mutex<HashSet<String>>,
}

impl Job {
    pub(super) fn new(parent: Resource, own: Option<OwnRenderer>) -> Self {
        let secrets = SecretTexts::of(&parent.props);
        Self { parent, own, secrets, rendered: false.into(), recorded: Mutex::default() }
    }

    pub(super) fn name(&self) -> &str {
        &self.parent.name
    }

    fn is_release(&self) -> bool {
        self.parent.type_token == RELEASE
    }

    /// A line that explains the counts, if Helm had no reason to render the Release.
    pub(super) fn unrendered(&self) -> Option<Line> {
        let text = format!("Helm did not render Release `{}` in this run, so its objects are not counted", self.name());
        (self.is_release() && !self.rendered.load(Ordering::Relaxed)).then(|| Line::new(Severity::Info, &text))
    }

    /// What to tell the user, and the manifests for Helm.
    pub(super) fn render(&self, transform: &StackTransform, manifests: String) -> (Vec<Line>, anyhow::Result<String>) {
        self.rendered.store(true, Ordering::Relaxed);
        let (lines, blocked) = (Mutex::new(Vec::new()), AtomicBool::new(false));
        let pipeline = transform.pipeline.omitting();
        let run = |object: &Resource| {
            let (child, added_namespace) = self.child(object, pipeline.deployment());
            let mut outcome = pipeline.run(&child)?;
            // A Chart's other children have their turn when the provider registers them.
            if !self.is_release() && !outcome.is_omitted() {
                return Ok(Outcome::untouched(child));
            }
            transform.warn(self.drop_option_edits(&mut outcome, &child));
            blocked.fetch_or(outcome.is_blocked(), Ordering::Relaxed);
            if self.recorded.lock().unwrap_or_else(PoisonError::into_inner).insert(child.urn) || outcome.is_blocked() {
                lines.lock().unwrap_or_else(PoisonError::into_inner).extend(transform.record(&outcome));
            }
            if let Some(metadata) = outcome.props.as_mut().and_then(metadata_of)
                && added_namespace.is_some()
                && metadata.get("namespace").and_then(Value::as_text) == added_namespace
            {
                metadata.shift_remove("namespace");
            }
            Ok(outcome)
        };
        let patch = || {
            let text = match &self.own {
                Some(own) => own.run(&manifests, &self.secrets)?,
                None => manifests,
            };
            let inputs = [Input { name: "Helm's output".to_owned(), text }];
            let patched = manifest::patch_with(&run, &inputs, &|_, _| {})?.concat();
            ensure!(!blocked.load(Ordering::Relaxed), "a finding blocks one of them");
            Ok(if patched.trim().is_empty() { NO_OBJECTS.to_owned() } else { patched })
        };
        let patched = patch();
        (lines.into_inner().unwrap_or_else(PoisonError::into_inner), patched)
    }

    /// `object` as a Chart's child would be, and the namespace that it was given for that.
    fn child(&self, object: &Resource, deployment: &Deployment) -> (Resource, Option<&str>) {
        let Self { parent, secrets, .. } = self;
        let mut props = object.props.clone();
        let own_namespace = props.get("metadata").and_then(|metadata| metadata.get("namespace")?.spelling());
        let lacks_one = own_namespace.is_none_or(|namespace| namespace.is_empty())
            && object.object_type().is_some_and(|object| object.is_likely_namespaced());
        let added = parent.props.get("namespace").and_then(Value::as_text).filter(|it| lacks_one && !it.is_empty());
        let mut name = object.name.clone();
        if let Some((namespace, metadata)) = added.zip(metadata_of(&mut props)) {
            metadata.insert("namespace".to_owned(), namespace.into());
            name = format!("{namespace}/{name}");
        }
        if secrets.found_in(&name) {
            name = "[secret]".to_owned();
        }
        let prefix = parent.props.get("resourcePrefix").and_then(Value::as_text).unwrap_or(&parent.name);
        let name = if prefix.is_empty() { name } else { format!("{prefix}:{name}") };
        let child = Resource {
            urn: deployment.urn(&parent.urn, &object.type_token, &name),
            parent: Some(parent.urn.clone()),
            ancestors: parent.ancestors_of_child(),
            ..Resource::new(&object.type_token, name, secrets.mark(&props))
        };
        (child, added)
    }

    /// Takes out of `outcome` what only a Pulumi resource could carry, with a warning for each step.
    fn drop_option_edits(&self, outcome: &mut Outcome, child: &Resource) -> Vec<Line> {
        (outcome.options, outcome.resource.options) = (None, child.options.clone());
        let mut warnings = Vec::new();
        for done in &mut outcome.steps {
            let count = done.changes.len();
            done.changes.retain(|(section, _)| !matches!(section, Section::Options));
            if self.is_release() && done.changes.len() < count {
                let text = format!(
                    "{}: option edits do not reach the objects of Release `{}`, which are no Pulumi resources. \
                     Set the option on the Release, or use `kubernetes:helm.sh/v4:Chart`",
                    done.step.name,
                    self.name()
                );
                warnings.push(Line::new(Severity::Warning, &text));
            }
        }
        warnings
    }
}

fn metadata_of(object: &mut Value) -> Option<&mut Map> {
    match object.at_mut(&["metadata".into()])?.data_mut() {
        Data::Map(entries) => Some(entries),
        _ => None,
    }
}
