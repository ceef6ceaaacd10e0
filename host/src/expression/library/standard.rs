//! The operators and functions that the `cel` crate carries out: arithmetic, conversions and times.

use std::sync::{Arc, LazyLock};

use cel::common::ast::{CallExpr, Expr, IdedExpr};
use cel::common::types::CelString;
use cel::{Context, Env, ExecutionError, Value as Theirs};

use super::buffer::copy_of;
use super::function::Function;
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, VALUE_BYTES};

/// How many times the size of its arguments the crate may hold. An escaped byte alone takes six.
const PASSING_COPIES: usize = 16;
/// How much of the crate's errors is kept. They quote values in full.
const MAX_CAUSE_BYTES: usize = 1 << 10;

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| Arc::new(Env::stdlib()));

/// `+` on anything but lists.
pub(in crate::expression) static ADD: Function = Function::new("_+_(A, B)", add);
pub(super) const STRING: Function = Function::new("string(VALUE)", string);

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("type(VALUE)", |_, arguments, _| Ok(CelValue::Type(arguments[0].type_name()))),
    Function::new("-_(A)", reading),
    Function::new("_-_(A, B)", reading),
    Function::new("_*_(A, B)", reading),
    Function::new("_/_(A, B)", reading),
    Function::new("_%_(A, B)", reading),
    Function::new("bool(VALUE)", reading),
    Function::new("int(VALUE)", reading),
    Function::new("uint(VALUE)", reading),
    Function::new("double(VALUE)", reading),
    STRING,
    Function::new("bytes(VALUE)", bytes),
    Function::new("timestamp(TEXT)", reading),
    Function::new("TIME.getFullYear([ZONE])", reading),
    Function::new("TIME.getMonth([ZONE])", reading),
    Function::new("TIME.getDate([ZONE])", reading),
    Function::new("TIME.getDayOfYear([ZONE])", reading),
    Function::new("TIME.getDayOfMonth([ZONE])", reading),
    Function::new("TIME.getDayOfWeek([ZONE])", reading),
    Function::new("TIME.getHours([ZONE])", reading),
    Function::new("TIME.getMinutes([ZONE])", reading),
    Function::new("TIME.getSeconds([ZONE])", reading),
    Function::new("TIME.getMilliseconds([ZONE])", reading),
];

/// `+`. Text and bytes are joined here, since the crate would copy them several times.
fn add(function: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    match arguments {
        [CelValue::Text(ours), CelValue::Text(theirs)] => {
            meter.allocate(VALUE_BYTES + 2 * length_of(arguments))?;
            Ok([&**ours, &**theirs].concat().as_str().into())
        }
        [CelValue::Bytes(ours), CelValue::Bytes(theirs)] => {
            meter.allocate(VALUE_BYTES + 2 * length_of(arguments))?;
            Ok(CelValue::Bytes([&**ours, &**theirs].concat().into()))
        }
        _ => reading(function, arguments, meter),
    }
}

fn string(function: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    match arguments {
        [text @ CelValue::Text(_)] => Ok(text.clone()),
        [CelValue::Bytes(bytes)] => {
            meter.scan(bytes.len())?;
            copy_of(meter, str::from_utf8(bytes).map_err(|_| Fault::invalid("the bytes are not UTF-8"))?)
        }
        _ => {
            meter.allocate(VALUE_BYTES)?;
            reading(function, arguments, meter)
        }
    }
}

fn bytes(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    match arguments {
        [bytes @ CelValue::Bytes(_)] => Ok(bytes.clone()),
        [CelValue::Text(text)] => {
            meter.allocate(VALUE_BYTES + text.len())?;
            Ok(CelValue::Bytes(text.as_bytes().into()))
        }
        _ => Err(Fault::OtherTypes),
    }
}

/// For a function whose result is small. While it runs, the crate may copy its arguments and quote them in an error.
fn reading(function: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let held = meter.held();
    meter.allocate(PASSING_COPIES * length_of(arguments))?;
    let result = call(function, arguments);
    meter.release_to(held);
    result
}

fn length_of(arguments: &[CelValue]) -> usize {
    let length = |argument: &CelValue| match argument {
        CelValue::Text(text) => text.len(),
        CelValue::Bytes(bytes) => bytes.len(),
        _ => 0,
    };
    arguments.iter().map(length).sum()
}

/// The crate offers its methods only through its interpreter, so this runs that on the one call.
fn call(function: &Function, arguments: &[CelValue]) -> Result<CelValue, Fault> {
    let mut context = Context::with_env(ENVIRONMENT.clone());
    let mut names = Vec::new();
    for (argument, name) in arguments.iter().zip(["a", "b", "c", "d"]) {
        match argument {
            CelValue::Text(text) => context.add_variable_as_val(name, Box::new(CelString::from(&**text))),
            // Without a zone, the parts of a time are those in UTC.
            CelValue::Timestamp(time) if function.is_method => {
                context.add_variable_from_value(name, Theirs::Timestamp(time.to_utc().fixed_offset()));
            }
            other => context.add_variable_from_value(name, theirs(other)?),
        }
        names.push(IdedExpr { id: 0, expr: Expr::Ident(name.to_owned()) });
    }
    let target = function.is_method.then(|| Box::new(names.remove(0)));
    let expr = Expr::Call(CallExpr { func_name: function.name.to_owned(), target, args: names });
    context.resolve(&IdedExpr { id: 0, expr }).map_err(fault_of).and_then(ours)
}

fn theirs(value: &CelValue) -> Result<Theirs, Fault> {
    Ok(match value {
        CelValue::Null => Theirs::Null,
        CelValue::Bool(truth) => Theirs::Bool(*truth),
        CelValue::Int(number) => Theirs::Int(*number),
        CelValue::Uint(number) => Theirs::UInt(*number),
        CelValue::Double(number) => Theirs::Float(*number),
        CelValue::Bytes(bytes) => bytes.to_vec().into(),
        CelValue::Duration(duration) => Theirs::Duration(*duration),
        CelValue::Timestamp(time) => Theirs::Timestamp(*time),
        _ => return Err(Fault::OtherTypes),
    })
}

fn ours(value: Theirs) -> Result<CelValue, Fault> {
    Ok(match value {
        Theirs::Null => CelValue::Null,
        Theirs::Bool(truth) => CelValue::Bool(truth),
        Theirs::Int(number) => CelValue::Int(number),
        Theirs::UInt(number) => CelValue::Uint(number),
        Theirs::Float(number) => CelValue::Double(number),
        Theirs::String(text) => text.as_str().into(),
        Theirs::Bytes(bytes) => CelValue::Bytes(bytes.as_slice().into()),
        Theirs::Duration(duration) => CelValue::Duration(duration),
        Theirs::Timestamp(time) => CelValue::Timestamp(time),
        _ => return Err(Fault::OtherTypes),
    })
}

fn fault_of(error: ExecutionError) -> Fault {
    match error {
        ExecutionError::FunctionError { message, .. } => {
            Fault::invalid(&message[..message.floor_char_boundary(MAX_CAUSE_BYTES)])
        }
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => Fault::invalid("it divides by zero"),
        ExecutionError::Overflow(..) => Fault::invalid("the result is out of range"),
        _ => Fault::OtherTypes,
    }
}
