//! The operators that give yes, no or undecided.

use std::cmp::Ordering;

use super::compare::{equals, order};
use super::fault::{Fault, Stop};
use super::members;
use super::tree::{Node, Test};
use super::value::CelValue;
use super::walk::{State, Walk};
use crate::model::value::Truth;

pub(super) fn decide<'a>(walk: &mut impl Walk<'a>, test: &Test) -> Result<Truth, Stop> {
    walk.reader().meter.work(1)?;
    match test {
        Test::Logic { decisive, sides } => {
            let mut search = Search::new(*decisive);
            for side in sides {
                if search.add(walk.truth(side))? {
                    break;
                }
            }
            search.finish()
        }
        Test::Not(operand) => Ok(!walk.truth(operand)?),
        Test::Equals { negated, sides } => {
            let (ours, theirs) = (walk.operand(&sides[0])?, walk.operand(&sides[1])?);
            let State { reader, locals } = walk.state();
            let truth = equals(reader, ours.value(locals), theirs.value(locals))?;
            Ok(if *negated { !truth } else { truth })
        }
        Test::Order { accepted, sides } => is_in_order(walk, accepted, sides),
        Test::In(sides) => contains(walk, sides),
        Test::Has { holder, key } => members::has(walk, holder, key),
        Test::HasValue(optional) => match walk.opened(optional)? {
            CelValue::Unknown => Ok(Truth::Undecided),
            CelValue::Optional(inner) => Ok(inner.is_some().into()),
            other => Err(Fault::not_optional(&other).into()),
        },
    }
}

/// What `value`, which is open, says as a test.
pub(super) fn truth_of(value: &CelValue) -> Result<Truth, Fault> {
    match value {
        CelValue::Bool(truth) => Ok((*truth).into()),
        CelValue::Unknown => Ok(Truth::Undecided),
        CelValue::Optional(_) => {
            Err(Fault::invalid("this is an optional, not true or false: add `.orValue(false)` or `.hasValue()`"))
        }
        other => Err(Fault::invalid(format_args!("this is of type {}, not true or false", other.type_name()))),
    }
}

fn is_in_order<'a>(walk: &mut impl Walk<'a>, accepted: &[Ordering], [ours, theirs]: &[Node; 2]) -> Result<Truth, Stop> {
    match [walk.opened(ours)?, walk.opened(theirs)?] {
        [CelValue::Unknown, _] | [_, CelValue::Unknown] => Ok(Truth::Undecided),
        sides => match order(&mut walk.reader().meter, &sides[0], &sides[1]) {
            Ok(Some(ordering)) => Ok(accepted.contains(&ordering).into()),
            Ok(None) => Err(Fault::invalid("NaN has no order").into()),
            Err(Fault::OtherTypes) => Err(Fault::not_with(&sides).into()),
            Err(fault) => Err(fault.into()),
        },
    }
}

fn contains<'a>(walk: &mut impl Walk<'a>, [wanted, holder]: &[Node; 2]) -> Result<Truth, Stop> {
    let (wanted, holder) = (walk.opened(wanted)?, walk.value(holder)?);
    let reader = walk.reader();
    if reader.is_map(&holder)? {
        return Ok(match wanted {
            CelValue::Unknown => Truth::Undecided,
            key => reader.member(&holder, &key)?.presence(),
        });
    }
    let items = match reader.open(holder)? {
        CelValue::List(items) => items,
        CelValue::Unknown => return Ok(Truth::Undecided),
        other => return Err(Fault::not_with(&[wanted, other]).into()),
    };
    let mut truth = Truth::No;
    for item in items.iter() {
        truth = truth.max(equals(reader, &wanted, item)?);
        if truth == Truth::Yes {
            break;
        }
    }
    Ok(truth)
}

/// A search for the one answer that decides an `||` or an `&&`. Without it an unknown wins, and then an error.
pub(super) struct Search {
    decisive: bool,
    is_decided: bool,
    has_unknown: bool,
    first_error: Option<Stop>,
}

impl Search {
    pub fn new(decisive: bool) -> Self {
        Self { decisive, is_decided: false, has_unknown: false, first_error: None }
    }

    /// Returns whether the search is over.
    pub fn add(&mut self, answer: Result<Truth, Stop>) -> Result<bool, Stop> {
        match answer {
            Ok(Truth::Undecided) => self.has_unknown = true,
            Ok(truth) => self.is_decided = truth == self.decisive.into(),
            Err(error) if error.is_fatal() => return Err(error),
            Err(error) => drop(self.first_error.get_or_insert(error)),
        }
        Ok(self.is_decided)
    }

    pub fn finish(self) -> Result<Truth, Stop> {
        if self.is_decided {
            Ok(self.decisive.into())
        } else if self.has_unknown {
            Ok(Truth::Undecided)
        } else {
            self.first_error.map_or(Ok((!self.decisive).into()), Err)
        }
    }
}
