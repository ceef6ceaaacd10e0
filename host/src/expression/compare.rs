//! Equality, which an unknown can leave open, and order.

use std::cmp::Ordering;

use super::fault::Fault;
use super::meter::Meter;
use super::reader::{Reader, check_depth};
use super::value::CelValue::{self, Bool, Bytes, Double, Duration, Int, Null, Text, Timestamp, Type, Uint};
use super::value::{Map, entry};
use crate::model::value::Truth;

/// `ours == theirs`. Values of different types are unequal, except that numbers are compared as numbers.
pub(super) fn equals(reader: &mut Reader<'_>, ours: &CelValue, theirs: &CelValue) -> Result<Truth, Fault> {
    // Most of what policies compare is text.
    if let (Some(ours), Some(theirs)) = (reader.text(ours)?, reader.text(theirs)?) {
        reader.meter.scan(ours.len().min(theirs.len()))?;
        return Ok(Truth::from(ours == theirs));
    }
    let held = reader.meter.held();
    let truth = equals_within(reader, ours, theirs, 0)?;
    reader.meter.release_to(held);
    Ok(truth)
}

/// The same, for values that have been read in full.
pub(super) fn known_equal(meter: &mut Meter<'_>, ours: &CelValue, theirs: &CelValue) -> Result<bool, Fault> {
    meter.work(1)?;
    Ok(match (ours, theirs) {
        (CelValue::List(ours), CelValue::List(theirs)) if ours.len() == theirs.len() => {
            for (our, their) in ours.iter().zip(theirs.iter()) {
                if !known_equal(meter, our, their)? {
                    return Ok(false);
                }
            }
            true
        }
        (CelValue::Map(ours), CelValue::Map(theirs)) if ours.len() == theirs.len() => {
            for (key, our) in ours.iter() {
                meter.scan(key.length())?;
                match entry(theirs, &key.clone().into()) {
                    Some(their) if known_equal(meter, our, their)? => {}
                    _ => return Ok(false),
                }
            }
            true
        }
        (CelValue::Optional(Some(ours)), CelValue::Optional(Some(theirs))) => known_equal(meter, ours, theirs)?,
        (Null, Null) | (CelValue::Optional(None), CelValue::Optional(None)) => true,
        (Type(ours), Type(theirs)) => ours == theirs,
        (CelValue::Special(ours), theirs) => ours.equals(theirs),
        _ => match order(meter, ours, theirs) {
            Err(fault) if fault.is_fatal() => return Err(fault),
            ordering => ordering == Ok(Some(Ordering::Equal)),
        },
    })
}

fn equals_within(reader: &mut Reader<'_>, ours: &CelValue, theirs: &CelValue, depth: usize) -> Result<Truth, Fault> {
    check_depth(depth)?;
    reader.meter.work(1)?;
    match (reader.open(ours.clone())?, reader.open(theirs.clone())?) {
        (CelValue::Unknown, _) | (_, CelValue::Unknown) => Ok(Truth::Undecided),
        (CelValue::List(ours), CelValue::List(theirs)) => {
            let mut truth = Truth::from(ours.len() == theirs.len());
            for (our, their) in ours.iter().zip(theirs.iter()) {
                if truth == Truth::No {
                    break;
                }
                truth = truth.min(equals_within(reader, our, their, depth + 1)?);
            }
            Ok(truth)
        }
        (CelValue::Map(ours), CelValue::Map(theirs)) => equal_entries(reader, &ours, &theirs, depth + 1),
        (CelValue::Optional(Some(ours)), CelValue::Optional(Some(theirs))) => {
            equals_within(reader, &ours, &theirs, depth + 1)
        }
        (ours, theirs) => known_equal(&mut reader.meter, &ours, &theirs).map(Truth::from),
    }
}

fn equal_entries(reader: &mut Reader<'_>, ours: &Map, theirs: &Map, depth: usize) -> Result<Truth, Fault> {
    let mut truth = Truth::Yes;
    for (one, other) in [(ours, theirs), (theirs, ours)] {
        for (key, value) in one {
            reader.meter.scan(key.length())?;
            if entry(other, &key.clone().into()).is_none() {
                if !reader.may_be_absent(value) {
                    return Ok(Truth::No);
                }
                truth = Truth::Undecided;
            }
        }
    }
    for (key, our) in ours {
        if let Some(their) = entry(theirs, &key.clone().into()).filter(|_| truth != Truth::No) {
            truth = truth.min(equals_within(reader, our, their, depth)?);
        }
    }
    Ok(truth)
}

/// How two open values are ordered. Nothing if one is not a number, and an error if their types have no order.
pub(super) fn order(meter: &mut Meter<'_>, ours: &CelValue, theirs: &CelValue) -> Result<Option<Ordering>, Fault> {
    Ok(match (ours, theirs) {
        (Bool(ours), Bool(theirs)) => ours.partial_cmp(theirs),
        (Int(ours), Int(theirs)) => ours.partial_cmp(theirs),
        (Uint(ours), Uint(theirs)) => ours.partial_cmp(theirs),
        (Int(ours), Uint(theirs)) => i128::from(*ours).partial_cmp(&i128::from(*theirs)),
        (Double(ours), Double(theirs)) => ours.partial_cmp(theirs),
        (Double(ours), Int(theirs)) => ours.partial_cmp(&(*theirs as f64)),
        (Double(ours), Uint(theirs)) => ours.partial_cmp(&(*theirs as f64)),
        (Uint(_), Int(_)) | (Int(_) | Uint(_), Double(_)) => order(meter, theirs, ours)?.map(Ordering::reverse),
        (Text(ours), Text(theirs)) => {
            meter.scan(ours.len().min(theirs.len())).map(|()| (**ours).partial_cmp(&**theirs))?
        }
        (Bytes(ours), Bytes(theirs)) => meter.scan(ours.len().min(theirs.len())).map(|()| ours.partial_cmp(theirs))?,
        (Duration(ours), Duration(theirs)) => ours.partial_cmp(theirs),
        (Timestamp(ours), Timestamp(theirs)) => ours.partial_cmp(theirs),
        _ => return Err(Fault::OtherTypes),
    })
}

/// The items, in the order of the keys that they come with. The keys must be open, and all of one type that has an order.
pub(super) fn sorted(meter: &mut Meter<'_>, mut keyed: Vec<(CelValue, CelValue)>) -> Result<Vec<CelValue>, Fault> {
    for (key, _) in &keyed {
        if key.type_name() != keyed[0].0.type_name() {
            return Err(Fault::invalid("only values of one type can be sorted"));
        }
        if order(meter, key, key)?.is_none() {
            return Err(Fault::invalid("NaN cannot be sorted"));
        }
    }
    // The standard sort cannot be left half way, as it must be once the time is up.
    let mut is_less = |ours: &CelValue, theirs: &CelValue| {
        meter.work(1)?;
        Ok(order(meter, ours, theirs)? == Some(Ordering::Less))
    };
    merge_sort(&mut keyed, &mut is_less)?;
    Ok(keyed.into_iter().map(|(_, item)| item).collect())
}

fn merge_sort(
    keyed: &mut Vec<(CelValue, CelValue)>,
    is_less: &mut impl FnMut(&CelValue, &CelValue) -> Result<bool, Fault>,
) -> Result<(), Fault> {
    if keyed.len() < 2 {
        return Ok(());
    }
    let mut later = keyed.split_off(keyed.len() / 2);
    merge_sort(keyed, is_less)?;
    merge_sort(&mut later, is_less)?;
    let mut later = later.into_iter().peekable();
    for earlier in std::mem::take(keyed) {
        while let Some(next) = later.peek()
            && is_less(&next.0, &earlier.0)?
        {
            keyed.extend(later.next());
        }
        keyed.push(earlier);
    }
    keyed.extend(later);
    Ok(())
}
