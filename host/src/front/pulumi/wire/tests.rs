use bytes::Bytes;
use prost::Message;
use prost_types::field_descriptor_proto::Type;
use prost_types::{DescriptorProto, FileDescriptorSet};
use serde_json::json;

use super::fields::{Fields, put};
use super::proto::{Alias, TransformResourceOptions, alias, register_resource_request};
use super::{options, properties};
use crate::model::options::{OPTIONS, OptionSet};
use crate::model::value::{Data, Marks, Secrets, Value};
use crate::model::{SIGNATURE_KEY, UNKNOWN_SENTINELS};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn assert_agrees(ours: &DescriptorProto, theirs: &DescriptorProto) {
    for field in &ours.field {
        let place = format!("{}.{}", ours.name(), field.name());
        let real = theirs.field.iter().find(|real| real.name == field.name).expect(&place);
        assert_eq!((field.number, field.label), (real.number, real.label), "{place}");
        if (field.r#type(), real.r#type()) != (Type::Bytes, Type::Message) {
            let shape =
                |it: &prost_types::FieldDescriptorProto| (it.r#type, it.type_name.clone(), it.proto3_optional());
            assert_eq!(shape(field), shape(real), "{place}");
        }
    }
    for nested in &ours.nested_type {
        assert_agrees(
            nested,
            theirs
                .nested_type
                .iter()
                .find(|real| real.name == nested.name)
                .unwrap_or_else(|| panic!("{}", nested.name())),
        );
    }
}

#[test]
fn our_messages_agree_with_pulumis_own() {
    let real = std::fs::read(format!("{ROOT}/target/tools/pulumi-descriptors.pb")).expect("run `cargo xtask tools`");
    let mut real = FileDescriptorSet::decode(&*real).unwrap().file;
    real.retain(|file| file.package() == "pulumirpc");
    let ours = protox::compile(["pulumi.proto"], [format!("{ROOT}/host/proto")]).unwrap().file.remove(0);

    for message in ours.message_type.iter().filter(|message| message.name() != "Empty") {
        let mut messages = real.iter().flat_map(|file| &file.message_type);
        assert_agrees(
            message,
            messages.find(|real| real.name == message.name).unwrap_or_else(|| panic!("{}", message.name())),
        );
    }
    for kind in &ours.enum_type {
        assert!(real.iter().flat_map(|file| &file.enum_type).any(|real| real == kind), "{}", kind.name());
    }
    for service in &ours.service {
        let real = real.iter().flat_map(|file| &file.service).find(|real| real.name == service.name).unwrap();
        for method in &service.method {
            let real =
                real.method.iter().find(|real| real.name == method.name).unwrap_or_else(|| panic!("{}", method.name()));
            let types = |it: &prost_types::MethodDescriptorProto| {
                let types =
                    [it.input_type(), it.output_type()].map(|name| name.replace("google.protobuf", "pulumirpc"));
                (types, it.server_streaming())
            };
            assert_eq!(types(method), types(real));
        }
    }
}

/// Plain JSON, wrappers and all, as a `Struct`.
fn wire(json: serde_json::Value) -> Bytes {
    properties::encode(&Value::from_marked_json(&json))
}

#[test]
fn nested_wrappers_become_marks_and_survive_an_edit() {
    let secret = json!({SIGNATURE_KEY: "1b47061264138c4ac30d75fd1eb44270", "value": {"n": 3.0}});
    let output = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
    let mut props = properties::decode(&wire(json!({
        "known": {SIGNATURE_KEY: output, "value": secret, "dependencies": ["urn:a"]},
        "later": {SIGNATURE_KEY: output, "secret": true},
        "typed": UNKNOWN_SENTINELS[3],
        "asset": {SIGNATURE_KEY: "0def7320c3a5731c473e5ecbe6d01bc7", "hash": "ab", "assets": {
            "file": {SIGNATURE_KEY: "c44067f5952c0a294b673a41bacd8c17", "hash": "cd", "path": "a.txt"},
            "text": {SIGNATURE_KEY: "c44067f5952c0a294b673a41bacd8c17", "hash": "ef", "text": "x"},
        }},
    })))
    .unwrap();
    let expected = json!({
        "asset": {"fn::opaque": "archive"},
        "known": {"fn::secret": {"n": 3}},
        "later": {"fn::secret": {"fn::unknown": null}},
        "typed": {"fn::unknown": null},
    });
    assert_eq!(props.to_json(Secrets::Mark).to_string(), expected.to_string());
    assert_eq!(*props.get("known").unwrap().marks(), Marks { secret: true, dependencies: ["urn:a".into()].into() });

    // Opening a value for editing forgets its bytes, so each is encoded afresh.
    for key in ["asset", "known", "later", "typed"] {
        props.at_mut(&[key.into()]).unwrap().data_mut();
    }
    assert_eq!(properties::decode(&properties::encode(&props)).unwrap(), props);
}

#[test]
fn untouched_properties_go_back_as_the_bytes_that_came() {
    let message = wire(json!({"a": {"z": [null, -0.0, 1e300], "b": UNKNOWN_SENTINELS[1]}, "b": {}}));
    let props = properties::decode(&message).unwrap();
    assert!(props.contains(&Value::is_unknown));
    assert_eq!(properties::encode(&props), message);
}

#[test]
fn deep_or_broken_properties_are_refused() {
    let nested = |depth| wire((0..depth).fold(json!(1), |inner, _| json!({"a": inner})));
    assert!(properties::decode(&nested(200)).is_ok());
    assert_eq!(properties::decode(&nested(201)), Err(properties::Unreadable::TooDeep));
    let whole = nested(3);
    assert_eq!(properties::decode(&whole.slice(..whole.len() - 1)), Err(properties::Unreadable::Malformed));
}

fn every_option() -> Bytes {
    let list = || vec!["a".to_owned()];
    let mut trigger = Vec::new();
    put(&mut trigger, 3, b"text");
    let mut message = TransformResourceOptions {
        depends_on: list(),
        protect: Some(false),
        ignore_changes: list(),
        replace_on_changes: list(),
        version: "1.0.0".into(),
        aliases: vec![Alias { alias: Some(alias::Alias::Urn("urn:old".into())) }],
        provider: "urn:p::id".into(),
        custom_timeouts: Some(register_resource_request::CustomTimeouts { create: "5m".into(), ..Default::default() }),
        plugin_download_url: "url".into(),
        retain_on_delete: Some(true),
        deleted_with: "urn:d".into(),
        delete_before_replace: Some(false),
        additional_secret_outputs: list(),
        providers: [("a".into(), "urn:a::1".into()), ("b".into(), "urn:b::2".into())].into(),
        plugin_checksums: [("linux".into(), Bytes::from_static(&[1]))].into(),
        hooks: Some(register_resource_request::ResourceHooksBinding { on_error: list(), ..Default::default() }),
        import: "id".into(),
        hide_diff: list(),
        replace_with: list(),
        replacement_trigger: Some(trigger.into()),
    }
    .encode_to_vec();
    put(&mut message, 99, b"a field from a later Pulumi");
    message.into()
}

#[test]
fn changing_one_option_keeps_every_other_field_byte_for_byte() {
    let message = every_option();
    let before = options::decode(&message).unwrap();
    assert_eq!(before.as_map().unwrap().len(), 20);
    let mut after = before.clone();
    *after.at_mut(&["protect".into()]).unwrap() = true.into();

    let edited = options::encode(&message, &before, &after);
    let others = |message| Fields(message).filter(|field| field.number != 2).map(|field| field.raw).collect::<Vec<_>>();
    assert_eq!(others(&edited), others(&message));
    assert_eq!(options::decode(&edited).unwrap(), after);
}

#[test]
fn the_table_of_options_has_each_field_under_its_number() {
    let message = every_option();
    for option in &OPTIONS {
        let alone: Bytes =
            Fields(&message).filter(|it| it.number == option.field).flat_map(|it| it.raw).copied().collect();
        let decoded = options::decode(&alone).unwrap();
        assert_eq!(decoded.as_map().unwrap().keys().collect::<Vec<_>>(), [option.name]);
    }
}

#[test]
fn every_writable_option_can_be_set_and_unset() {
    let full = options::decode(&every_option()).unwrap();
    for option in OptionSet::matching(|option| option.form.is_some()).names() {
        let mut without = full.clone();
        let Data::Map(entries) = without.data_mut() else { unreachable!() };
        entries.shift_remove(option);
        let unset = options::encode(&every_option(), &full, &without);
        assert_eq!(options::decode(&unset).unwrap(), without, "{option}");
        assert_eq!(options::decode(&options::encode(&unset, &without, &full)).unwrap(), full, "{option}");
    }
}

#[test]
fn json_straight_from_the_wire_is_that_of_the_decoded_value() {
    let secret = json!({SIGNATURE_KEY: "1b47061264138c4ac30d75fd1eb44270", "value": "hunter2"});
    let output = json!({SIGNATURE_KEY: "d0e6a833031e9bbcd3f4e8bde6ca49a4", "value": 1, "dependencies": ["urn:a"]});
    for leaf in [json!("a\"\n".repeat(99)), json!(-0.0), json!(UNKNOWN_SENTINELS[2]), secret, output] {
        let message = wire(json!({"spec": {"z": [1.0, 2.5, null, true, {}], "a": {"b": leaf}}, "kind": "A"}));
        for secrets in [Secrets::Redact, Secrets::Expose] {
            let props = properties::decode(&message).unwrap();
            assert_eq!(props.to_json_text(secrets), (props.to_json(secrets).to_string(), props.marks_within()));
        }
    }
}
