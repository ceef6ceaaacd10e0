//! Making optionals, and taking them apart. The methods that can pass over an unknown are the evaluator's own.

use super::buffer::push_item;
use super::function::Function;
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, VALUE_BYTES};

/// The time that Go calls zero, in seconds since 1970.
const START_OF_YEAR_ONE: i64 = -62_135_596_800;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("optional.none()", |_, _, _| Ok(CelValue::Optional(None))),
    Function::new("optional.of(VALUE)", |_, arguments, meter| optional_of(meter, arguments.first())),
    Function::new("optional.ofNonZeroValue(VALUE)", |_, arguments, meter| {
        optional_of(meter, arguments.first().filter(|value| !is_zero(value)))
    }),
    Function::new("OPTIONAL.value()", |_, arguments, _| match arguments {
        [CelValue::Optional(Some(inner))] => Ok((**inner).clone()),
        [CelValue::Optional(None)] => Err(Fault::invalid("the optional is none")),
        _ => Err(Fault::OtherTypes),
    }),
    Function::new("LIST.first()", |_, arguments, meter| end_of(arguments, meter, <[_]>::first)),
    Function::new("LIST.last()", |_, arguments, meter| end_of(arguments, meter, <[_]>::last)),
    Function::new("optional.unwrap(LIST)", unwrap),
    Function::new("LIST.unwrapOpt()", unwrap),
];

fn end_of(
    arguments: &[CelValue],
    meter: &mut Meter<'_>,
    end: fn(&[CelValue]) -> Option<&CelValue>,
) -> Result<CelValue, Fault> {
    let [CelValue::List(items)] = arguments else { return Err(Fault::OtherTypes) };
    optional_of(meter, end(items))
}

fn optional_of(meter: &mut Meter<'_>, value: Option<&CelValue>) -> Result<CelValue, Fault> {
    meter.allocate(VALUE_BYTES)?;
    Ok(CelValue::optional(value.cloned()))
}

/// The values of those optionals that have one.
fn unwrap(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [CelValue::List(items)] = arguments else { return Err(Fault::OtherTypes) };
    let mut values = Vec::new();
    for item in items.iter() {
        match item {
            CelValue::Optional(Some(inner)) => push_item(meter, &mut values, (**inner).clone())?,
            CelValue::Optional(None) => meter.work(1)?,
            _ => return Err(Fault::invalid(format_args!("an item of type {} is no optional", item.type_name()))),
        }
    }
    Ok(values.into())
}

fn is_zero(value: &CelValue) -> bool {
    match value {
        CelValue::Null | CelValue::Bool(false) | CelValue::Int(0) | CelValue::Uint(0) => true,
        CelValue::Double(number) => *number == 0.0,
        CelValue::Text(text) => text.is_empty(),
        CelValue::Bytes(bytes) => bytes.is_empty(),
        CelValue::List(items) => items.is_empty(),
        CelValue::Map(entries) => entries.is_empty(),
        CelValue::Duration(duration) => duration.is_zero(),
        CelValue::Timestamp(time) => time.timestamp() == START_OF_YEAR_ONE && time.timestamp_subsec_nanos() == 0,
        _ => false,
    }
}
