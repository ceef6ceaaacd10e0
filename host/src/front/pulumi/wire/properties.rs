//! Property values, which travel as `google.protobuf.Struct`.
//!
//! A value is decoded one level at a time, when something reads it, and whatever was not edited is
//! sent back as the very bytes that came.

use bytes::Bytes;
use serde::ser::{Error as _, Serialize, SerializeMap, Serializer};

use super::fields::{Fields, put};
use crate::model::value::{Data, MAX_DEPTH, Map, Marks, Number, Opaque, Source, Value};
use crate::model::{RESOURCE_REFERENCE, SIGNATURE_KEY, UNKNOWN_SENTINELS};

const OUTPUT_SIGNATURE: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
/// What marks a secret, on the wire and in state.
pub const SECRET_SIGNATURE: &str = "1b47061264138c4ac30d75fd1eb44270";

// The fields of `google.protobuf.Value`.
const NULL: u32 = 1;
const NUMBER: u32 = 2;
const TEXT: u32 = 3;
const BOOLEAN: u32 = 4;
const STRUCT: u32 = 5;
const LIST: u32 = 6;

/// Properties that inlay cannot take.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("its properties are nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("its properties are not valid protobuf")]
    Malformed,
}

/// Reads a `Struct`.
pub fn decode(message: &Bytes) -> Result<Value, Unreadable> {
    check_members(message, STRUCT, 0)?;
    Ok(entries(message).into())
}

/// Reads a `Value`.
pub fn decode_value(message: Bytes) -> Result<Value, Unreadable> {
    check_value(&message, 0)?;
    Ok(Value::lazy(Wire(message)))
}

/// Writes a map as a `Struct`.
pub fn encode(props: &Value) -> Bytes {
    props.as_map().map(encode_entries).unwrap_or_default().into()
}

fn check_members(message: &[u8], kind: u32, depth: usize) -> Result<(), Unreadable> {
    if depth >= MAX_DEPTH {
        return Err(Unreadable::TooDeep);
    }
    let mut members = Fields(message);
    for member in &mut members {
        let value =
            if kind == LIST { member.content } else { split_entry(member.content).ok_or(Unreadable::Malformed)?.1 };
        check_value(value, depth + 1)?;
    }
    if members.is_done() { Ok(()) } else { Err(Unreadable::Malformed) }
}

fn check_value(message: &[u8], depth: usize) -> Result<(), Unreadable> {
    let mut fields = Fields(message);
    for field in (&mut fields).filter(|field| matches!(field.number, STRUCT | LIST)) {
        check_members(field.content, field.number, depth)?;
    }
    if fields.is_done() { Ok(()) } else { Err(Unreadable::Malformed) }
}

/// The key and the value of a map's entry.
fn split_entry(message: &[u8]) -> Option<(&[u8], &[u8])> {
    let (mut fields, mut entry) = (Fields(message), (&message[..0], &message[..0]));
    for field in &mut fields {
        match field.number {
            1 => entry.0 = field.content,
            2 => entry.1 = field.content,
            _ => {}
        }
    }
    fields.is_done().then_some(entry)
}

/// Go sends a map's entries in a random order. Sorted, they look the same to a pack on every run.
fn sorted_entries(message: &[u8]) -> Vec<(&[u8], &[u8])> {
    let mut entries = Vec::with_capacity(16);
    entries.extend(Fields(message).filter_map(|entry| split_entry(entry.content)));
    entries.sort_by_key(|(key, _)| *key);
    entries
}

fn entries(message: &Bytes) -> Map {
    let entry = |(key, value)| (text(key), Value::lazy(Wire(message.slice_ref(value))));
    sorted_entries(message).into_iter().map(entry).collect()
}

fn text(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned)
}

/// A `Value` message that has been checked.
struct Wire(Bytes);

impl Source for Wire {
    fn decode(&self) -> (Data, Marks) {
        let data = match Fields(&self.0).last().map(|field| (field.number, field.content)) {
            Some((NUMBER, bytes)) => number(bytes),
            Some((TEXT, bytes)) => match text(bytes) {
                text if UNKNOWN_SENTINELS.contains(&&*text) => Data::Unknown,
                text => Data::Text(text),
            },
            Some((BOOLEAN, bytes)) => Data::Boolean(bytes != [0]),
            Some((STRUCT, bytes)) => return unwrap(entries(&self.0.slice_ref(bytes))),
            Some((LIST, bytes)) => {
                Data::List(Fields(bytes).map(|item| Value::lazy(Self(self.0.slice_ref(item.content)))).collect())
            }
            _ => Data::Null,
        };
        (data, Marks::default())
    }

    fn write_plain_json(&self, text: &mut Vec<u8>) -> bool {
        serde_json::to_writer(text, &Plain(&self.0)).is_ok()
    }
}

/// A `Value` message that serialises as it would once decoded. It fails at anything that JSON cannot say.
struct Plain<'a>(&'a [u8]);

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let special = || S::Error::custom("not plain");
        let text = |bytes| str::from_utf8(bytes).map_err(|_| special());
        match Fields(self.0).last().map(|field| (field.number, field.content)) {
            Some((NUMBER, bytes)) => match number(bytes) {
                Data::Number(number) => number.serialize(serializer),
                _ => Err(special()),
            },
            Some((TEXT, bytes)) if UNKNOWN_SENTINELS.iter().any(|it| it.as_bytes() == bytes) => Err(special()),
            Some((TEXT, bytes)) => serializer.serialize_str(text(bytes)?),
            Some((BOOLEAN, bytes)) => serializer.serialize_bool(bytes != [0]),
            Some((STRUCT, bytes)) => {
                let (mut map, mut previous) = (serializer.serialize_map(None)?, None);
                for (key, value) in sorted_entries(bytes) {
                    if key == SIGNATURE_KEY.as_bytes() || previous.replace(key) == Some(key) {
                        return Err(special());
                    }
                    map.serialize_entry(text(key)?, &Self(value))?;
                }
                map.end()
            }
            Some((LIST, bytes)) => serializer.collect_seq(Fields(bytes).map(|item| Self(item.content))),
            _ => serializer.serialize_unit(),
        }
    }
}

/// Pulumi's numbers are doubles. Whole ones become integers, so that a pack can read `3` as one.
fn number(bytes: &[u8]) -> Data {
    let double = f64::from_le_bytes(bytes.try_into().unwrap_or_default());
    let whole = double as i64;
    match Number::from_f64(double) {
        _ if (whole as f64).to_bits() == double.to_bits() && whole != i64::MAX => Data::Number(whole.into()),
        Some(number) => Data::Number(number),
        None => Data::Opaque(Opaque { kind: "non-finite number", content: double.to_string().into() }),
    }
}

/// A map with the signature key stands for something else.
pub fn unwrap(entries: Map) -> (Data, Marks) {
    let mut marks = Marks::default();
    let kind = match entries.get(SIGNATURE_KEY).map(|signature| signature.as_text().unwrap_or_default()) {
        None => return (Data::Map(entries), marks),
        Some(signature @ (OUTPUT_SIGNATURE | SECRET_SIGNATURE)) => {
            let flagged = entries.get("secret").is_some_and(Value::is_true);
            marks.secret = flagged || signature == SECRET_SIGNATURE;
            let urns = entries.get("dependencies").into_iter().flat_map(Value::members);
            marks.dependencies = urns.filter_map(Value::as_text).map(Into::into).collect();
            return match entries.get("value") {
                Some(inner) => (inner.data().clone(), marks.and(inner.marks())),
                None => (Data::Unknown, marks),
            };
        }
        Some("c44067f5952c0a294b673a41bacd8c17") => "asset",
        Some("0def7320c3a5731c473e5ecbe6d01bc7") => "archive",
        Some(signature) if signature == RESOURCE_REFERENCE.1 => RESOURCE_REFERENCE.0,
        Some("803fd3297a5875dc03ca845dda5d2a98") => "bytes",
        Some(_) => "special value",
    };
    (Data::Opaque(Opaque { kind, content: entries.into() }), marks)
}

fn encode_entries(entries: &Map) -> Vec<u8> {
    let (mut message, mut entry) = (Vec::new(), Vec::new());
    for (key, value) in entries {
        entry.clear();
        put(&mut entry, 1, key.as_bytes());
        put(&mut entry, 2, &encode_value(value));
        put(&mut message, 1, &entry);
    }
    message
}

fn encode_value(value: &Value) -> Bytes {
    if let Some(Wire(message)) = value.source() {
        return message.clone();
    }
    if *value.marks() != Marks::default() {
        return encode_value(&wrap(value));
    }
    let mut message = Vec::new();
    match value.data() {
        Data::Null => prost::encoding::int32::encode(NULL, &0, &mut message),
        Data::Boolean(truth) => prost::encoding::bool::encode(BOOLEAN, truth, &mut message),
        Data::Number(number) => {
            prost::encoding::double::encode(NUMBER, &number.as_f64().unwrap_or_default(), &mut message)
        }
        Data::Text(text) => put(&mut message, TEXT, text.as_bytes()),
        Data::Unknown => put(&mut message, TEXT, UNKNOWN_SENTINELS[0].as_bytes()),
        Data::Map(entries) => put(&mut message, STRUCT, &encode_entries(entries)),
        Data::List(items) => {
            let mut list = Vec::new();
            items.iter().for_each(|item| put(&mut list, 1, &encode_value(item)));
            put(&mut message, LIST, &list);
        }
        Data::Opaque(Opaque { content, .. }) => match content.as_text() {
            Some(double) => prost::encoding::double::encode(NUMBER, &double.parse().unwrap_or(f64::NAN), &mut message),
            None => return encode_value(content),
        },
    }
    message.into()
}

/// The plain map that stands for a value with marks.
fn wrap(value: &Value) -> Value {
    let Marks { secret, dependencies } = value.marks();
    let is_output = value.is_unknown() || !dependencies.is_empty();
    let mut wrapper = Map::new();
    wrapper.insert(SIGNATURE_KEY.into(), if is_output { OUTPUT_SIGNATURE } else { SECRET_SIGNATURE }.into());
    if !value.is_unknown() {
        wrapper.insert("value".into(), value.data().clone().into());
    }
    if is_output {
        wrapper.insert("secret".into(), (*secret).into());
        wrapper.insert(
            "dependencies".into(),
            dependencies.iter().map(|urn| Value::from(&**urn)).collect::<Vec<_>>().into(),
        );
    }
    wrapper.into()
}
