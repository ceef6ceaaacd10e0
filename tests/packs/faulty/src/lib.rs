//! Transforms that give the right result once, and have a fault that `inlay test` must find.

use inlay_sdk::{NoSettings, Outputs, Resource, Result, Transform};

/// Takes an unknown tier for "not web".
fn lies(resource: &Resource, _: &NoSettings) -> Result<Outputs> {
    let tier = resource.prop::<String>("tier")?.known();
    Ok(Outputs::new().set("replicas", if tier.as_deref() == Some("web") { 3 } else { 1 }))
}

/// Passes a rule that it cannot judge.
fn overlooks(resource: &Resource, _: &NoSettings) -> Result<Outputs> {
    if resource.prop::<String>("tier")?.known().is_some_and(|tier| tier == "web") {
        resource.violation("no-web", "tier", "it is web");
    }
    Ok(Outputs::new())
}

/// Appends where it should ensure.
fn grows(_: &Resource, _: &NoSettings) -> Result<Outputs> {
    Ok(Outputs::new().append("args", "-v"))
}

inlay_sdk::pack!(
    "faulty",
    [
        Transform::new("lies", lies).summary("Clears the screen: \x1b[2J"),
        Transform::new("overlooks", overlooks).rule("no-web", "The tier is not web"),
        Transform::new("grows", grows),
    ]
);
