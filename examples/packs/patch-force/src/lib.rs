//! `patch-force`: lets Pulumi take over fields that another manager owns.

use inlay_sdk::{KUBERNETES_OBJECTS, NoSettings, Outputs, Resource, Result, Transform};

const ANNOTATION: &str = r#"metadata.annotations["pulumi.com/patchForce"]"#;

fn transform(_: &Resource, _: &NoSettings) -> Result<Outputs> {
    Ok(Outputs::new().set(ANNOTATION, "true"))
}

inlay_sdk::pack!(
    "patch-force",
    [Transform::new("patch-force", transform)
        .summary("Sets the annotation pulumi.com/patchForce on Kubernetes objects")
        .types(KUBERNETES_OBJECTS)]
);

#[cfg(test)]
mod tests {
    use inlay_sdk::testing::Case;
    use serde_json::json;

    #[test]
    fn annotates_the_object_and_not_its_pods() {
        let forced = json!({"pulumi.com/patchForce": "true"});
        for (metadata, annotations) in [
            (json!({}), forced.clone()),
            (json!({"annotations": null}), forced),
            (json!({"annotations": {"a": "b"}}), json!({"a": "b", "pulumi.com/patchForce": "true"})),
        ] {
            let spec = json!({"template": {"metadata": {}, "spec": {}}});
            let case = Case::new("kubernetes:apps/v1:Deployment", json!({"metadata": metadata, "spec": spec}));
            let props = case.run(&super::pack()).unwrap().props();
            assert_eq!(props, json!({"metadata": {"annotations": annotations}, "spec": spec}));
        }
    }
}
