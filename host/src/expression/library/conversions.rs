//! The conversions in which the `cel` crate and the API server differ. These are tried first, and leave it the rest.

use chrono::{DateTime, FixedOffset, Timelike};

use super::function::Function;
use super::special::{copy_of, is_not, text_at};
use crate::expression::fault::Fault;
use crate::expression::value::CelValue;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("string(VALUE)", |_, arguments, meter| match arguments {
        [CelValue::Double(number)] => copy_of(&spelt_double(*number), meter),
        [CelValue::Timestamp(time)] if time.offset().local_minus_utc() != 0 => copy_of(&spelt_time(time), meter),
        _ => Err(Fault::OtherTypes),
    }),
    Function::new("bool(VALUE)", |_, arguments, meter| match text_at(arguments, 0, meter)? {
        "T" => Ok(true.into()),
        "F" => Ok(false.into()),
        _ => Err(Fault::OtherTypes),
    }),
    Function::new("int(VALUE)", |_, arguments, _| match arguments {
        [CelValue::Duration(duration)] => duration.num_nanoseconds().map(CelValue::Int).ok_or(Fault::OtherTypes),
        _ => Err(Fault::OtherTypes),
    }),
    Function::new("uint(VALUE)", |_, arguments, meter| match text_at(arguments, 0, meter)? {
        text if text.starts_with('+') => Err(is_not(text, "a number without a sign")),
        _ => Err(Fault::OtherTypes),
    }),
    Function::new("double(VALUE)", |_, arguments, meter| match text_at(arguments, 0, meter)? {
        text if overflows(text) => Err(is_not(text, "within the range of a double")),
        _ => Err(Fault::OtherTypes),
    }),
    Function::new("timestamp(TEXT)", |_, arguments, meter| match text_at(arguments, 0, meter)? {
        text if is_loose_time(text) => Err(is_not(text, "a time, such as `2030-01-31T12:00:00Z`")),
        _ => Err(Fault::OtherTypes),
    }),
];

/// As Go's `%g` has it: with an exponent from a million up, and below a ten-thousandth.
fn spelt_double(number: f64) -> String {
    if number.is_infinite() {
        return if number > 0.0 { "+Inf" } else { "-Inf" }.into();
    }
    if let Some((digits, exponent)) = format!("{number:e}").split_once('e')
        && let Ok(exponent) = exponent.parse::<i32>()
        && !(-4..6).contains(&exponent)
    {
        return format!("{digits}e{exponent:+03}");
    }
    number.to_string()
}

/// With the offset that it was written in, and no zeros at the end of a fraction.
fn spelt_time(time: &DateTime<FixedOffset>) -> String {
    let fraction = format!(".{:09}", time.nanosecond());
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{}{fraction}{}", time.format("%Y-%m-%dT%H:%M:%S"), time.offset())
}

/// Whether `text` is a number, and not `Inf`, that a double cannot hold.
fn overflows(text: &str) -> bool {
    text.ends_with(|last: char| !last.is_ascii_alphabetic()) && text.parse().is_ok_and(f64::is_infinite)
}

/// Whether `text` has what the crate allows and Go does not: a space, lower case, a Unicode minus or a leap second.
fn is_loose_time(text: &str) -> bool {
    text.contains([' ', 't', 'z', '\u{2212}']) || text.get(16..19) == Some(":60")
}
