//! `'%s has %d'.format([name, count])`, as CEL's specification has it.
//!
//! The API server keeps an older form. That quotes the text within lists and maps, and writes `%f` and `%e` for
//! readers of American English, with commas and superscripts.

use super::buffer::Buffer;
use super::function::Function;
use super::standard;
use crate::expression::compare::sorted;
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::CelValue::{self, Bool, Bytes, Double, Int, List, Text, Uint};
use crate::expression::value::{Map, VALUE_BYTES};

const DEFAULT_PRECISION: usize = 6;
const MAX_PRECISION: usize = 100;

pub(super) const FUNCTIONS: &[Function] = &[Function::new("TEXT.format(LIST)", format)];

fn format(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [Text(template), List(values)] = arguments else { return Err(Fault::OtherTypes) };
    meter.scan(template.len())?;
    let (mut result, mut rest, mut values) = (Buffer::default(), &**template, values.iter());
    while let Some((before, clause)) = rest.split_once('%') {
        result.push(meter, before)?;
        if let Some(after) = clause.strip_prefix('%') {
            result.push(meter, "%")?;
            rest = after;
            continue;
        }
        let (precision, after) = precision_of(clause)?;
        let verb = after.chars().next().ok_or_else(|| Fault::invalid("the text ends within a `%` clause"))?;
        let value = values.next().ok_or_else(|| Fault::invalid("there are more `%` clauses than values"))?;
        write_clause(meter, &mut result, verb, precision, value)?;
        rest = &after[verb.len_utf8()..];
    }
    result.push(meter, rest)?;
    result.finish(meter)
}

/// The precision that `clause` starts with, and what follows it.
fn precision_of(clause: &str) -> Result<(usize, &str), Fault> {
    let Some(digits) = clause.strip_prefix('.') else { return Ok((DEFAULT_PRECISION, clause)) };
    let after = digits.trim_start_matches(|letter: char| letter.is_ascii_digit());
    match digits[..digits.len() - after.len()].parse() {
        Ok(precision @ ..=MAX_PRECISION) => Ok((precision, after)),
        _ => Err(Fault::invalid(format_args!("a precision must be a number from 0 to {MAX_PRECISION}"))),
    }
}

fn write_clause(
    meter: &mut Meter<'_>,
    result: &mut Buffer,
    verb: char,
    precision: usize,
    value: &CelValue,
) -> Result<(), Fault> {
    let text = match (verb, value) {
        ('s', _) | ('d', Int(_) | Uint(_) | Double(_)) => return write_plain(meter, result, value),
        ('f' | 'e', Double(number)) if !number.is_finite() => return write_plain(meter, result, value),
        ('f' | 'e', Double(number)) => fraction(verb, precision, *number),
        ('f' | 'e', Int(number)) => fraction(verb, precision, *number as f64),
        ('f' | 'e', Uint(number)) => fraction(verb, precision, *number as f64),
        ('b', Bool(truth)) => u8::from(*truth).to_string(),
        ('b' | 'o' | 'x' | 'X', Int(number)) if *number < 0 => format!("-{}", digits(verb, number.unsigned_abs())),
        ('b' | 'o' | 'x' | 'X', Int(number)) => digits(verb, number.unsigned_abs()),
        ('b' | 'o' | 'x' | 'X', Uint(number)) => digits(verb, *number),
        ('x' | 'X', Text(text)) => return write_hex(meter, result, verb, text.as_bytes()),
        ('x' | 'X', Bytes(bytes)) => return write_hex(meter, result, verb, bytes),
        ('d' | 'f' | 'e' | 'b' | 'o' | 'x' | 'X', _) => return Err(unfit(verb, value)),
        _ => return Err(Fault::invalid(format_args!("`%{verb}` is none of `%s %d %f %e %b %o %x %X %%`"))),
    };
    result.push(meter, &text)
}

fn unfit(verb: char, value: &CelValue) -> Fault {
    Fault::invalid(format_args!("`%{verb}` does not take a value of type {}", value.type_name()))
}

fn fraction(verb: char, precision: usize, number: f64) -> String {
    if verb == 'f' {
        return format!("{number:.precision$}");
    }
    let scientific = format!("{number:.precision$e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    format!("{mantissa}e{:+03}", exponent.parse::<i32>().unwrap_or_default())
}

fn digits(verb: char, number: u64) -> String {
    match verb {
        'b' => format!("{number:b}"),
        'o' => format!("{number:o}"),
        'x' => format!("{number:x}"),
        _ => format!("{number:X}"),
    }
}

fn write_hex(meter: &mut Meter<'_>, result: &mut Buffer, verb: char, bytes: &[u8]) -> Result<(), Fault> {
    for chunk in bytes.chunks(1 << 10) {
        result.push(meter, &if verb == 'x' { hex::encode(chunk) } else { hex::encode_upper(chunk) })?;
    }
    Ok(())
}

/// What `%s` gives.
fn write_plain(meter: &mut Meter<'_>, result: &mut Buffer, value: &CelValue) -> Result<(), Fault> {
    match value {
        Text(text) => result.push(meter, text),
        CelValue::Null => result.push(meter, "null"),
        CelValue::Type(name) => result.push(meter, name),
        Bool(truth) => result.push(meter, &truth.to_string()),
        Int(number) => result.push(meter, &number.to_string()),
        Uint(number) => result.push(meter, &number.to_string()),
        Double(f64::INFINITY) => result.push(meter, "Infinity"),
        Double(f64::NEG_INFINITY) => result.push(meter, "-Infinity"),
        Double(number) => result.push(meter, &number.to_string()),
        Bytes(_) | CelValue::Duration(_) | CelValue::Timestamp(_) => {
            let text = standard::STRING.call(std::slice::from_ref(value), meter)?;
            write_plain(meter, result, &text)
        }
        List(items) => {
            result.push(meter, "[")?;
            for (index, item) in items.iter().enumerate() {
                result.push(meter, if index == 0 { "" } else { ", " })?;
                write_plain(meter, result, item)?;
            }
            result.push(meter, "]")
        }
        CelValue::Map(entries) => write_entries(meter, result, entries),
        _ => Err(unfit('s', value)),
    }
}

/// They come in the order of their keys, as those are written.
fn write_entries(meter: &mut Meter<'_>, result: &mut Buffer, entries: &Map) -> Result<(), Fault> {
    let mut keyed = Vec::new();
    for (key, value) in entries {
        let mut entry = Buffer::default();
        write_plain(meter, &mut entry, &key.clone().into())?;
        let key = entry.finish(meter)?;
        meter.allocate(4 * VALUE_BYTES)?;
        keyed.push((key.clone(), vec![key, ": ".into(), value.clone()].into()));
    }
    result.push(meter, "{")?;
    for (index, entry) in sorted(meter, keyed)?.iter().enumerate() {
        result.push(meter, if index == 0 { "" } else { ", " })?;
        if let List(parts) = entry {
            parts.iter().try_for_each(|part| write_plain(meter, result, part))?;
        }
    }
    result.push(meter, "}")
}
