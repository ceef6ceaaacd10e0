//! What `--policy-pack-config` says of a policy pack's steps.

use std::collections::BTreeMap;

use anyhow::Context;

use crate::front::pulumi::wire::properties;
use crate::front::pulumi::wire::proto::{EnforcementLevel, PolicyConfig, PolicySeverity};
use crate::model::call::Severity;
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

/// What the engine calls `severity`.
pub(super) fn policy_severity(severity: Option<Severity>) -> PolicySeverity {
    match severity {
        None => PolicySeverity::Unspecified,
        Some(Severity::Low) => PolicySeverity::Low,
        Some(Severity::Medium) => PolicySeverity::Medium,
        Some(Severity::High) => PolicySeverity::High,
        Some(Severity::Critical) => PolicySeverity::Critical,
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
    let mut decoded = BTreeMap::new();
    for (name, config) in configs {
        let level = level_of(config).context("the engine names a level that inlay does not know")?;
        decoded.insert(name.clone(), (Some(level), properties::decode(&config.properties)?));
    }
    // The engine has given each step the level of `all` already.
    decoded.remove("all");
    Ok(written.configured(&decoded)?)
}
