use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::{Call, Effects, Grants, Kind, Refusal, Section};
use crate::model::options::{OptionSet, Trait};
use crate::model::value::{Edit, Value};
use crate::model::{Hidden, Resource};

/// A call for a resource of which only a policy's options can be seen.
fn call(props: Json, options: Json) -> Call {
    let hidden = Hidden { options: OptionSet::matching(|it| !it.has(Trait::InPolicy)), ..Hidden::default() };
    let resource = Resource::new("a:b:C", "r", Value::from_marked_json(&props));
    let resource = Resource { options: Value::from_marked_json(&options), hidden, ..resource };
    let transform = serde_json::from_value(json!({"name": "test"})).unwrap();
    Call::new(Arc::default(), resource, transform, Grants::default())
}

fn set_option(options: Json, path: &str, value: Json) -> Result<Effects, Refusal> {
    let mut call = call(json!({}), options);
    let key = call.key_of(path)?.unwrap();
    let output = call.output(Section::Options, &key)?;
    call.edit(output, path, &Edit::Set(Value::from_marked_json(&value)))?;
    call.finish(&[output])
}

#[test]
fn a_hidden_option_is_unknown_and_is_missed_only_when_it_is_read() {
    let read = |path| {
        let mut call = call(json!({}), json!({"protect": true}));
        let view = call.at(&call.options(), path).unwrap();
        (call.kind(&view), call.finish(&[]).unwrap().missed.options.names())
    };
    assert_eq!(read("protect"), (Kind::Boolean, vec![]));
    assert_eq!(read("ignoreChanges"), (Kind::Absent, vec![]));
    assert_eq!(read("retainOnDelete"), (Kind::Unknown, vec!["retainOnDelete"]));
    assert_eq!(read("dependsOn[0]"), (Kind::Unknown, vec!["dependsOn"]));
}

#[test]
fn listing_the_options_misses_all_that_are_hidden() {
    let mut call = call(json!({}), json!({"protect": true}));
    assert_eq!(call.json(&call.options()), r#"{"protect":true}"#);
    assert_eq!(call.resource().hidden, call.missed.get());
}

#[test]
fn an_option_in_another_spelling_is_no_edit() {
    let stored = json!({"customTimeouts": {"create": "300s"}});
    let after = |path, value| json!(set_option(stored.clone(), path, value).unwrap().options);
    assert_eq!(after("customTimeouts.create", json!("5m")), stored);
    assert_eq!(after("protect", json!(false)), stored);
    assert_eq!(after("customTimeouts.create", json!("6m")), json!({"customTimeouts": {"create": "6m"}}));
}

#[test]
fn only_the_tables_writable_options_can_be_written() {
    assert_eq!(set_option(json!({}), "version", json!("1")).unwrap_err(), Refusal::OptionNotWritable("version".into()));
    assert!(matches!(set_option(json!({}), "protect", json!("yes")), Err(Refusal::BadOption { .. })));
}

#[test]
fn a_secret_is_withheld_without_the_grant() {
    let mut call = call(json!({"key": {"fn::secret": "hunter2"}}), json!({}));
    let key = call.at(&call.props(), "key").unwrap();
    assert_eq!(call.kind(&key), Kind::Withheld);
    assert_eq!(call.copy(&key).unwrap_err(), Refusal::SecretCopy);
    assert_eq!(call.reveal(&key).err(), Some(Refusal::SecretRead));
}
