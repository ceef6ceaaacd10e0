//! Making optionals, and taking them apart. The methods that can pass over an unknown are the evaluator's own.

use super::function::Function;
use crate::expression::fault::Fault;
use crate::expression::value::CelValue;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("optional.none()", |_, _, _| Ok(CelValue::Optional(None))),
    Function::new("optional.of(VALUE)", |_, arguments, _| Ok(CelValue::optional(arguments.first().cloned()))),
    Function::new("optional.ofNonZeroValue(VALUE)", |_, arguments, _| {
        Ok(CelValue::optional(arguments.first().filter(|value| !is_zero(value)).cloned()))
    }),
    Function::new("OPTIONAL.value()", |_, arguments, _| match arguments {
        [CelValue::Optional(Some(inner))] => Ok((**inner).clone()),
        [CelValue::Optional(None)] => Err(Fault::invalid("the optional is none")),
        _ => Err(Fault::OtherTypes),
    }),
];

fn is_zero(value: &CelValue) -> bool {
    match value {
        CelValue::Null | CelValue::Bool(false) | CelValue::Int(0) | CelValue::Uint(0) => true,
        CelValue::Double(number) => *number == 0.0,
        CelValue::Text(text) => text.is_empty(),
        CelValue::Bytes(bytes) => bytes.is_empty(),
        CelValue::List(items) => items.is_empty(),
        CelValue::Map(entries) => entries.is_empty(),
        CelValue::Duration(duration) => duration.is_zero(),
        _ => false,
    }
}
