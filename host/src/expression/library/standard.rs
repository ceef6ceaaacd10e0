//! The operators and functions that the `cel` crate carries out: arithmetic, conversions, times and most text.

use std::sync::{Arc, LazyLock};

use cel::common::ast::{CallExpr, Expr, IdedExpr};
use cel::common::types::CelString;
use cel::{Context, Env, ExecutionError, Value as Theirs};

use super::function::Function;
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, VALUE_BYTES};

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = Env::stdlib();
    cel::extensions::strings(&mut environment).expect("the crate's own functions do not collide");
    Arc::new(environment)
});

/// `+` on anything but lists.
pub(in crate::expression) static ADD: Function = Function::new("_+_(A, B)", copying);

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("!_(A)", |_, arguments, _| match arguments {
        [CelValue::Bool(truth)] => Ok(CelValue::Bool(!truth)),
        _ => Err(Fault::OtherTypes),
    }),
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
    Function::new("string(VALUE)", copying),
    Function::new("bytes(VALUE)", copying),
    Function::new("duration(TEXT)", reading),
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
    Function::new("TEXT.contains(PART)", reading),
    Function::new("TEXT.startsWith(PART)", reading),
    Function::new("TEXT.endsWith(PART)", reading),
    Function::new("TEXT.lowerAscii()", copying),
    Function::new("TEXT.upperAscii()", copying),
    Function::new("TEXT.trim()", copying),
    Function::new("TEXT.replace(OLD, NEW[, COUNT])", |function, arguments, meter| {
        let [CelValue::Text(text), CelValue::Text(old), CelValue::Text(new), ..] = arguments else {
            return Err(Fault::OtherTypes);
        };
        meter.allocate(text.matches(&**old).count().saturating_mul(2 * new.len()))?;
        copying(function, arguments, meter)
    }),
];

/// For a function whose result is small.
fn reading(function: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    meter.scan(length_of(arguments))?;
    call(function, arguments)
}

/// For one whose result is about as long as its arguments. It is copied once on its way out of the crate.
fn copying(function: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    meter.allocate(VALUE_BYTES + 2 * length_of(arguments))?;
    call(function, arguments)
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
        ExecutionError::FunctionError { message, .. } => Fault::Invalid(message),
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => Fault::invalid("it divides by zero"),
        ExecutionError::Overflow(..) => Fault::invalid("the result is out of range"),
        _ => Fault::OtherTypes,
    }
}
