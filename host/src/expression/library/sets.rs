//! Lists taken as sets.

use std::collections::HashMap;
use std::hash::BuildHasher;

use super::function::Function;
use crate::expression::compare::known_equal;
use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::{CelValue, VALUE_BYTES};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("sets.contains(LIST, PART)", |_, arguments, meter| {
        let (ours, theirs) = lists_of(arguments)?;
        Ok((!has_any(meter, theirs, Lying::Outside, ours)?).into())
    }),
    Function::new("sets.equivalent(LIST, OTHER)", |_, arguments, meter| {
        let (ours, theirs) = lists_of(arguments)?;
        Ok((!has_any(meter, theirs, Lying::Outside, ours)? && !has_any(meter, ours, Lying::Outside, theirs)?).into())
    }),
    Function::new("sets.intersects(LIST, OTHER)", |_, arguments, meter| {
        let (ours, theirs) = lists_of(arguments)?;
        Ok(has_any(meter, ours, Lying::Inside, theirs)?.into())
    }),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lying {
    Inside,
    Outside,
}

fn lists_of(arguments: &[CelValue]) -> Result<(&[CelValue], &[CelValue]), Fault> {
    match arguments {
        [CelValue::List(ours), CelValue::List(theirs)] => Ok((ours, theirs)),
        _ => Err(Fault::OtherTypes),
    }
}

/// Whether any of `items` lies inside, or outside, the set of `members`.
fn has_any(meter: &mut Meter<'_>, items: &[CelValue], lying: Lying, members: &[CelValue]) -> Result<bool, Fault> {
    let mut set = Set::default();
    for member in members {
        set.insert(meter, member)?;
    }
    for item in items {
        let hash = set.hash(meter, item)?;
        if set.has(meter, hash, item)? == (lying == Lying::Inside) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Values, no two of which are equal. A standard set will not do, since hashing and comparing must pay the meter.
#[derive(Default)]
pub(super) struct Set<'a> {
    by_hash: HashMap<u64, Vec<&'a CelValue>>,
}

impl<'a> Set<'a> {
    /// Returns whether `value` is new.
    pub fn insert(&mut self, meter: &mut Meter<'_>, value: &'a CelValue) -> Result<bool, Fault> {
        let hash = self.hash(meter, value)?;
        if self.has(meter, hash, value)? {
            return Ok(false);
        }
        meter.allocate(3 * VALUE_BYTES)?;
        self.by_hash.entry(hash).or_default().push(value);
        Ok(true)
    }

    fn has(&self, meter: &mut Meter<'_>, hash: u64, value: &CelValue) -> Result<bool, Fault> {
        for member in self.by_hash.get(&hash).into_iter().flatten() {
            if known_equal(meter, member, value)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Equal values have the same hash: so do `1`, `1u` and `1.0`, and maps whose entries are in another order.
    fn hash(&self, meter: &mut Meter<'_>, value: &CelValue) -> Result<u64, Fault> {
        meter.work(1)?;
        let hasher = self.by_hash.hasher();
        // Adding zero turns -0.0 into 0.0.
        let of_number = |number: f64| hasher.hash_one((number + 0.0).to_bits());
        Ok(match value {
            CelValue::Int(number) => of_number(*number as f64),
            CelValue::Uint(number) => of_number(*number as f64),
            CelValue::Double(number) => of_number(*number),
            CelValue::Bool(truth) => hasher.hash_one(truth),
            CelValue::Text(text) => meter.scan(text.len()).map(|()| hasher.hash_one(text))?,
            CelValue::Bytes(bytes) => meter.scan(bytes.len()).map(|()| hasher.hash_one(bytes))?,
            CelValue::Duration(duration) => hasher.hash_one(duration),
            CelValue::Timestamp(time) => hasher.hash_one(time),
            CelValue::Optional(Some(inner)) => self.hash(meter, inner)?,
            CelValue::List(items) => {
                let mut hash = 0;
                for item in items.iter() {
                    hash = hasher.hash_one((hash, self.hash(meter, item)?));
                }
                hash
            }
            CelValue::Map(entries) => {
                let mut hash = 0;
                for (key, entry) in entries.iter() {
                    hash ^= hasher.hash_one((self.hash(meter, &key.clone().into())?, self.hash(meter, entry)?));
                }
                hash
            }
            other => hasher.hash_one(other.type_name()),
        })
    }
}
