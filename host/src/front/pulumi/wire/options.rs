//! Resource options, as a map with Pulumi YAML's names.
//!
//! The engine replaces a resource's options whole with those that a transform returns, and Pulumi
//! keeps adding fields. So only the fields that changed are encoded anew; the rest are copied.

use bytes::Bytes;
use prost::Message;
use serde_json::{Value as Json, json};

use super::fields::Fields;
use super::properties;
use super::proto::register_resource_request::CustomTimeouts;
use super::proto::{Alias, AnalyzerResourceOptions, TransformResourceOptions, alias};
use crate::model::options::ResourceOption;
use crate::model::value::{Data, Value};

/// Reads the options that are set.
pub fn decode(message: &Bytes) -> anyhow::Result<Value> {
    let options = TransformResourceOptions::decode(message.clone())?;
    let checksums = options.plugin_checksums.iter().map(|(platform, sum)| (platform.clone(), hex::encode(sum)));
    let all = json!({
        "additionalSecretOutputs": options.additional_secret_outputs,
        "aliases": options.aliases.iter().map(alias_json).collect::<Json>(),
        "customTimeouts": options.custom_timeouts.map(|CustomTimeouts { create, update, delete, read }| {
            set_only(json!({"create": create, "update": update, "delete": delete, "read": read}))
        }),
        "deleteBeforeReplace": options.delete_before_replace,
        "deletedWith": options.deleted_with,
        "dependsOn": options.depends_on,
        "hideDiffs": options.hide_diff,
        "hooks": options.hooks.map(|hooks| set_only(json!({
            "beforeCreate": hooks.before_create, "afterCreate": hooks.after_create,
            "beforeUpdate": hooks.before_update, "afterUpdate": hooks.after_update,
            "beforeDelete": hooks.before_delete, "afterDelete": hooks.after_delete,
            "onError": hooks.on_error,
        }))),
        "ignoreChanges": options.ignore_changes,
        "import": options.import,
        "pluginChecksums": checksums.collect::<Json>(),
        "pluginDownloadURL": options.plugin_download_url,
        "protect": options.protect,
        "provider": options.provider,
        "providers": options.providers,
        "replaceOnChanges": options.replace_on_changes,
        "replaceWith": options.replace_with,
        "retainOnDelete": options.retain_on_delete,
        "version": options.version,
    });
    let mut decoded = Value::from_marked_json(&set_only(all));
    let trigger = options.replacement_trigger.map(properties::decode_value).transpose()?;
    if let (Some(trigger), Data::Map(entries)) = (trigger.filter(|trigger| !trigger.is_null()), decoded.data_mut()) {
        entries.insert("replacementTrigger".to_owned(), trigger);
    }
    Ok(decoded)
}

/// Reads the options that the engine shows to a policy, which are fewer.
pub fn of_policy(options: &AnalyzerResourceOptions) -> Value {
    Value::from_marked_json(&set_only(json!({
        "additionalSecretOutputs": options.additional_secret_outputs,
        "aliases": options.aliases,
        "customTimeouts": options.custom_timeouts.map(|it| timeouts_of_seconds([it.create, it.update, it.delete, it.read])),
        "deleteBeforeReplace": options.delete_before_replace_defined.then_some(options.delete_before_replace),
        "ignoreChanges": options.ignore_changes,
        "protect": options.protect.then_some(true),
    })))
}

/// The operations that can have a timeout.
pub const OPERATIONS: [&str; 4] = ["create", "update", "delete", "read"];

/// `customTimeouts`, from the seconds for each of the [`OPERATIONS`]. The engine keeps them so, with zero for none.
pub fn timeouts_of_seconds(seconds: [f64; 4]) -> Json {
    let set = OPERATIONS.into_iter().zip(seconds).filter(|(_, seconds)| *seconds > 0.0);
    set.map(|(operation, seconds)| (operation, format!("{seconds}s"))).collect()
}

/// Protobuf cannot tell an empty field from one that is not set.
fn set_only(mut map: Json) -> Json {
    let empty = [Json::Null, json!(""), json!([]), json!({})];
    if let Some(entries) = map.as_object_mut() {
        entries.retain(|_, value| !empty.contains(value));
    }
    map
}

fn alias_json(alias: &Alias) -> Json {
    match &alias.alias {
        Some(alias::Alias::Spec(alias::Spec { name, r#type, stack, project, parent })) => {
            let mut spec = json!({"name": name, "type": r#type, "stack": stack, "project": project});
            match parent {
                Some(alias::spec::Parent::ParentUrn(urn)) => spec["parent"] = json!(urn),
                Some(alias::spec::Parent::NoParent(orphan)) => spec["noParent"] = json!(orphan),
                None => {}
            }
            set_only(spec)
        }
        Some(alias::Alias::Urn(urn)) => json!(urn),
        None => json!({}),
    }
}

fn alias_message(alias: &Value) -> Alias {
    let text = |key| alias.get(key).and_then(Value::as_text).map(str::to_owned);
    let orphan = alias.get("noParent").map(|flag| alias::spec::Parent::NoParent(flag.is_true()));
    let [name, r#type, stack, project] = ["name", "type", "stack", "project"].map(|key| text(key).unwrap_or_default());
    let spec = alias::Spec {
        name,
        r#type,
        stack,
        project,
        parent: text("parent").map(alias::spec::Parent::ParentUrn).or(orphan),
    };
    Alias { alias: Some(alias.as_text().map_or(alias::Alias::Spec(spec), |urn| alias::Alias::Urn(urn.to_owned()))) }
}

/// `message`, which decoded as `before`, with the options that differ in `after` replaced.
pub fn encode(message: &[u8], before: &Value, after: &Value) -> Bytes {
    let mut changed = TransformResourceOptions::default();
    let mut replaced = Vec::new();
    let mut new = |name: &str| {
        if before.get(name) == after.get(name) {
            return None;
        }
        replaced.extend(ResourceOption::named(name).map(|option| option.field));
        after.get(name)
    };
    let texts = |list: Option<&Value>| {
        list.into_iter().flat_map(Value::members).filter_map(Value::as_text).map(str::to_owned).collect()
    };
    changed.depends_on = texts(new("dependsOn"));
    changed.protect = new("protect").map(Value::is_true);
    changed.ignore_changes = texts(new("ignoreChanges"));
    changed.replace_on_changes = texts(new("replaceOnChanges"));
    changed.aliases = new("aliases").into_iter().flat_map(Value::members).map(alias_message).collect();
    changed.provider = new("provider").and_then(Value::as_text).unwrap_or_default().to_owned();
    changed.custom_timeouts = new("customTimeouts").map(|timeouts| {
        let text = |key| timeouts.get(key).and_then(Value::as_text).unwrap_or_default().to_owned();
        CustomTimeouts { create: text("create"), update: text("update"), delete: text("delete"), read: text("read") }
    });
    changed.retain_on_delete = new("retainOnDelete").map(Value::is_true);
    changed.delete_before_replace = new("deleteBeforeReplace").map(Value::is_true);
    changed.additional_secret_outputs = texts(new("additionalSecretOutputs"));

    let kept = Fields(message).filter(|field| !replaced.contains(&field.number));
    kept.flat_map(|field| field.raw).copied().chain(changed.encode_to_vec()).collect()
}
