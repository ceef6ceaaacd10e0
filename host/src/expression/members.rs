//! What a map or a list holds: `a.b.c`, `a[b]`, each also with a `?`, and `has(a.b)`.

use super::fault::{Fault, Stop};
use super::reader::{Member, Reader};
use super::tree::{Field, Node};
use super::value::{CelValue, Text};
use super::walk::{State, Walk};
use crate::model::value::Truth;

/// `holder.a.b.c`.
pub(super) fn fields<'a>(walk: &mut impl Walk<'a>, holder: &Node, fields: &[Field]) -> Result<CelValue, Stop> {
    let holder = walk.operand(holder)?;
    let State { reader, locals } = walk.state();
    let (mut value, rest) = through_known_maps(reader, holder.value(locals), fields)?;
    for Field { key, is_optional, span } in rest {
        let key = CelValue::Text(Text::Made(key.clone()));
        value = member(reader, &value, &key, *is_optional).map_err(|fault| Stop::at(fault, span))?;
    }
    Ok(value)
}

/// Follows `fields` for as long as each is plainly there in an input, which is most of what rules do, and copies nothing
/// on the way. Returns where that leads, and the fields that are left.
fn through_known_maps<'f>(
    reader: &mut Reader<'_>,
    holder: &CelValue,
    mut fields: &'f [Field],
) -> Result<(CelValue, &'f [Field]), Stop> {
    let CelValue::Unread(input, access) = holder else { return Ok((holder.clone(), fields)) };
    let (mut input, mut is_optional) = (input, false);
    while let [field, rest @ ..] = fields {
        match reader.entry(input, *access, &field.key).map_err(|fault| Stop::at(fault, &field.span))? {
            Some(entry) if !entry.is_unknown() => input = entry,
            _ => break,
        }
        is_optional |= field.is_optional;
        fields = rest;
    }
    let reached = CelValue::Unread(input.clone(), *access);
    Ok((if is_optional { CelValue::optional(Some(reached)) } else { reached }, fields))
}

/// `holder[key]`.
pub(super) fn index<'a>(
    walk: &mut impl Walk<'a>,
    [holder, key]: &[Node; 2],
    is_optional: bool,
) -> Result<CelValue, Stop> {
    let holder = walk.value(holder)?;
    if matches!(holder, CelValue::Optional(None)) {
        return Ok(holder);
    }
    match walk.opened(key)? {
        CelValue::Unknown => Ok(CelValue::Unknown),
        key => Ok(member(walk.reader(), &holder, &key, is_optional)?),
    }
}

/// `has(holder.key)`.
pub(super) fn has<'a>(walk: &mut impl Walk<'a>, holder: &Node, key: &CelValue) -> Result<Truth, Stop> {
    let holder = walk.operand(holder)?;
    let State { reader, locals } = walk.state();
    let holder = match holder.value(locals) {
        CelValue::Optional(Some(inner)) => inner,
        other => other,
    };
    Ok(reader.member(holder, key)?.presence())
}

fn member(reader: &mut Reader<'_>, holder: &CelValue, key: &CelValue, is_optional: bool) -> Result<CelValue, Fault> {
    // Once a chain is optional, so is the rest of it.
    let (holder, is_chained) = match holder {
        CelValue::Optional(None) => return Ok(CelValue::Optional(None)),
        CelValue::Optional(Some(inner)) => (&**inner, true),
        other => (other, false),
    };
    match (reader.member(holder, key)?, is_optional || is_chained) {
        (Member::Present(value), true) => Ok(CelValue::optional(Some(value))),
        (Member::Present(value) | Member::Perhaps(value), false) => Ok(value),
        (Member::Perhaps(value), true) => reader.open(value),
        (Member::Absent, true) => Ok(CelValue::Optional(None)),
        (Member::Absent, false) if reader.is_map(holder)? => Err(Fault::MissingKey(key.spelt_as_key())),
        (Member::Absent, false) => Err(Fault::MissingItem),
        (Member::NoHolder(_), _) if is_optional => Ok(CelValue::Optional(None)),
        (Member::NoHolder(type_name), _) => {
            Err(Fault::invalid(format_args!("a value of type {type_name} has no member {}", key.spelt_as_key())))
        }
    }
}
