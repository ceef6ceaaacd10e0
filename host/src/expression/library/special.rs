//! What the libraries that add a type have in common.

use std::sync::Arc;

use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, Special, VALUE_BYTES};

/// The most of a text that an error quotes, in bytes.
const MAX_QUOTED: usize = 200;

/// `special` as a value. Whatever it holds beyond a few numbers must have been paid for.
pub(super) fn value_of(special: impl Special, meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    meter.allocate(2 * VALUE_BYTES)?;
    Ok(CelValue::Special(Arc::new(special)))
}

/// The argument at `position`, which must have the type `S`.
pub(super) fn special_at<S: Special>(arguments: &[CelValue], position: usize) -> Result<&S, Fault> {
    arguments.get(position).and_then(CelValue::as_special).ok_or(Fault::OtherTypes)
}

/// The argument at `position`, which must be text. This pays for going through it.
pub(super) fn text_at<'a>(arguments: &'a [CelValue], position: usize, meter: &mut Meter<'_>) -> Result<&'a str, Fault> {
    let Some(CelValue::Text(text)) = arguments.get(position) else { return Err(Fault::OtherTypes) };
    meter.scan(text.len())?;
    Ok(text)
}

/// A copy of `text`, as a value.
pub(super) fn copy_of(text: &str, meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    meter.allocate(VALUE_BYTES + text.len())?;
    Ok(text.into())
}

/// The error for a `text` that is not `wanted`, such as "an IP address".
pub(super) fn is_not(text: &str, wanted: impl std::fmt::Display) -> Fault {
    let quoted = &text[..text.floor_char_boundary(MAX_QUOTED)];
    let more = if quoted.len() < text.len() { "..." } else { "" };
    Fault::invalid(format_args!("`{quoted}{more}` is not {wanted}"))
}
