//! Going through a list or a map: `all`, `exists`, `map` and their like.

use super::compare::sorted;
use super::fault::{Fault, Stop};
use super::join::{RelatedList, joins};
use super::logic::Search;
use super::tree::{Comprehension, Form, Node};
use super::value::{CelValue, Key, Map, VALUE_BYTES, entry};
use super::walk::{State, Walk};
use crate::model::value::Truth;

pub(super) fn evaluate<'a>(walk: &mut impl Walk<'a>, comprehension: &Comprehension) -> Result<CelValue, Stop> {
    let in_range = |fault| Stop::at(fault, &comprehension.range.span);
    let range = walk.value(&comprehension.range)?;
    let (range, may_be_more) = match range.as_special::<RelatedList>() {
        Some(list) => (items_that_count(walk, comprehension, list), list.related.may_be_more()),
        None => (walk.reader().open(range).map_err(in_range)?, false),
    };
    let length = match &range {
        CelValue::Unknown => return Ok(range),
        CelValue::List(items) => items.len(),
        CelValue::Map(entries) if comprehension.form != Form::Sorted => entries.len(),
        other => {
            let advice = if matches!(other, CelValue::Optional(_)) { ": add `.orValue([])`" } else { "" };
            let cause = format_args!("a value of type {} has no items to go through{advice}", other.type_name());
            return Err(in_range(Fault::invalid(cause)));
        }
    };
    let outer_locals = walk.state().locals.len();
    let mut turns = Turns { walk, comprehension, range, may_be_more, outer_locals };
    let result = match comprehension.form {
        Form::All | Form::Exists => turns.search(length, comprehension.form == Form::Exists).map(CelValue::from),
        Form::ExistsOne => turns.count(length).map(CelValue::from),
        _ if may_be_more => Ok(CelValue::Unknown),
        Form::List | Form::Map | Form::Entries | Form::Sorted => turns.gather(length),
    };
    walk.state().locals.truncate(outer_locals);
    result
}

/// The known items of `list`, less those that a join shows to count for nothing.
fn items_that_count<'a>(walk: &mut impl Walk<'a>, comprehension: &Comprehension, list: &RelatedList) -> CelValue {
    let mut fewest: Option<Vec<usize>> = None;
    for join in joins(comprehension, walk.state().locals.len()) {
        // A key that is known though the item is not is the same for every item.
        walk.state().locals.push(CelValue::Unknown);
        let key = walk.opened(join.key);
        walk.state().locals.pop();
        if let Ok(CelValue::Text(key)) = key {
            let positions = list.related.candidates(&join.path, &[join.link], &key);
            fewest = fewest.into_iter().chain([positions]).min_by_key(Vec::len);
        }
    }
    let positions = fewest.unwrap_or_else(|| (0..list.related.known().len()).collect());
    CelValue::List(positions.into_iter().map(|position| list.item(position)).collect())
}

struct Turns<'w, W> {
    walk: &'w mut W,
    comprehension: &'w Comprehension,
    range: CelValue,
    /// Whether the range may lack items.
    may_be_more: bool,
    /// How many variables were in scope before its own.
    outer_locals: usize,
}

impl<'a, W: Walk<'a>> Turns<'_, W> {
    /// Has the variables stand for the item or the entry at `index`.
    ///
    /// Returns whether that is an entry whose value is unknown, and which may therefore not be there at all.
    fn turn_to(&mut self, index: usize) -> bool {
        let State { reader, locals } = self.walk.state();
        locals.truncate(self.outer_locals);
        match &self.range {
            CelValue::Map(entries) => {
                locals.push(entries.keys()[index].clone().into());
                if self.comprehension.has_two_variables {
                    locals.push(entries[index].clone());
                }
                reader.may_be_absent(&entries[index])
            }
            CelValue::List(items) => {
                if self.comprehension.has_two_variables {
                    locals.push(CelValue::Int(index as i64));
                }
                locals.push(items[index].clone());
                false
            }
            _ => unreachable!("only lists and maps have turns"),
        }
    }

    /// What `test` says in this turn. If that `may_be_absent`, the only answer to be sure of is the one that counts for nothing.
    fn test(&mut self, test: &Node, neutral: bool, may_be_absent: bool) -> Result<Truth, Stop> {
        match self.walk.truth(test) {
            Err(error) if error.is_fatal() => Err(error),
            Ok(truth) if truth == neutral.into() => Ok(truth),
            _ if may_be_absent => Ok(Truth::Undecided),
            answer => answer,
        }
    }

    fn search(&mut self, length: usize, decisive: bool) -> Result<Truth, Stop> {
        let mut search = Search::new(decisive);
        if self.may_be_more {
            search.add(Ok(Truth::Undecided))?;
        }
        for index in 0..length {
            let may_be_absent = self.turn_to(index);
            if search.add(self.test(&self.comprehension.body, !decisive, may_be_absent))? {
                break;
            }
        }
        search.finish()
    }

    fn count(&mut self, length: usize) -> Result<Truth, Stop> {
        let (mut count, mut has_unknown) = (0, self.may_be_more);
        for index in 0..length {
            let may_be_absent = self.turn_to(index);
            match self.test(&self.comprehension.body, false, may_be_absent)? {
                Truth::Yes => count += 1,
                Truth::Undecided => has_unknown = true,
                Truth::No => {}
            }
        }
        Ok(if has_unknown && count < 2 { Truth::Undecided } else { (count == 1).into() })
    }

    fn gather(&mut self, length: usize) -> Result<CelValue, Stop> {
        let Comprehension { filter, body, form, .. } = self.comprehension;
        let mut gathered = Vec::new();
        for index in 0..length {
            let may_be_absent = self.turn_to(index);
            let is_wanted = filter.as_ref().map_or(Ok(Truth::Yes), |filter| self.test(filter, false, may_be_absent))?;
            if is_wanted == Truth::No {
                continue;
            }
            if is_wanted == Truth::Undecided || may_be_absent {
                return Ok(CelValue::Unknown);
            }
            let key = match &self.range {
                CelValue::Map(entries) => entries.keys()[index].clone(),
                _ => Key::Int(index as i64),
            };
            self.walk.reader().meter.allocate(3 * VALUE_BYTES)?;
            self.walk.reader().meter.scan(key.length())?;
            let needs_opening = matches!(form, Form::Entries | Form::Sorted);
            match if needs_opening { self.walk.opened(body)? } else { self.walk.value(body)? } {
                CelValue::Unknown if needs_opening => return Ok(CelValue::Unknown),
                value => gathered.push((key, value)),
            }
        }
        Ok(self.assemble(gathered)?)
    }

    /// The result, from the key and the body's value of each turn.
    fn assemble(&mut self, gathered: Vec<(Key, CelValue)>) -> Result<CelValue, Fault> {
        let (values, meter) = (gathered.into_iter(), &mut self.walk.reader().meter);
        match (self.comprehension.form, &self.range) {
            (Form::Map, _) => Ok(values.collect::<Map>().into()),
            (Form::Sorted, CelValue::List(items)) => {
                Ok(sorted(meter, values.map(|(_, key)| key).zip(items.iter().cloned()).collect())?.into())
            }
            (Form::Entries, _) => {
                let mut all = Map::new();
                for (_, value) in values {
                    let CelValue::Map(entries) = value else { return Err(Fault::invalid("each turn must give a map")) };
                    meter.allocate(entries.len() * 2 * VALUE_BYTES)?;
                    for (key, value) in entries.iter() {
                        meter.scan(key.length())?;
                        if entry(&all, &key.clone().into()).is_some() {
                            return Err(Fault::invalid("two turns give the same key"));
                        }
                        all.insert(key.clone(), value.clone());
                    }
                }
                Ok(all.into())
            }
            _ => Ok(CelValue::List(values.map(|(_, value)| value).collect())),
        }
    }
}
