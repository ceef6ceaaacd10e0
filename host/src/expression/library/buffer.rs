//! Text and lists that are paid for as they grow.

use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, VALUE_BYTES};

/// Text under construction. Each byte costs double, since it is copied once more when it becomes a value.
#[derive(Default)]
pub(super) struct Buffer(String);

impl Buffer {
    pub fn push(&mut self, meter: &mut Meter<'_>, text: &str) -> Result<(), Fault> {
        meter.allocate(2 * text.len())?;
        self.0.push_str(text);
        Ok(())
    }

    pub fn push_char(&mut self, meter: &mut Meter<'_>, letter: char) -> Result<(), Fault> {
        self.push(meter, letter.encode_utf8(&mut [0; 4]))
    }

    pub fn finish(self, meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
        meter.allocate(VALUE_BYTES)?;
        Ok(self.0.as_str().into())
    }
}

pub(super) fn copy_of(meter: &mut Meter<'_>, text: &str) -> Result<CelValue, Fault> {
    meter.allocate(VALUE_BYTES + text.len())?;
    Ok(text.into())
}

pub(super) fn push_item(meter: &mut Meter<'_>, items: &mut Vec<CelValue>, item: CelValue) -> Result<(), Fault> {
    meter.allocate(VALUE_BYTES)?;
    items.push(item);
    Ok(())
}

pub(super) fn list_of(
    meter: &mut Meter<'_>,
    items: impl ExactSizeIterator<Item = CelValue>,
) -> Result<CelValue, Fault> {
    meter.allocate((1 + items.len()) * VALUE_BYTES)?;
    Ok(CelValue::List(items.collect()))
}

/// How many results the last argument of a function asks for. Without one, or if it is negative, that is all of them.
pub(super) fn most_wanted(count: &[CelValue]) -> Result<usize, Fault> {
    match count {
        [] => Ok(usize::MAX),
        [CelValue::Int(count)] => Ok(usize::try_from(*count).unwrap_or(usize::MAX)),
        _ => Err(Fault::OtherTypes),
    }
}
