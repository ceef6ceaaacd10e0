//! A pipeline of one step, around a pack that is loaded already.

use std::sync::Arc;

use serde_json::json;

use super::matcher::Matcher;
use super::source::Origin;
use super::spec::StepSpec;
use super::transforms::transforms;
use super::{Level, Pipeline, Step, WayIn, hide_secret_data};
use crate::base::diagnostic::Diagnostic;
use crate::model::call::Grants;
use crate::model::value::Value;
use crate::model::{Deployment, Resource};
use crate::pack::{Limits, Pack};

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
        let step = Step {
            name: name.clone(),
            uses: name.clone(),
            level: WAY_IN.default_level,
            matchers: vec![Arc::new(Matcher::new(&spec.selects))],
            may_wait: false,
            exceptions: Vec::new(),
            grants: self.grants,
            limits: Limits::default(),
            pack: Some(self.pack.clone()),
            transforms: transforms(self.pack, self.transform, settings, &Origin::default())?,
        };
        Ok(Pipeline::of_step(Arc::new(step), WAY_IN, deployment))
    }

    /// The properties as a pack sees them: a Kubernetes Secret's data is marked secret.
    pub fn shown(resource: &Resource) -> Value {
        hide_secret_data(resource)
    }
}
