//! Searching, cutting and joining text. A position counts characters, not bytes.
//!
//! The `cel` crate has these too, but it searches in quadratic time and cannot be charged as it goes.

use super::buffer::{Buffer, copy_of, most_wanted, push_item};
use super::function::Function;
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::CelValue::{self, Int, List, Text};
use crate::expression::value::VALUE_BYTES;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("TEXT.contains(PART)", |_, arguments, meter| test(arguments, meter, |all, it| all.contains(it))),
    Function::new("TEXT.startsWith(PART)", |_, arguments, meter| test(arguments, meter, |all, it| all.starts_with(it))),
    Function::new("TEXT.endsWith(PART)", |_, arguments, meter| test(arguments, meter, |all, it| all.ends_with(it))),
    Function::new("TEXT.lowerAscii()", |_, arguments, meter| rewrite(arguments, meter, str::to_ascii_lowercase)),
    Function::new("TEXT.upperAscii()", |_, arguments, meter| rewrite(arguments, meter, str::to_ascii_uppercase)),
    Function::new("TEXT.trim()", |_, arguments, meter| rewrite(arguments, meter, |text| text.trim().to_owned())),
    Function::new("TEXT.reverse()", |_, arguments, meter| rewrite(arguments, meter, |it| it.chars().rev().collect())),
    Function::new("TEXT.charAt(INDEX)", char_at),
    Function::new("TEXT.indexOf(PART[, START])", index_of),
    Function::new("TEXT.lastIndexOf(PART[, START])", last_index_of),
    Function::new("TEXT.substring(START[, END])", substring),
    Function::new("TEXT.replace(OLD, NEW[, COUNT])", replace),
    Function::new("TEXT.split(SEPARATOR[, COUNT])", split),
    Function::new("LIST.join([SEPARATOR])", join),
    Function::new("strings.quote(TEXT)", quote),
];

fn test(arguments: &[CelValue], meter: &mut Meter<'_>, holds: fn(&str, &str) -> bool) -> Result<CelValue, Fault> {
    let [Text(text), Text(part)] = arguments else { return Err(Fault::OtherTypes) };
    meter.scan(text.len() + part.len())?;
    Ok(holds(text, part).into())
}

/// `change` must not make the text longer.
fn rewrite(arguments: &[CelValue], meter: &mut Meter<'_>, change: fn(&str) -> String) -> Result<CelValue, Fault> {
    let [Text(text)] = arguments else { return Err(Fault::OtherTypes) };
    meter.allocate(VALUE_BYTES + 2 * text.len())?;
    Ok(change(text).as_str().into())
}

/// The byte at which the character at `index` starts. The end of the text is a position too.
fn offset_of(meter: &mut Meter<'_>, text: &str, index: i64) -> Result<usize, Fault> {
    meter.scan(text.len())?;
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    let offset = usize::try_from(index).ok().and_then(|index| offsets.nth(index));
    offset.ok_or_else(|| Fault::invalid(format_args!("the text has no position {index}")))
}

fn index_at(text: &str, offset: Option<usize>) -> CelValue {
    Int(offset.map_or(-1, |offset| text[..offset].chars().count() as i64))
}

fn char_at(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [Text(text), Int(index)] = arguments else { return Err(Fault::OtherTypes) };
    let rest = &text[offset_of(meter, text, *index)?..];
    copy_of(meter, &rest[..rest.ceil_char_boundary(1)])
}

fn index_of(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let (text, part, start) = match arguments {
        [Text(text), Text(part)] => (text, part, 0),
        [Text(text), Text(part), Int(start)] => (text, part, offset_of(meter, text, *start)?),
        _ => return Err(Fault::OtherTypes),
    };
    meter.scan(text.len() + part.len())?;
    Ok(index_at(text, text[start..].find(&**part).map(|offset| start + offset)))
}

fn last_index_of(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let (text, part, latest_start) = match arguments {
        [Text(text), Text(part)] => (text, part, None),
        [Text(text), Text(part), Int(start)] => (text, part, Some(offset_of(meter, text, *start)?)),
        _ => return Err(Fault::OtherTypes),
    };
    // The API server finds nothing from the very end, although it searches backwards.
    if latest_start == Some(text.len()) && !part.is_empty() {
        return Ok(Int(-1));
    }
    meter.scan(text.len() + part.len())?;
    let end = latest_start.map_or(text.len(), |start| text.floor_char_boundary(start + part.len()));
    Ok(index_at(text, text[..end].rfind(&**part)))
}

fn substring(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let (text, start, end) = match arguments {
        [Text(text), Int(start)] => (text, offset_of(meter, text, *start)?, text.len()),
        [Text(text), Int(start), Int(end)] => (text, offset_of(meter, text, *start)?, offset_of(meter, text, *end)?),
        _ => return Err(Fault::OtherTypes),
    };
    copy_of(meter, text.get(start..end).ok_or_else(|| Fault::invalid("the start lies after the end"))?)
}

fn replace(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [Text(text), Text(old), Text(new), count @ ..] = arguments else { return Err(Fault::OtherTypes) };
    meter.scan(text.len() + old.len())?;
    let (mut result, mut done) = (Buffer::default(), 0);
    for (start, _) in text.match_indices(&**old).take(most_wanted(count)?) {
        result.push(meter, &text[done..start])?;
        result.push(meter, new)?;
        done = start + old.len();
    }
    result.push(meter, &text[done..])?;
    result.finish(meter)
}

fn split(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [Text(text), Text(separator), count @ ..] = arguments else { return Err(Fault::OtherTypes) };
    let (count, mut pieces) = (most_wanted(count)?, Vec::new());
    meter.scan(text.len() + separator.len())?;
    if count == 0 || (text.is_empty() && separator.is_empty()) {
        return Ok(pieces.into());
    }
    // An empty separator lies between any two characters, but not at the ends.
    let is_cut = |start: &usize| !separator.is_empty() || (1..text.len()).contains(start);
    let cuts = text.match_indices(&**separator).map(|(start, _)| start).filter(is_cut);
    let mut start = 0;
    for end in cuts.take(count - 1).chain([text.len()]) {
        let piece = copy_of(meter, &text[start..end])?;
        push_item(meter, &mut pieces, piece)?;
        start = end + separator.len();
    }
    Ok(pieces.into())
}

fn join(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let (items, separator) = match arguments {
        [List(items)] => (items, ""),
        [List(items), Text(separator)] => (items, &**separator),
        _ => return Err(Fault::OtherTypes),
    };
    let mut result = Buffer::default();
    for (index, item) in items.iter().enumerate() {
        let Text(text) = item else {
            return Err(Fault::invalid(format_args!("only text can be joined, and not {}", item.type_name())));
        };
        result.push(meter, if index == 0 { "" } else { separator })?;
        result.push(meter, text)?;
    }
    result.finish(meter)
}

fn quote(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [Text(text)] = arguments else { return Err(Fault::OtherTypes) };
    let mut result = Buffer::default();
    result.push(meter, "\"")?;
    for letter in text.chars() {
        match letter {
            '\x07' => result.push(meter, r"\a"),
            '\x08' => result.push(meter, r"\b"),
            '\x0b' => result.push(meter, r"\v"),
            '\x0c' => result.push(meter, r"\f"),
            '\n' => result.push(meter, r"\n"),
            '\r' => result.push(meter, r"\r"),
            '\t' => result.push(meter, r"\t"),
            '\\' => result.push(meter, r"\\"),
            '"' => result.push(meter, "\\\""),
            _ => result.push_char(meter, letter),
        }?;
    }
    result.push(meter, "\"")?;
    result.finish(meter)
}
