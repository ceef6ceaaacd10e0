//! What `--policy-pack-config` says of a policy pack's steps.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Context;

use crate::base::diagnostic::Diagnostic;
use crate::front::pulumi::wire::properties;
use crate::front::pulumi::wire::proto::{EnforcementLevel, PolicyConfig};
use crate::steps::{Level, Steps};

/// What the engine calls `level`.
pub(super) fn enforcement_level(level: Level) -> EnforcementLevel {
    match level {
        Level::Advisory => EnforcementLevel::Advisory,
        Level::Mandatory => EnforcementLevel::Mandatory,
        Level::Disabled => EnforcementLevel::Disabled,
        Level::Remediate => EnforcementLevel::Remediate,
    }
}

fn level_of(config: &PolicyConfig) -> Option<Level> {
    let levels = [Level::Advisory, Level::Mandatory, Level::Disabled, Level::Remediate];
    levels.into_iter().find(|level| config.enforcement_level == i32::from(enforcement_level(*level)))
}

/// The steps as they are `written`, with the level and the settings that `configs` give each by its name.
///
/// The engine does nothing with levels, not even `disabled`: they are ours to apply.
pub(super) fn configure(written: &Steps, configs: &BTreeMap<String, PolicyConfig>) -> anyhow::Result<Steps> {
    let names: Vec<&str> = written.list.iter().map(|step| step.name.as_str()).collect();
    if let Some(name) = configs.keys().find(|name| *name != "all" && !names.contains(&name.as_str())) {
        let unknown = Diagnostic::new(format!("the policy configuration names `{name}`, which is no step"));
        return Err(unknown.suggest(name, names).into());
    }
    let mut configured = written.clone();
    for step in &mut configured.list {
        if let Some(config) = configs.get(&step.name) {
            let level = level_of(config).context("the engine names a level that inlay does not know")?;
            *step = Arc::new(step.configured(level, &properties::decode(&config.properties)?)?);
        }
    }
    Ok(configured)
}
