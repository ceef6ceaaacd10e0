//! A loaded list of steps, and the ways to get one.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::action::{Action, PackCalls};
use super::load::Loader;
use super::matcher::Matcher;
use super::origin::Origin;
use super::related::Relation;
use super::spec::{Globs, MatchSpec};
use super::uses::{PackName, Uses};
use super::{Capabilities, Level, Step, StepSource, Unmatched, written};
use crate::base::diagnostic::Diagnostic;
use crate::model::call::Grants;
use crate::model::value::{Map, Value};
use crate::model::{Deployment, Resource};
use crate::pack::{self, Limits, Pack};

/// Steps whose packs are loaded and whose settings have been checked.
#[derive(Clone)]
pub struct Steps {
    /// In the order in which they are written.
    pub list: Vec<Arc<Step>>,
    /// The places of the steps that an unknown hides, such as `patches/transforms[2]`.
    pub unknown: Vec<String>,
    /// The deployment that they are loaded for.
    pub deployment: Deployment,
}

/// A step around a pack that is loaded already, to be tried with one set of settings after another.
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

impl Steps {
    /// No steps.
    pub fn none(deployment: Deployment) -> Self {
        Self { list: Vec::new(), unknown: Vec::new(), deployment }
    }

    /// Loads the steps in `source`. Whatever is wrong with them shows here.
    pub fn load(source: &StepSource, capabilities: &Capabilities, deployment: Deployment) -> Result<Self, Diagnostic> {
        super::schema::prepare();
        let (list, unknown) = Loader::new(capabilities, &deployment, &written::pack).load(source, None)?;
        Ok(Self { list, unknown, deployment })
    }

    /// Does early a part of [`Steps::load`] that harms nothing if these steps are not run. What fails here, fails there too.
    ///
    /// Only built-in packs are loaded: no other may be fetched or compiled before its step has been checked.
    pub fn prepare(source: &StepSource) {
        super::schema::prepare();
        for uses in source.steps.members().filter_map(|step| step.get("uses")?.as_text()) {
            if let Uses::Pack(PackName::BuiltIn(name), _) = Uses::parse(uses)
                && let Some(file) = pack::built_in(name)
            {
                _ = Pack::load(name, &file, Limits::default());
            }
        }
    }

    /// These steps, of which a policy's configuration gives some a level, settings or exceptions by their names.
    pub fn configured(&self, configs: &BTreeMap<String, (Option<Level>, Value)>) -> Result<Self, Diagnostic> {
        const ALL: &str = "all";
        let names: Vec<&str> = self.list.iter().map(|step| step.name.as_str()).collect();
        if let Some(name) = configs.keys().find(|name| *name != ALL && !names.contains(&name.as_str())) {
            let unknown = Diagnostic::new(format!("the policy configuration names `{name}`, which is no step"));
            return Err(unknown.suggest(name, names));
        }
        let (mut configured, level_of_all) = (self.clone(), configs.get(ALL).and_then(|(level, _)| *level));
        for step in &mut configured.list {
            let (level, config) = configs.get(&step.name).cloned().unwrap_or((None, Map::new().into()));
            *step =
                Arc::new(step.configured(level.or(level_of_all).unwrap_or(step.level), &config, &self.deployment)?);
        }
        configured.check_configured()?;
        Ok(configured)
    }

    /// Refuses a policy's steps if one lacks a setting that its pack requires.
    pub fn check_configured(&self) -> Result<(), Diagnostic> {
        let mut enabled = self.list.iter().filter(|step| step.level != Level::Disabled);
        enabled.find_map(|step| step.action.calls()?.lack.clone()).map_or(Ok(()), Err)
    }

    /// Loads the steps of an `inlay:index:Transforms` resource, whose paths are relative to `folder`.
    pub fn of_transforms(
        transforms: &Resource,
        folder: &Path,
        capabilities: &Capabilities,
        deployment: Deployment,
    ) -> Result<Self, Diagnostic> {
        let input = transforms.props.get("transforms");
        let input = input.ok_or_else(|| Diagnostic::new("the input `transforms` is missing"))?;
        let source = StepSource::of_value(input, folder)?;
        let loader = Loader::new(capabilities, &deployment, &written::pack);
        let (list, unknown) = loader.load(&source, Some(&transforms.name))?;
        Ok(Self { list, unknown, deployment })
    }

    /// The one step of `trial` with `settings`, which are checked as any step's are.
    pub fn of_trial(trial: &Trial<'_>, settings: &Value, deployment: Deployment) -> Result<Self, Diagnostic> {
        let name = &trial.pack.description().name;
        let selects = MatchSpec { type_token: Globs(vec![trial.type_token.to_owned()]), ..MatchSpec::default() };
        let calls = PackCalls::new(trial.pack.clone(), trial.transform, settings, &Origin::default())?;
        let action = Action::Transform(calls);
        let step = Step {
            name: name.clone(),
            uses: name.clone(),
            level: Level::Remediate,
            unmatched: Unmatched::Warn,
            exceptions: Vec::new(),
            ended_exceptions: Vec::new(),
            matchers: vec![Arc::new(Matcher::new(&selects, &deployment))],
            each: Vec::new(),
            conditions: Vec::new(),
            relations: Relation::all(&BTreeMap::new(), &action, &deployment, &Origin::default())?,
            grants: trial.grants,
            limits: Limits::default(),
            may_wait: false,
            action,
        };
        Ok(Self { list: vec![Arc::new(step)], ..Self::none(deployment) })
    }
}
