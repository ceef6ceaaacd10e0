//! A pipeline of one step, around a pack that is loaded already.

use std::sync::Arc;

use serde_json::json;

use super::load::{pick, share_of};
use super::matcher::{Matcher, Types};
use super::spec::StepSpec;
use super::step::Transform;
use super::{Level, Pipeline, Step, StepSource, WayIn, hide_secret_data, schema};
use crate::call::{Deployment, Grants, Resource};
use crate::diagnostic::Diagnostic;
use crate::pack::{Cancellation, Limits, Pack};
use crate::value::Value;

/// Every effect can be carried out.
const WAY_IN: WayIn = WayIn { default_level: Level::Remediate, options: Ok(()), omit: Ok(()), secrecy: Ok(()) };

/// A step that is tried many times with other settings, without loading its pack again.
pub struct Trial<'a> {
    /// The pack.
    pub pack: &'a Arc<Pack>,
    /// The one transform to run, or else all.
    pub transform: Option<&'a str>,
    /// What the step allows.
    pub grants: Grants,
    /// The type that the step names, so that it reaches a component or a provider too.
    pub type_token: &'a str,
}

impl Trial<'_> {
    /// The pipeline of this step with `settings`, which are checked as any step's are.
    pub fn pipeline(&self, settings: &Value, deployment: Deployment) -> Result<Pipeline, Diagnostic> {
        let name = &self.pack.description().name;
        let spec = serde_json::from_value::<StepSpec>(json!({"uses": name, "match": {"type": self.type_token}}));
        let spec = spec.map_err(Diagnostic::new)?;
        let nowhere = StepSource::of_value(settings.clone(), "".as_ref()).origin;
        let no_settings = json!({"type": "object", "properties": {}, "additionalProperties": false});
        let chosen = pick(self.pack, self.transform)?;
        let transforms = chosen.iter().map(|description| {
            let settings = share_of(settings, description, &chosen);
            schema::check(description.settings.as_ref().unwrap_or(&no_settings), &settings, "`with`", &nowhere)?;
            Ok(Transform { types: Types::new(&description.types), description: description.clone(), settings })
        });
        let step = Step {
            name: name.clone(),
            uses: name.clone(),
            level: WAY_IN.default_level,
            matchers: vec![Arc::new(Matcher::new(&spec.selects))],
 may_wait: false,
            exceptions: Vec::new(),
            grants: self.grants,
            limits: Limits::default(),
            pack: self.pack.clone(),
            transforms: transforms.collect::<Result<_, Diagnostic>>()?,
        };
        let (steps, deployment) = (vec![Arc::new(step)], Arc::new(deployment));
        Ok(Pipeline { steps, way_in: WAY_IN, deployment, cancellation: Cancellation::default() })
    }

    /// The properties as a pack sees them: a Kubernetes Secret's data is marked secret.
    pub fn shown(resource: &Resource) -> Value {
        hide_secret_data(resource)
    }
}
