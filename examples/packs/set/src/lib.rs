//! `set`: edits properties and options by path, with no code.

use indexmap::IndexMap;
use inlay_sdk::{JsonSchema, Output, Outputs, Path, Resource, Result, Transform, Value};
use serde::{Deserialize, Serialize};

/// The edits apply in the order of these fields.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("minProperties" = 1))]
struct Settings {
    /// Places to take out.
    remove: Vec<Path>,
    /// Values to write.
    #[schemars(extend("propertyNames" = {"format": "property-path"}))]
    props: IndexMap<String, Value>,
    /// Values to merge in: maps by key, and lists by their Kubernetes merge key, or else by `name`. These values win.
    #[schemars(extend("propertyNames" = {"format": "property-path"}))]
    merge: IndexMap<String, Value>,
    /// Values to write only where there is none.
    #[schemars(extend("propertyNames" = {"format": "property-path"}))]
    defaults: IndexMap<String, Value>,
    /// Values to merge in, where the resource's own values win.
    #[schemars(extend("propertyNames" = {"format": "property-path"}))]
    fill: IndexMap<String, Value>,
    /// Items to append to lists, unless they are there.
    #[schemars(extend("propertyNames" = {"format": "property-path"}))]
    ensure: IndexMap<String, Output<Vec<Value>>>,
    /// Items to put at the start of lists, unless they are there in a row.
    #[schemars(extend("propertyNames" = {"format": "property-path"}))]
    prepend: IndexMap<String, Output<Vec<Value>>>,
    /// Items to put at the end of lists, unless they are there in a row.
    #[schemars(extend("propertyNames" = {"format": "property-path"}))]
    append: IndexMap<String, Output<Vec<Value>>>,
    /// Places to make secret.
    secret: Vec<Path>,
    /// Resource options. Lists and maps merge with what the resource has.
    options: Options,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    protect: Option<Output<bool>>,
    retain_on_delete: Option<Output<bool>>,
    delete_before_replace: Option<Output<bool>>,
    ignore_changes: Output<Vec<String>>,
    replace_on_changes: Output<Vec<String>>,
    additional_secret_outputs: Output<Vec<String>>,
    #[schemars(extend("propertyNames" = {"enum": ["create", "update", "delete", "read"]}))]
    custom_timeouts: IndexMap<String, Output<String>>,
    aliases: Output<Vec<Value>>,
    provider: Option<Value>,
    depends_on: Output<Vec<Value>>,
}

fn transform(_: &Resource, settings: &Settings) -> Result<Outputs> {
    let mut outputs = settings.remove.iter().fold(Outputs::new(), Outputs::remove);
    for (path, value) in &settings.props {
        outputs = outputs.set(path, value);
    }
    for (path, value) in &settings.merge {
        outputs = outputs.merge(path, value);
    }
    for (path, value) in &settings.defaults {
        outputs = outputs.set_default(path, value);
    }
    for (path, value) in &settings.fill {
        outputs = outputs.fill(path, value);
    }
    for (path, items) in &settings.ensure {
        outputs = match items.clone().known() {
            Some(items) => items.iter().fold(outputs, |outputs, item| outputs.ensure(path, item)),
            None => outputs.set(path, items),
        };
    }
    for (path, items) in &settings.prepend {
        outputs = outputs.prepend_once(path, items);
    }
    for (path, items) in &settings.append {
        outputs = outputs.append_once(path, items);
    }
    outputs = settings.secret.iter().fold(outputs, Outputs::make_secret);
    Ok(set_options(outputs, &settings.options))
}

fn set_options(mut outputs: Outputs, options: &Options) -> Outputs {
    for (name, flag) in [
        ("protect", &options.protect),
        ("retainOnDelete", &options.retain_on_delete),
        ("deleteBeforeReplace", &options.delete_before_replace),
    ] {
        if let Some(flag) = flag {
            outputs = outputs.set_option(name, flag);
        }
    }
    if let Some(provider) = &options.provider {
        outputs = outputs.set_option("provider", provider);
    }
    outputs = extend_option(outputs, "ignoreChanges", &options.ignore_changes);
    outputs = extend_option(outputs, "replaceOnChanges", &options.replace_on_changes);
    outputs = extend_option(outputs, "additionalSecretOutputs", &options.additional_secret_outputs);
    outputs = extend_option(outputs, "aliases", &options.aliases);
    outputs = extend_option(outputs, "dependsOn", &options.depends_on);
    for (operation, duration) in &options.custom_timeouts {
        outputs = outputs.set_option(Path::from("customTimeouts").key(operation), duration);
    }
    outputs
}

fn extend_option<T: Clone + Serialize>(outputs: Outputs, option: &str, items: &Output<Vec<T>>) -> Outputs {
    match items.clone().known() {
        Some(items) => items.iter().fold(outputs, |outputs, item| outputs.ensure_option(option, item)),
        None => outputs.set_option(option, items),
    }
}

inlay_sdk::pack!("set", [Transform::new("set", transform).summary("Edits properties and options by path")]);

#[cfg(test)]
mod tests {
    use inlay_sdk::testing::{Case, Outcome};
    use serde_json::{Value, json};

    fn set(props: Value, settings: Value) -> Outcome {
        Case::new("kubernetes:batch/v1:CronJob", props).settings(settings).run(&super::pack()).unwrap()
    }

    fn cron_job(pod: Value) -> Value {
        json!({"spec": {"jobTemplate": {"spec": {"template": {"spec": pod}}}}})
    }

    #[test]
    fn every_kind_of_edit() {
        let pod = json!({"containers": [{"name": "web", "args": ["-a"]}, {"name": "side", "tty": true}], "old": 1});
        let outcome = set(
            cron_job(pod),
            json!({
                "props": {"$pod.containers[name=web].image": "web:2"},
                "defaults": {"$pod.containers[*].tty": false},
                "ensure": {"$pod.containers[*].args": ["-a", "-b"]},
                "remove": ["$pod.old", "$pod.never"],
                "secret": ["$pod.containers[1].name"],
            }),
        );
        let web = json!({"name": "web", "args": ["-a", "-b"], "image": "web:2", "tty": false});
        let side = json!({"name": {"fn::secret": "side"}, "tty": true, "args": ["-a", "-b"]});
        assert_eq!(outcome.props(), cron_job(json!({"containers": [web, side]})));
    }

    #[test]
    fn a_key_added_to_a_secret_map_leaves_it_secret() {
        let outcome = set(json!({"tags": {"fn::secret": {"env": "dev"}}}), json!({"props": {"tags.team": "a"}}));
        assert_eq!(outcome.props(), json!({"tags": {"fn::secret": {"env": "dev", "team": "a"}}}));
    }

    #[test]
    fn secret_and_unknown_settings_reach_only_their_own_places() {
        let props = json!({"a": {"fn::secret": "x"}, "b": {"fn::unknown": null}, "c": "plain"});
        assert_eq!(set(json!({}), json!({"props": props})).props(), props);
    }

    #[test]
    fn a_filter_on_an_unknown_name_makes_only_that_place_unknown() {
        let unknown = json!({"fn::unknown": null});
        let pod = json!({"containers": [{"name": unknown, "image": "a"}, {"name": "side", "image": "b"}]});
        let outcome = set(cron_job(pod), json!({"props": {"$pod.containers[name=web].image": "c"}}));
        assert_eq!(outcome.at("$pod.containers[0].image"), unknown);
        assert_eq!(outcome.at("$pod.containers[1].image"), "b");
    }

    #[test]
    fn list_options_merge() {
        let case = Case::new("kubernetes:apps/v1:Deployment", json!({"spec": {}}))
            .options(json!({"ignoreChanges": ["metadata.labels"]}))
            .settings(json!({"options": {"protect": true, "ignoreChanges": ["spec.replicas", "metadata.labels"]}}));
        let outcome = case.run(&super::pack()).unwrap();
        assert_eq!(outcome.options(), json!({"ignoreChanges": ["metadata.labels", "spec.replicas"], "protect": true}));
        assert_eq!(outcome.props(), json!({"spec": {}}));
    }
}
