//! `omit`: leaves the matched objects out.

use inlay_sdk::{KUBERNETES_OBJECTS, NoSettings, Outputs, Resource, Result, Transform};

fn transform(resource: &Resource, _: &NoSettings) -> Result<Outputs> {
    resource.omit();
    Ok(Outputs::new())
}

inlay_sdk::pack!(
    "omit",
    [Transform::new("omit", transform).summary("Leaves Kubernetes objects out").types(KUBERNETES_OBJECTS)]
);
