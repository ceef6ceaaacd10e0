//! `duration('1h30m')`, read as Go does. The `cel` crate would pass over whatever follows the last unit.

use chrono::TimeDelta;

use super::function::Function;
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::CelValue;

pub(super) const FUNCTIONS: &[Function] = &[Function::new("duration(TEXT)", duration)];

fn duration(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let text = match arguments {
        [duration @ CelValue::Duration(_)] => return Ok(duration.clone()),
        [CelValue::Text(text)] => text,
        _ => return Err(Fault::OtherTypes),
    };
    meter.work(text.len())?;
    let length = nanoseconds(text.strip_prefix(['-', '+']).unwrap_or(text));
    let length = length.ok_or_else(|| Fault::invalid("this is not a duration, such as `1h30m` or `1.5s`"))?;
    match i64::try_from(if text.starts_with('-') { -length } else { length }) {
        Ok(nanoseconds) => Ok(CelValue::Duration(TimeDelta::nanoseconds(nanoseconds))),
        Err(_) => Err(Fault::invalid("a duration cannot be longer than 292 years")),
    }
}

fn nanoseconds(mut rest: &str) -> Option<i128> {
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    let mut total: i128 = 0;
    loop {
        let (number, after) = rest.split_at(rest.find(|letter| !is_numeric(letter))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        total = total.saturating_add(scaled(number, nanoseconds_in(unit)?)?);
        if after.is_empty() {
            return Some(total);
        }
        rest = after;
    }
}

/// `number` times `unit`, rounded down.
fn scaled(number: &str, unit: i128) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
        return None;
    }
    let units = |digit: u8| i128::from(digit - b'0') * unit;
    let whole = whole.bytes().fold(0, |sum: i128, digit| sum.saturating_mul(10).saturating_add(units(digit)));
    Some(whole.saturating_add(fraction.bytes().rfold(0, |sum, digit| (sum + units(digit)) / 10)))
}

fn nanoseconds_in(unit: &str) -> Option<i128> {
    Some(match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "m" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        _ => return None,
    })
}
