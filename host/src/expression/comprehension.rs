//! Going through a list or a map: `all`, `exists`, `map` and their like.

use std::ops::Range;

use super::compare::sorted;
use super::error::Located;
use super::fault::Fault;
use super::join::{RelatedList, joins};
use super::reader::Reader;
use super::tree::{Comprehension, Form, Node};
use super::value::{CelValue, Key, Map, VALUE_BYTES, entry};
use crate::model::value::Truth;

/// Whatever evaluates the nodes inside a comprehension.
pub(super) trait Walk<'a> {
    fn reader(&mut self) -> &mut Reader<'a>;
    /// The values of the variables in scope, the outermost first.
    fn locals(&mut self) -> &mut Vec<CelValue>;
    /// The value of `node`, which may be unread.
    fn value(&mut self, node: &Node) -> Result<CelValue, Located>;

    /// The same, with its top level read.
    fn opened(&mut self, node: &Node) -> Result<CelValue, Located> {
        let value = self.value(node)?;
        self.reader().open(value).map_err(|fault| Located { fault, part: node.span.clone() })
    }

    /// The value of `node`, which must be a boolean. Nothing that it allocates outlives it.
    fn truth(&mut self, node: &Node) -> Result<Truth, Located> {
        let held = self.reader().meter.held();
        let value = self.opened(node);
        self.reader().meter.release_to(held);
        let cause = match value? {
            CelValue::Bool(truth) => return Ok(truth.into()),
            CelValue::Unknown => return Ok(Truth::Undecided),
            CelValue::Optional(_) => {
                "this is an optional, not true or false: add `.orValue(false)` or `.hasValue()`".to_owned()
            }
            other => format!("this is of type {}, not true or false", other.type_name()),
        };
        Err(Located { fault: Fault::Invalid(cause), part: node.span.clone() })
    }
}

pub(super) fn value_of(truth: Truth) -> CelValue {
    if truth == Truth::Undecided { CelValue::Unknown } else { CelValue::Bool(truth == Truth::Yes) }
}

/// A search for the one answer that decides an `||` or an `&&`. Without it an unknown wins, and then an error.
pub(super) struct Search {
    decisive: bool,
    is_decided: bool,
    has_unknown: bool,
    first_error: Option<Located>,
}

impl Search {
    pub fn new(decisive: bool) -> Self {
        Self { decisive, is_decided: false, has_unknown: false, first_error: None }
    }

    /// Returns whether the search is over.
    pub fn add(&mut self, answer: Result<Truth, Located>) -> Result<bool, Located> {
        match answer {
            Ok(Truth::Undecided) => self.has_unknown = true,
            Ok(truth) => self.is_decided = truth == self.decisive.into(),
            Err(error) if error.fault.is_fatal() => return Err(error),
            Err(error) => drop(self.first_error.get_or_insert(error)),
        }
        Ok(self.is_decided)
    }

    pub fn finish(self) -> Result<CelValue, Located> {
        if self.is_decided {
            Ok(self.decisive.into())
        } else if self.has_unknown {
            Ok(CelValue::Unknown)
        } else {
            self.first_error.map_or(Ok((!self.decisive).into()), Err)
        }
    }
}

/// One item of a list, or entry of a map.
struct Turn {
    key: Key,
    variables: [Option<CelValue>; 2],
    /// Whether it is an entry whose value is unknown, and which may therefore not be there at all.
    may_be_absent: bool,
}

/// `part` is the text of the whole comprehension.
pub(super) fn evaluate<'a>(
    walk: &mut impl Walk<'a>,
    comprehension: &Comprehension,
    part: &Range<usize>,
) -> Result<CelValue, Located> {
    let range = walk.value(&comprehension.range)?;
    let (range, may_be_more) = match range.as_special::<RelatedList>() {
        Some(list) => (items_that_count(walk, comprehension, list), list.related.may_be_more()),
        None => {
            let opened = walk.reader().open(range);
            (opened.map_err(|fault| Located { fault, part: comprehension.range.span.clone() })?, false)
        }
    };
    let length = match &range {
        CelValue::Unknown => return Ok(range),
        CelValue::List(items) => items.len(),
        CelValue::Map(entries) if comprehension.form != Form::Sorted => entries.len(),
        other => {
            let advice = if matches!(other, CelValue::Optional(_)) { ": add `.orValue([])`" } else { "" };
            let cause = format_args!("a value of type {} has no items to go through{advice}", other.type_name());
            return Err(Located { fault: Fault::invalid(cause), part: comprehension.range.span.clone() });
        }
    };
    let mut turns = Turns { walk, comprehension, range, may_be_more, part };
    match comprehension.form {
        Form::All | Form::Exists => turns.search(length, comprehension.form == Form::Exists),
        Form::ExistsOne => turns.count(length),
        _ if may_be_more => Ok(CelValue::Unknown),
        Form::List | Form::Map | Form::Entries | Form::Sorted => turns.gather(length),
    }
}

/// The known items of `list`, less those that a join shows to count for nothing.
fn items_that_count<'a>(walk: &mut impl Walk<'a>, comprehension: &Comprehension, list: &RelatedList) -> CelValue {
    let mut fewest: Option<Vec<usize>> = None;
    for join in joins(comprehension, walk.locals().len()) {
        // A key that is known though the item is not is the same for every item.
        walk.locals().push(CelValue::Unknown);
        let key = walk.opened(join.key);
        walk.locals().pop();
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
    part: &'w Range<usize>,
}

impl<'a, W: Walk<'a>> Turns<'_, W> {
    fn turn(&mut self, index: usize) -> Turn {
        let (key, value, is_map) = match &self.range {
            CelValue::Map(entries) => (entries.keys()[index].clone(), entries[index].clone(), true),
            CelValue::List(items) => (Key::Int(index as i64), items[index].clone(), false),
            _ => unreachable!("only lists and maps have turns"),
        };
        let may_be_absent = is_map && self.walk.reader().may_be_absent(&value);
        let variables = match (self.comprehension.has_two_variables, is_map) {
            (true, _) => [Some(key.clone().into()), Some(value)],
            (false, true) => [Some(key.clone().into()), None],
            (false, false) => [Some(value), None],
        };
        Turn { key, variables, may_be_absent }
    }

    fn within<T>(&mut self, turn: &Turn, work: impl FnOnce(&mut W) -> T) -> T {
        let outer = self.walk.locals().len();
        self.walk.locals().extend(turn.variables.iter().flatten().cloned());
        let result = work(self.walk);
        self.walk.locals().truncate(outer);
        result
    }

    /// What `test` says of `turn`. If that may be absent, the only answer to be sure of is the one that counts for nothing.
    fn test(&mut self, turn: &Turn, test: &Node, neutral: bool) -> Result<Truth, Located> {
        match self.within(turn, |walk| walk.truth(test)) {
            Err(error) if error.fault.is_fatal() => Err(error),
            Ok(truth) if truth == neutral.into() => Ok(truth),
            _ if turn.may_be_absent => Ok(Truth::Undecided),
            answer => answer,
        }
    }

    fn search(&mut self, length: usize, decisive: bool) -> Result<CelValue, Located> {
        let mut search = Search { has_unknown: self.may_be_more, ..Search::new(decisive) };
        for index in 0..length {
            let turn = self.turn(index);
            if search.add(self.test(&turn, &self.comprehension.body, !decisive))? {
                break;
            }
        }
        search.finish()
    }

    fn count(&mut self, length: usize) -> Result<CelValue, Located> {
        let (mut count, mut has_unknown) = (0, self.may_be_more);
        for index in 0..length {
            let turn = self.turn(index);
            match self.test(&turn, &self.comprehension.body, false)? {
                Truth::Yes => count += 1,
                Truth::Undecided => has_unknown = true,
                Truth::No => {}
            }
        }
        Ok(if has_unknown && count < 2 { CelValue::Unknown } else { (count == 1).into() })
    }

    fn gather(&mut self, length: usize) -> Result<CelValue, Located> {
        let (Comprehension { filter, body, form, .. }, part) = (self.comprehension, self.part);
        let here = |fault| Located { fault, part: part.clone() };
        let mut gathered = Vec::new();
        for index in 0..length {
            let turn = self.turn(index);
            let is_wanted = filter.as_ref().map_or(Ok(Truth::Yes), |filter| self.test(&turn, filter, false))?;
            if is_wanted == Truth::No {
                continue;
            }
            if is_wanted == Truth::Undecided || turn.may_be_absent {
                return Ok(CelValue::Unknown);
            }
            self.walk.reader().meter.allocate(3 * VALUE_BYTES).map_err(here)?;
            self.walk.reader().meter.scan(turn.key.length()).map_err(here)?;
            let needs_opening = matches!(form, Form::Entries | Form::Sorted);
            match self.within(&turn, |walk| if needs_opening { walk.opened(body) } else { walk.value(body) })? {
                CelValue::Unknown if needs_opening => return Ok(CelValue::Unknown),
                value => gathered.push((turn.key, value)),
            }
        }
        self.assemble(gathered).map_err(here)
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
