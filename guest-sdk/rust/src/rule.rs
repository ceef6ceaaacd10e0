//! Plain rules: functions from a resource to nothing, or to a message.

use anyhow::Result;
use serde::Serialize;

use crate::resource::Resource;
use crate::unknown::{self, Unknown};

/// How much a finding matters. The step's level alone decides whether it blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

/// The function of a plain rule, with settings of type `S` or without any.
///
/// `Form` only tells the two apart.
pub trait Check<S, Form>: 'static {
    /// What is wrong with `resource`, if anything.
    fn check(&self, resource: &Resource, settings: &S) -> Result<Option<String>>;
}

impl<S, F: Fn(&Resource, &S) -> Result<Option<String>> + 'static> Check<S, (S,)> for F {
    fn check(&self, resource: &Resource, settings: &S) -> Result<Option<String>> {
        self(resource, settings)
    }
}

/// The settings of a transform that takes none.
#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoSettings {}

impl<F: Fn(&Resource) -> Result<Option<String>> + 'static> Check<NoSettings, ()> for F {
    fn check(&self, resource: &Resource, _: &NoSettings) -> Result<Option<String>> {
        self(resource)
    }
}

/// Reports what `check` says of the rule `id`. One that has met an unknown cannot pass, whatever it has made of that.
pub(crate) fn judge(id: &str, resource: &Resource, check: impl FnOnce() -> Result<Option<String>>) -> Result<()> {
    match unknown::watch(check) {
        (Ok(Some(message)), _) => resource.violation(id, "", message),
        (Ok(None), false) => {}
        (Err(error), _) if !error.is::<Unknown>() => return Err(error),
        _ => resource.undecided(id, ""),
    }
    Ok(())
}
