//! Kubernetes' library for quantities, such as `500m` and `2Gi`.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::amount::{Amount, MAX_TEXT, Unfit};
use super::function::Function;
use super::special::{is_not, special_at, text_at, value_of};
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, Special};

pub(super) const TYPE: &str = "kubernetes.Quantity";

/// More than the digits of any amount take.
const MAX_AMOUNT_BYTES: usize = 600;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("quantity(TEXT)", |_, arguments, meter| {
        let text = written(arguments, meter)?;
        match Amount::parse(&text) {
            Ok(amount) => value_of(amount, meter),
            Err(Unfit::Malformed) => Err(is_not(&text, "a quantity, such as `500m` or `2Gi`")),
            Err(Unfit::TooLong) => Err(too_long()),
        }
    }),
    Function::new("isQuantity(TEXT)", |_, arguments, meter| match Amount::parse(&written(arguments, meter)?) {
        Err(Unfit::TooLong) => Err(too_long()),
        parsed => Ok(parsed.is_ok().into()),
    }),
    // Kubernetes documents the method, and declares the plain function.
    Function::new("sign(QUANTITY)", |_, arguments, _| Ok(CelValue::Int(amount(arguments)?.sign()))),
    Function::new("QUANTITY.sign()", |_, arguments, _| Ok(CelValue::Int(amount(arguments)?.sign()))),
    Function::new("QUANTITY.isInteger()", |_, arguments, _| Ok(amount(arguments)?.as_integer().is_some().into())),
    Function::new("QUANTITY.asInteger()", |_, arguments, _| match amount(arguments)?.as_integer() {
        Some(integer) => Ok(CelValue::Int(integer)),
        None => Err(Fault::invalid("the quantity has a fraction or too many digits: try `asApproximateFloat()`")),
    }),
    Function::new("QUANTITY.asApproximateFloat()", |_, arguments, _| {
        Ok(CelValue::Double(amount(arguments)?.as_double()))
    }),
    Function::new("QUANTITY.isGreaterThan(QUANTITY)", |_, arguments, meter| {
        Ok(order(arguments, meter)?.is_gt().into())
    }),
    Function::new("QUANTITY.isLessThan(QUANTITY)", |_, arguments, meter| Ok(order(arguments, meter)?.is_lt().into())),
    Function::new("QUANTITY.compareTo(QUANTITY)", |_, arguments, meter| {
        Ok(CelValue::Int(order(arguments, meter)? as i64))
    }),
    Function::new("QUANTITY.add(QUANTITY)", |_, arguments, meter| sum(amount(arguments)?, &operand(arguments)?, meter)),
    Function::new("QUANTITY.sub(QUANTITY)", |_, arguments, meter| {
        sum(amount(arguments)?, &operand(arguments)?.negated(), meter)
    }),
];

impl Special for Amount {
    fn type_name(&self) -> &'static str {
        TYPE
    }

    fn equals(&self, other: &CelValue) -> bool {
        other.as_special().is_some_and(|other| self.compare(other).is_eq())
    }
}

/// The text to read a quantity from. In YAML `cpu: 1` is a number, until the API server has respelt it.
fn written<'a>(arguments: &'a [CelValue], meter: &mut Meter<'_>) -> Result<Cow<'a, str>, Fault> {
    meter.allocate(MAX_AMOUNT_BYTES)?;
    Ok(match &arguments[0] {
        CelValue::Int(number) => number.to_string().into(),
        CelValue::Uint(number) => number.to_string().into(),
        CelValue::Double(number) => number.to_string().into(),
        _ => text_at(arguments, 0, meter)?.into(),
    })
}

fn amount(arguments: &[CelValue]) -> Result<&Amount, Fault> {
    special_at(arguments, 0)
}

/// What is added or taken away: a quantity or an `int`.
fn operand(arguments: &[CelValue]) -> Result<Amount, Fault> {
    match arguments[1] {
        CelValue::Int(number) => Ok(number.into()),
        _ => special_at(arguments, 1).cloned(),
    }
}

fn order(arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<Ordering, Fault> {
    let (ours, theirs) = (amount(arguments)?, special_at(arguments, 1)?);
    meter.work(ours.bytes_with(theirs))?;
    Ok(ours.compare(theirs))
}

fn sum(ours: &Amount, theirs: &Amount, meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    meter.allocate(ours.bytes_with(theirs))?;
    value_of(ours.plus(theirs).ok_or_else(too_long)?, meter)
}

fn too_long() -> Fault {
    Fault::invalid(format_args!("this quantity takes more than {MAX_TEXT} digits"))
}
