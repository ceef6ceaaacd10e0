//! A pack to learn from: Deployments of one tier get a minimum number of replicas.
//!
//! It reads `metadata` and `spec`, and returns only `spec`. In a preview, `spec.replicas` is unknown
//! exactly when something that decides it is.

use inlay_sdk::{JsonSchema, Output, Outputs, Resource, Result, Transform};
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
struct Settings {
    /// The value of the `tier` label to look for.
    tier: String,
    /// The fewest replicas that such a Deployment may have.
    minimum: Output<u32>,
}

fn transform(resource: &Resource, settings: &Settings) -> Result<Outputs> {
    let tier = resource.prop::<Option<String>>("metadata.labels.tier")?;
    let replicas = resource.prop::<Option<u32>>("spec.replicas")?;

    // `None` leaves the replicas as they are.
    let raised = tier.and_then(|tier| {
        if tier.as_ref() != Some(&settings.tier) {
            return None.into();
        }
        let both = replicas.zip(settings.minimum.clone());
        both.map(|(replicas, minimum)| (replicas.unwrap_or(1) < minimum).then_some(minimum))
    });
    Ok(Outputs::new().set_if_some("spec.replicas", raised))
}

inlay_sdk::pack!(
    "teaching",
    [Transform::new("minimum-replicas", transform)
        .summary("Gives Deployments of one tier a minimum number of replicas")
        .types(["kubernetes:apps/v1:Deployment"])]
);

#[cfg(test)]
mod tests {
    use inlay_sdk::testing::Case;
    use serde_json::{Value, json};

    fn replicas(tier: Value, replicas: Value) -> Value {
        let props = json!({"metadata": {"labels": {"tier": tier}}, "spec": {"replicas": replicas}});
        let case = Case::new("kubernetes:apps/v1:Deployment", props).settings(json!({"tier": "web", "minimum": 3}));
        case.run(&super::pack()).unwrap().at("spec.replicas")
    }

    #[test]
    fn raises_only_the_tier_that_is_named() {
        assert_eq!(replicas(json!("web"), json!(1)), 3);
        assert_eq!(replicas(json!("web"), json!(5)), 5);
        assert_eq!(replicas(json!("batch"), json!(1)), 1);
    }

    #[test]
    fn an_unknown_tier_makes_the_replicas_unknown() {
        let unknown = json!({"fn::unknown": null});
        assert_eq!(replicas(unknown.clone(), json!(1)), unknown);
    }
}
