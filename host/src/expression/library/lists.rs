//! Kubernetes' functions on lists, and those that it takes from CEL's own extension.

use std::cmp::Ordering;

use super::buffer::{list_of, push_item};
use super::function::Function;
use super::sets::Set;
use super::standard::ADD;
use crate::expression::compare::{known_equal, order, sorted};
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::CelValue::{self, Double, Duration, Int, List, Uint};
use crate::expression::value::VALUE_BYTES;

/// The longest `lists.range`, as in CEL's specification.
const MAX_RANGE: i64 = 1_000_000;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("LIST.isSorted()", is_sorted),
    Function::new("LIST.sum()", sum),
    Function::new("LIST.min()", |_, arguments, meter| extreme(arguments, meter, Ordering::Less)),
    Function::new("LIST.max()", |_, arguments, meter| extreme(arguments, meter, Ordering::Greater)),
    Function::new("LIST.indexOf(ITEM)", |_, arguments, meter| match arguments {
        [List(items), wanted] => Ok(Int(position(meter, items.iter().enumerate(), wanted)?)),
        _ => Err(Fault::OtherTypes),
    }),
    Function::new("LIST.lastIndexOf(ITEM)", |_, arguments, meter| match arguments {
        [List(items), wanted] => Ok(Int(position(meter, items.iter().enumerate().rev(), wanted)?)),
        _ => Err(Fault::OtherTypes),
    }),
    // What is not a list counts as a list of itself.
    Function::new("LIST.includes(ITEM)", |_, arguments, meter| match arguments {
        [List(items), wanted] => Ok((position(meter, items.iter().enumerate(), wanted)? >= 0).into()),
        [single, wanted] => Ok(known_equal(meter, single, wanted)?.into()),
        _ => Err(Fault::OtherTypes),
    }),
    Function::new("LIST.slice(START, END)", slice),
    Function::new("LIST.flatten([DEPTH])", flatten),
    Function::new("LIST.distinct()", distinct),
    Function::new("LIST.reverse()", |_, arguments, meter| match arguments {
        [List(items)] => list_of(meter, items.iter().rev().cloned()),
        _ => Err(Fault::OtherTypes),
    }),
    Function::new("LIST.sort()", sort),
    Function::new("lists.range(COUNT)", |_, arguments, meter| match arguments {
        [Int(count @ 0..=MAX_RANGE)] => list_of(meter, (0..*count as usize).map(|index| Int(index as i64))),
        [Int(_)] => Err(Fault::invalid(format_args!("a range must have from 0 to {MAX_RANGE} items"))),
        _ => Err(Fault::OtherTypes),
    }),
];

/// As [`order`], but the error speaks of the items, since the list itself is of the right type.
fn order_of_items(meter: &mut Meter<'_>, ours: &CelValue, theirs: &CelValue) -> Result<Option<Ordering>, Fault> {
    meter.work(1)?;
    match order(meter, ours, theirs) {
        Err(Fault::OtherTypes) => {
            Err(Fault::invalid(format_args!("{} and {} have no order", ours.type_name(), theirs.type_name())))
        }
        ordering => ordering,
    }
}

fn is_sorted(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [List(items)] = arguments else { return Err(Fault::OtherTypes) };
    for (index, item) in items.iter().enumerate() {
        if order_of_items(meter, &items[index.saturating_sub(1)], item)? == Some(Ordering::Greater) {
            return Ok(false.into());
        }
    }
    Ok(true.into())
}

/// The first item that no other lies beyond, in the direction of `wanted`.
fn extreme(arguments: &[CelValue], meter: &mut Meter<'_>, wanted: Ordering) -> Result<CelValue, Fault> {
    let [List(items)] = arguments else { return Err(Fault::OtherTypes) };
    let mut best = items.first().ok_or_else(|| Fault::invalid("the list is empty"))?;
    for item in items.iter() {
        if order_of_items(meter, item, best)? == Some(wanted) {
            best = item;
        }
    }
    Ok(best.clone())
}

fn sum(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [List(items)] = arguments else { return Err(Fault::OtherTypes) };
    let Some((first, others)) = items.split_first() else { return Ok(Int(0)) };
    let is_summable = matches!(first, Int(_) | Uint(_) | Double(_) | Duration(_));
    if !is_summable || others.iter().any(|item| item.type_name() != first.type_name()) {
        return Err(Fault::invalid("the items must be all ints, all uints, all doubles or all durations"));
    }
    others.iter().try_fold(first.clone(), |total, item| ADD.call(&[total, item.clone()], meter))
}

/// The index of the first of `items` that equals `wanted`, or -1.
fn position<'a>(
    meter: &mut Meter<'_>,
    items: impl Iterator<Item = (usize, &'a CelValue)>,
    wanted: &CelValue,
) -> Result<i64, Fault> {
    for (index, item) in items {
        if known_equal(meter, item, wanted)? {
            return Ok(index as i64);
        }
    }
    Ok(-1)
}

fn slice(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [List(items), Int(start), Int(end)] = arguments else { return Err(Fault::OtherTypes) };
    let bounds = usize::try_from(*start).ok().zip(usize::try_from(*end).ok());
    match bounds.and_then(|(start, end)| items.get(start..end)) {
        Some(part) => list_of(meter, part.iter().cloned()),
        None => Err(Fault::invalid(format_args!("a list of {} has no slice from {start} to {end}", items.len()))),
    }
}

fn flatten(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let (items, depth) = match arguments {
        [List(items)] => (items, 1),
        [List(_), Int(..0)] => return Err(Fault::invalid("the depth is negative")),
        [List(items), Int(depth)] => (items, *depth),
        _ => return Err(Fault::OtherTypes),
    };
    let mut flat = Vec::new();
    flatten_into(meter, &mut flat, items, depth)?;
    Ok(flat.into())
}

fn flatten_into(meter: &mut Meter<'_>, flat: &mut Vec<CelValue>, items: &[CelValue], depth: i64) -> Result<(), Fault> {
    meter.work(1)?;
    for item in items {
        match item {
            List(inner) if depth > 0 => flatten_into(meter, flat, inner, depth - 1)?,
            _ => push_item(meter, flat, item.clone())?,
        }
    }
    Ok(())
}

fn distinct(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [List(items)] = arguments else { return Err(Fault::OtherTypes) };
    let (mut seen, mut firsts) = (Set::default(), Vec::new());
    for item in items.iter() {
        if seen.insert(meter, item)? {
            push_item(meter, &mut firsts, item.clone())?;
        }
    }
    Ok(firsts.into())
}

fn sort(_: &Function, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
    let [List(items)] = arguments else { return Err(Fault::OtherTypes) };
    if let Some(first) = items.first() {
        order_of_items(meter, first, first)?;
    }
    meter.allocate(items.len() * 3 * VALUE_BYTES)?;
    Ok(sorted(meter, items.iter().map(|item| (item.clone(), item.clone())).collect())?.into())
}
