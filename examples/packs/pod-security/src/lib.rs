//! `pod-security`: the Kubernetes Pod Security Standards, and allowed registries.

mod baseline;
mod field;
mod pod;
#[allow(dead_code, reason = "`images` uses more of it")]
mod reference;
mod registries;
mod restricted;
mod rules;
mod truth;
mod version;

use inlay_sdk::{JsonSchema, KUBERNETES_OBJECTS, Outputs, Resource, Result, Transform, Value};
use serde::Deserialize;

use crate::field::Field;
use crate::pod::{Finding, Findings, Pod};
use crate::reference::prefix_schema;
use crate::truth::Truth;
use crate::version::Version;

// Each is a `Value`, so that the rules can go on while it is unknown or secret.
#[derive(Deserialize, JsonSchema)]
struct Settings {
    /// The profile of the Pod Security Standards to hold pods to. `privileged` allows all, so it checks only `registries`.
    #[schemars(extend("enum" = ["privileged", "baseline", "restricted"], "default" = "baseline"))]
    profile: Option<Value>,
    /// The Kubernetes version whose standards to use.
    #[schemars(extend(
        "title" = "a Kubernetes version from `1.25` to `1.38`",
        "type" = ["string", "number"],
        "pattern" = r"^v?1\.(2[5-9]|3[0-8])$",
        "minimum" = 1.25,
        "maximum" = 1.38,
        "default" = "1.34",
    ))]
    version: Option<Value>,
    /// The registries or prefixes that images may come from. Without it, any image passes.
    #[schemars(extend("type" = "array", "minItems" = 1, "items" = prefix_schema()))]
    registries: Option<Value>,
}

fn transform(resource: &Resource, settings: &Settings) -> Result<Outputs> {
    if !resource.is_workload() {
        return Ok(Outputs::new());
    }
    let is_violation = |finding: &&Finding| finding.broken == Truth::Yes;
    let report = |finding: &Finding| resource.violation(finding.rule.id, &finding.path, finding.message());

    // Once a secret is read, messages are withheld. So all that can be said without one is said first.
    let mut findings = judge(resource, settings, Value::clone)?;
    findings.iter().filter(is_violation).for_each(report);
    if findings.iter().any(|finding| finding.broken == Truth::Secret) {
        let said = std::mem::replace(&mut findings, judge(resource, settings, Value::reveal)?);
        let is_new =
            |new: &&Finding| !said.iter().filter(is_violation).any(|old| old.rule == new.rule && old.path == new.path);
        findings.iter().filter(is_violation).filter(is_new).for_each(report);
    }
    for finding in findings.iter().filter(|finding| finding.broken != Truth::Yes) {
        resource.undecided(finding.rule.id, &finding.path);
    }
    Ok(Outputs::new())
}

/// Judges every rule, looking at the properties and the settings through `view`.
fn judge(resource: &Resource, settings: &Settings, view: fn(&Value) -> Value) -> Result<Vec<Finding>> {
    let setting = |value: &Option<Value>| Field::new("", value.as_ref().map_or_else(|| Value::new(()), view));
    let pod = Pod::of(&view(&resource.props()));
    let mut findings = Findings::default();
    let version = Version(setting(&settings.version));
    baseline::judge(&pod, &version, &mut findings);
    findings.keep_if(!setting(&settings.profile).is_among(&["privileged"]));
    restricted::judge(&pod, &version, setting(&settings.profile).is_among(&["restricted"]), &mut findings);
    registries::judge(&pod, &setting(&settings.registries), &mut findings)?;
    Ok(findings.0)
}

fn described() -> Transform {
    let transform = Transform::new("pod-security", transform)
        .summary("Holds workloads to the Pod Security Standards and to allowed registries")
        .types(KUBERNETES_OBJECTS);
    rules::ALL.iter().fold(transform, |transform, rule| transform.rule(rule.id, rule.description))
}

inlay_sdk::pack!("pod-security", [described()]);
