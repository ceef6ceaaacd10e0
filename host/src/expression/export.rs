//! The result of an expression, as a value that a resource can hold.

use super::fault::Fault;
use super::reader::{Opaque, Reader, check_depth};
use super::value::{Access, CelValue, Key, VALUE_BYTES};
use crate::model::value::{Data, Map, Number, Value};

/// What a resource's value costs, apart from its text.
const EXPORTED_BYTES: usize = 3 * VALUE_BYTES;

/// Nothing for an optional that is none. A part of an input that was only moved keeps its own marks.
pub(super) fn export(reader: &mut Reader<'_>, value: &CelValue, depth: usize) -> Result<Option<Value>, Fault> {
    check_depth(depth)?;
    reader.meter.allocate(EXPORTED_BYTES)?;
    let data = match value {
        CelValue::Unread(value, access) => {
            return check_copy(reader, value, *access, depth).map(|()| Some(value.clone()));
        }
        CelValue::Optional(None) => return Ok(None),
        CelValue::Optional(Some(inner)) => return export(reader, inner, depth + 1),
        CelValue::Unknown => Data::Unknown,
        CelValue::Null => Data::Null,
        CelValue::Bool(truth) => Data::Boolean(*truth),
        CelValue::Int(number) => Data::Number((*number).into()),
        CelValue::Uint(number) => Data::Number((*number).into()),
        CelValue::Double(number) => Data::Number(
            Number::from_f64(*number).ok_or_else(|| Fault::invalid("a setting cannot be infinite or NaN"))?,
        ),
        CelValue::Text(text) => reader.meter.allocate(text.len()).map(|()| Data::Text(text.to_string()))?,
        CelValue::List(items) => {
            // Were such an item left out, a preview in which it is unknown would show the wrong length.
            let no_value = || Fault::invalid("an item of this list has no value: try `optional.unwrap(LIST)`");
            let items = items.iter().map(|item| export(reader, item, depth + 1)?.ok_or_else(no_value));
            Data::List(items.collect::<Result<_, _>>()?)
        }
        CelValue::Map(entries) => {
            let mut exported = Map::new();
            for (key, entry) in entries.iter() {
                let Key::Text(key) = key else { return Err(Fault::invalid("the keys of a setting must be text")) };
                reader.meter.allocate(key.len())?;
                exported.extend(export(reader, entry, depth + 1)?.map(|entry| (key.to_string(), entry)));
            }
            Data::Map(exported)
        }
        other => {
            let cause = format_args!("a setting cannot be of type {}: try `string(...)`", other.type_name());
            return other
                .as_special::<Opaque>()
                .map(|opaque| Some(opaque.0.clone()))
                .ok_or_else(|| Fault::invalid(cause));
        }
    };
    Ok(Some(data.into()))
}

/// A copy shares its memory, but whatever takes the result goes through each one, so it costs what a new value would.
fn check_copy(reader: &mut Reader<'_>, value: &Value, access: Access, depth: usize) -> Result<(), Fault> {
    if value.is_secret() && !access.secrets {
        return Err(Fault::Secret);
    }
    check_depth(depth)?;
    reader.note_if_unknown(value);
    let keys: usize = value.as_map().into_iter().flatten().map(|(key, _)| key.len()).sum();
    reader.meter.allocate(VALUE_BYTES + keys + value.as_text().map_or(0, str::len))?;
    value.members().try_for_each(|member| check_copy(reader, member, access, depth + 1))
}
