//! A loaded step with another level, other settings or more exceptions than its file gives it.

use std::sync::Arc;

use serde_json::json;

use super::action::Action;
use super::origin::Origin;
use super::step::WOULD_CHANGE;
use super::uses::{IMAGES, PackName, Uses};
use super::{Exception, Level, Step, parse};
use crate::base::diagnostic::Diagnostic;
use crate::model::Deployment;
use crate::model::value::{Map, Value};

const EXCEPT: &str = "except";

impl Step {
    /// This step so that it logs what it mirrors and pins, if it is the built-in `images`.
    pub fn listing_images(&self) -> Option<Result<Self, Diagnostic>> {
        let is_images = matches!(Uses::parse(&self.uses), Uses::Pack(PackName::BuiltIn(IMAGES), _));
        let settings = Value::from_marked_json(&json!({"list": true, "leftovers": "note"}));
        (is_images && self.level != Level::Disabled).then(|| self.with_settings(Level::Remediate, &settings))
    }

    /// This step as a policy's configuration has it: at `level`, with the exceptions in `config` and its other keys as settings.
    pub fn configured(&self, level: Level, config: &Value, deployment: &Deployment) -> Result<Self, Diagnostic> {
        let mut settings = config.as_map().cloned().unwrap_or_default();
        // A pack may have a setting of that name.
        let is_setting = self.action.calls().is_some_and(|calls| calls.settings.declare(EXCEPT));
        let exceptions = if is_setting { None } else { settings.shift_remove(EXCEPT) };
        let mut configured = self.with_settings(level, &Value::from(settings).marked(config.marks()));
        if let Some(exceptions) = exceptions {
            configured = configured.and_then(|step| step.with_exceptions(exceptions, deployment));
        }
        configured.map_err(|error| error.within(format!("the policy configuration of `{}`", self.name)))
    }

    /// Each top-level key of `settings` takes the place of its own.
    fn with_settings(&self, level: Level, settings: &Value) -> Result<Self, Diagnostic> {
        let mut changed = Self { level, ..self.clone() };
        match &mut changed.action {
            _ if settings.members().next().is_none() => {}
            Action::Transform(calls) | Action::Omit(calls) => *calls = calls.with_overrides(settings)?,
            Action::Require(_) | Action::Admit(_) | Action::CarryOutputs | Action::Migrate(_) => {
                return Err(Diagnostic::new(format!("`{}` takes only an `enforcementLevel` and `except`", self.uses)));
            }
        }
        Ok(changed)
    }

    fn with_exceptions(mut self, written: Value, deployment: &Deployment) -> Result<Self, Diagnostic> {
        let (origin, name) = (Origin::default(), format!("{} (configuration)", self.name));
        let step = Map::from_iter([("uses".to_owned(), self.uses.as_str().into()), (EXCEPT.to_owned(), written)]);
        let specs = parse::step(&step.into(), &origin)?.map(|step| step.except).unwrap_or_default();
        for (index, spec) in specs.into_iter().enumerate() {
            let exception = Exception::new(spec, (&name, index), &origin, deployment)?;
            let declared: Vec<_> = self.rules().map(|rule| rule.id.as_str()).chain([WOULD_CHANGE]).collect();
            exception.check_rules(&declared, &origin)?;
            let list = if exception.has_ended() { &mut self.ended_exceptions } else { &mut self.exceptions };
            list.push(Arc::new(exception));
        }
        Ok(self)
    }
}
