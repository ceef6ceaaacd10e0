//! What a step does with the resources that it matches.

use std::sync::Arc;

use super::admit::Admission;
use super::migrate::Migration;
use super::origin::Origin;
use super::require::Requirement;
use super::settings::Settings;
use crate::base::diagnostic::Diagnostic;
use crate::model::call::{Call, Description, Effects};
use crate::model::value::Value;
use crate::pack::{Cancellation, Failed, Limits, Pack};

/// What a step does.
#[derive(Clone)]
pub(super) enum Action {
    /// It calls a pack.
    Transform(PackCalls),
    /// It calls the built-in `omit`, for whose sake a chart gets a post-renderer.
    Omit(PackCalls),
    /// It holds an expression to be true.
    Require(Requirement),
    /// It runs Kubernetes' admission policies.
    Admit(Arc<Admission>),
    /// It selects the charts whose unknown and secret inputs the run is to follow to their children.
    CarryOutputs,
    /// It gives the children of the charts that it selects their former URNs as aliases.
    Migrate(Migration),
}

impl Action {
    pub(super) fn calls(&self) -> Option<&PackCalls> {
        match self {
            Self::Transform(calls) | Self::Omit(calls) => Some(calls),
            Self::Require(_) | Self::Admit(_) | Self::CarryOutputs | Self::Migrate(_) => None,
        }
    }
}

/// What steps need of a [`Pack`], so that they can be tested without WebAssembly.
pub(super) trait Callable: Send + Sync {
    fn digest(&self) -> &str;
    fn description(&self) -> &Description;
    fn transform(&self, call: Call, settings: &Value, limits: Limits, stop: &Cancellation) -> Result<Effects, Failed>;
}

impl Callable for Pack {
    fn digest(&self) -> &str {
        self.digest()
    }

    fn description(&self) -> &Description {
        self.description()
    }

    fn transform(&self, call: Call, settings: &Value, limits: Limits, stop: &Cancellation) -> Result<Effects, Failed> {
        self.transform(call, settings, limits, stop)
    }
}

/// The calls that a step makes into its pack.
#[derive(Clone)]
pub(super) struct PackCalls {
    pub pack: Arc<dyn Callable>,
    pub settings: Settings,
    /// The error for a required setting that a policy's configuration has yet to give.
    pub lack: Option<Diagnostic>,
}

impl PackCalls {
    /// The calls of the step at `origin`: to the `picked` transform or else to all, with their `settings` checked.
    pub(super) fn new(
        pack: Arc<dyn Callable>,
        picked: Option<&str>,
        settings: &Value,
        origin: &Origin,
    ) -> Result<Self, Diagnostic> {
        let mut chosen = &pack.description().transforms[..];
        if let Some(name) = picked {
            let Some(found) = chosen.iter().find(|transform| transform.name == name) else {
                let unknown = Diagnostic::new(format!("the pack has no transform called `{name}`"));
                return Err(origin.join("uses").blame(unknown.suggest(name, chosen.iter().map(|it| it.name.as_str()))));
            };
            chosen = std::slice::from_ref(found);
        }
        Ok(Self { settings: Settings::new(chosen, settings, origin)?, pack, lack: None })
    }

    /// The same for a policy's step, whose `with` may leave required settings to its configuration.
    pub(super) fn before_configuration(
        pack: Arc<dyn Callable>,
        picked: Option<&str>,
        settings: &Value,
        origin: &Origin,
    ) -> Result<Self, Diagnostic> {
        let lack = match Self::new(pack.clone(), picked, settings, origin) {
            Ok(calls) => return Ok(calls),
            Err(lack) => lack,
        };
        let chosen = pack.description().transforms.iter().filter(|it| picked.is_none_or(|name| it.name == name));
        let mut filled = settings.as_map().cloned().unwrap_or_default();
        for key in chosen.filter_map(|it| it.settings.as_ref()?["required"].as_array()).flatten() {
            filled.entry(key.as_str().unwrap_or_default().to_owned()).or_insert_with(Value::unknown);
        }
        let mut calls = Self::new(pack.clone(), picked, &Value::from(filled).marked(settings.marks()), origin)?;
        calls.settings.written = settings.clone();
        Ok(Self { lack: Some(lack.hint("give it in `with`, or with `--policy-pack-config`")), ..calls })
    }

    /// The same calls, with each top-level key of `overrides` in place of that of the settings.
    pub(super) fn with_overrides(&self, overrides: &Value) -> Result<Self, Diagnostic> {
        let mut merged = self.settings.written.as_map().cloned().unwrap_or_default();
        merged.extend(overrides.as_map().cloned().unwrap_or_default());
        let merged = Value::from(merged).marked(self.settings.written.marks());
        let chosen: Vec<_> = self.settings.transforms.iter().map(|transform| transform.description.clone()).collect();
        Ok(Self { settings: Settings::new(&chosen, &merged, &Origin::default())?, pack: self.pack.clone(), lack: None })
    }
}
