//! Walking a tree. An unknown gives an unknown, except where the other operands decide the result whatever it is.

use std::borrow::Cow;

use super::compare::{equals, order};
use super::comprehension::{self, Walk};
use super::error::Located;
use super::fault::Fault;
use super::library::{self, Function};
use super::reader::{Member, Reader};
use super::tree::{Element, Kind, Node};
use super::value::{CelValue, Failure, Key, Map, VALUE_BYTES, entry};
use crate::model::value::Truth;

pub(super) struct Evaluator<'a> {
    reader: Reader<'a>,
    inputs: &'a dyn Fn(&str) -> CelValue,
    locals: Vec<CelValue>,
}

/// A fault of the node at hand, or of one inside it.
enum Stop {
    Here(Fault),
    Inside(Located),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Here(fault)
    }
}

impl From<Located> for Stop {
    fn from(located: Located) -> Self {
        Self::Inside(located)
    }
}

impl<'a> Walk<'a> for Evaluator<'a> {
    fn reader(&mut self) -> &mut Reader<'a> {
        &mut self.reader
    }

    fn locals(&mut self) -> &mut Vec<CelValue> {
        &mut self.locals
    }

    fn value(&mut self, node: &Node) -> Result<CelValue, Located> {
        self.evaluate(node).map_err(|stop| match stop {
            Stop::Here(fault) => Located { fault, part: node.span.clone() },
            Stop::Inside(located) => located,
        })
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(reader: Reader<'a>, inputs: &'a dyn Fn(&str) -> CelValue) -> Self {
        Self { reader, inputs, locals: Vec::new() }
    }

    pub fn into_reader(self) -> Reader<'a> {
        self.reader
    }

    fn evaluate(&mut self, node: &Node) -> Result<CelValue, Stop> {
        self.reader.meter.work(1)?;
        match &node.kind {
            Kind::Literal(value) => Ok(value.clone()),
            Kind::Input(name) => {
                let input = (self.inputs)(name);
                match input.as_special::<Failure>() {
                    Some(failure) => Err(Fault::invalid(&failure.0).into()),
                    None => Ok(input),
                }
            }
            Kind::Local(slot) => Ok(self.locals[*slot].clone()),
            Kind::Member { holder, key, is_optional } => self.member(holder, key, *is_optional),
            Kind::Has { holder, key } => self.has(holder, key),
            Kind::List(items) => self.list(items),
            Kind::Map(entries) => self.map(entries),
            Kind::Logic { decisive, sides } => self.logic(*decisive, sides),
            Kind::Choice(parts) => match self.truth(&parts[0])? {
                Truth::Yes => Ok(self.value(&parts[1])?),
                Truth::No => Ok(self.value(&parts[2])?),
                Truth::Undecided => Ok(CelValue::Unknown),
            },
            Kind::Equals { negated, sides } => {
                let (ours, theirs) = (self.value(&sides[0])?, self.value(&sides[1])?);
                let truth = equals(&mut self.reader, &ours, &theirs)?;
                Ok(comprehension::value_of(if *negated { !truth } else { truth }))
            }
            Kind::Order { accepted, sides } => self.order(accepted, sides),
            Kind::In(sides) => self.contains(sides),
            Kind::Add(sides) => self.add(sides),
            Kind::Size(operand) => {
                let value = self.value(operand)?;
                Ok(self.reader.size(value)?)
            }
            Kind::Spell(operand) => self.spell(operand),
            Kind::HasValue(optional) => Ok(match self.opened(optional)? {
                CelValue::Unknown => CelValue::Unknown,
                CelValue::Optional(inner) => inner.is_some().into(),
                other => return Err(not_optional(&other).into()),
            }),
            // As on the API server, a value that is not optional stands for itself.
            Kind::Fallback { unwraps, sides } => Ok(match self.value(&sides[0])? {
                CelValue::Optional(None) => self.value(&sides[1])?,
                CelValue::Optional(Some(inner)) if *unwraps => (*inner).clone(),
                other => other,
            }),
            Kind::MapOptional { wraps, sides } => self.map_optional(*wraps, sides),
            Kind::Comprehension(parts) => Ok(comprehension::evaluate(self, parts, &node.span)?),
            Kind::Call { functions, arguments } => {
                let mut values = Vec::with_capacity(arguments.len());
                for argument in arguments {
                    values.push(self.value(argument)?);
                }
                Ok(self.call(functions, values)?)
            }
        }
    }

    fn member(&mut self, holder: &Node, key: &Node, is_optional: bool) -> Result<CelValue, Stop> {
        // Once a chain is optional, so is the rest of it.
        let (holder, is_chained) = match self.value(holder)? {
            CelValue::Optional(None) => return Ok(CelValue::Optional(None)),
            CelValue::Optional(Some(inner)) => ((*inner).clone(), true),
            other => (other, false),
        };
        let key = match &key.kind {
            Kind::Literal(key) => Cow::Borrowed(key),
            _ => Cow::Owned(self.opened(key)?),
        };
        if matches!(*key, CelValue::Unknown) {
            return Ok(CelValue::Unknown);
        }
        match (self.reader.member(&holder, &key)?, is_optional || is_chained) {
            (Member::Present(value), true) => Ok(CelValue::optional(Some(value))),
            (Member::Present(value) | Member::Perhaps(value), false) => Ok(value),
            (Member::Perhaps(value), true) => Ok(self.reader.open(value)?),
            (Member::Absent, true) => Ok(CelValue::Optional(None)),
            (Member::Absent, false) if self.reader.is_map(&holder)? => Err(Fault::MissingKey(spelt(&key)).into()),
            (Member::Absent, false) => Err(Fault::MissingItem.into()),
            (Member::NoHolder(_), _) if is_optional => Ok(CelValue::Optional(None)),
            (Member::NoHolder(type_name), _) => {
                Err(Fault::invalid(format_args!("a value of type {type_name} has no member {}", spelt(&key))).into())
            }
        }
    }

    fn has(&mut self, holder: &Node, key: &CelValue) -> Result<CelValue, Stop> {
        let holder = match self.value(holder)? {
            CelValue::Optional(Some(inner)) => (*inner).clone(),
            other => other,
        };
        Ok(presence(&self.reader.member(&holder, key)?))
    }

    /// `element`, unless it is optional and none.
    fn element(&mut self, element: &Element) -> Result<Option<CelValue>, Stop> {
        if !element.is_optional {
            return Ok(Some(self.value(&element.node)?));
        }
        match self.opened(&element.node)? {
            CelValue::Unknown => Ok(Some(CelValue::Unknown)),
            CelValue::Optional(inner) => Ok(inner.map(|inner| (*inner).clone())),
            other => Err(not_optional(&other).into()),
        }
    }

    fn list(&mut self, elements: &[Element]) -> Result<CelValue, Stop> {
        self.reader.meter.allocate((1 + elements.len()) * VALUE_BYTES)?;
        let (mut items, mut has_known_length) = (Vec::with_capacity(elements.len()), true);
        for element in elements {
            let item = self.element(element)?;
            has_known_length &= !(element.is_optional && matches!(item, Some(CelValue::Unknown)));
            items.extend(item);
        }
        Ok(if has_known_length { items.into() } else { CelValue::Unknown })
    }

    fn map(&mut self, written: &[(Node, Element)]) -> Result<CelValue, Stop> {
        self.reader.meter.allocate((1 + written.len()) * 2 * VALUE_BYTES)?;
        let (mut entries, mut has_known_keys) = (Map::with_capacity(written.len()), true);
        for (key, element) in written {
            match (self.opened(key)?, self.element(element)?) {
                (CelValue::Unknown, _) => has_known_keys = false,
                (_, None) => {}
                (key, Some(value)) => {
                    let cause = format_args!("a value of type {} cannot be a key", key.type_name());
                    let new = Key::of(&key).ok_or_else(|| Fault::invalid(cause))?;
                    self.reader.meter.scan(new.length())?;
                    if entry(&entries, &key).is_some() {
                        return Err(Fault::invalid(format_args!("the key {} appears twice", spelt(&key))).into());
                    }
                    entries.insert(new, value);
                }
            }
        }
        Ok(if has_known_keys { entries.into() } else { CelValue::Unknown })
    }

    fn logic(&mut self, decisive: bool, sides: &[Node; 2]) -> Result<CelValue, Stop> {
        let mut verdict = comprehension::Search::new(decisive);
        for side in sides {
            if verdict.add(self.truth(side))? {
                break;
            }
        }
        Ok(verdict.finish()?)
    }

    fn order(&mut self, accepted: &[std::cmp::Ordering], [ours, theirs]: &[Node; 2]) -> Result<CelValue, Stop> {
        match [self.opened(ours)?, self.opened(theirs)?] {
            [CelValue::Unknown, _] | [_, CelValue::Unknown] => Ok(CelValue::Unknown),
            sides => match order(&mut self.reader.meter, &sides[0], &sides[1]) {
                Ok(Some(ordering)) => Ok(accepted.contains(&ordering).into()),
                Ok(None) => Err(Fault::invalid("NaN has no order").into()),
                Err(Fault::OtherTypes) => Err(other_types(&sides).into()),
                Err(fault) => Err(fault.into()),
            },
        }
    }

    fn contains(&mut self, [wanted, holder]: &[Node; 2]) -> Result<CelValue, Stop> {
        let (wanted, holder) = (self.opened(wanted)?, self.value(holder)?);
        if self.reader.is_map(&holder)? {
            return Ok(match wanted {
                CelValue::Unknown => CelValue::Unknown,
                key => presence(&self.reader.member(&holder, &key)?),
            });
        }
        let items = match self.reader.open(holder)? {
            CelValue::List(items) => items,
            CelValue::Unknown => return Ok(CelValue::Unknown),
            other => return Err(other_types(&[wanted, other]).into()),
        };
        let mut truth = Truth::No;
        for item in items.iter() {
            truth = truth.max(equals(&mut self.reader, &wanted, item)?);
            if truth == Truth::Yes {
                break;
            }
        }
        Ok(comprehension::value_of(truth))
    }

    /// Joining lists reads none of their items.
    fn add(&mut self, [ours, theirs]: &[Node; 2]) -> Result<CelValue, Stop> {
        match (self.opened(ours)?, self.opened(theirs)?) {
            (CelValue::List(ours), CelValue::List(theirs)) => {
                self.reader.meter.allocate((ours.len() + theirs.len()) * VALUE_BYTES)?;
                Ok(CelValue::List(ours.iter().chain(theirs.iter()).cloned().collect()))
            }
            (ours, theirs) => Ok(self.call(&[&library::ADD], vec![ours, theirs])?),
        }
    }

    fn spell(&mut self, operand: &Node) -> Result<CelValue, Stop> {
        let value = self.value(operand)?;
        let opened = self.reader.open(value.clone())?;
        if let CelValue::Unread(written, _) = &value
            && written.is_number_or_boolean()
            && let Some(Cow::Borrowed(spelling)) = written.spelling()
        {
            return Ok(spelling.into());
        }
        Ok(self.call(&library::all().filter(|it| it.name == "string").collect::<Vec<_>>(), vec![opened])?)
    }

    fn map_optional(&mut self, wraps: bool, [optional, body]: &[Node; 2]) -> Result<CelValue, Stop> {
        let inner = match self.opened(optional)? {
            CelValue::Optional(Some(inner)) => (*inner).clone(),
            empty @ (CelValue::Optional(None) | CelValue::Unknown) => return Ok(empty),
            other => return Err(not_optional(&other).into()),
        };
        self.locals.push(inner);
        let mapped = self.value(body);
        self.locals.pop();
        Ok(if wraps { CelValue::optional(Some(mapped?)) } else { mapped? })
    }

    fn call(&mut self, functions: &[&Function], mut arguments: Vec<CelValue>) -> Result<CelValue, Fault> {
        // All are read even after an unknown, since the result hangs on each of them.
        for argument in &mut arguments {
            let unread = std::mem::replace(argument, CelValue::Unknown);
            *argument = self.reader.read_all(unread)?.unwrap_or(CelValue::Unknown);
        }
        if arguments.iter().any(|argument| matches!(argument, CelValue::Unknown)) {
            return Ok(CelValue::Unknown);
        }
        for function in functions {
            match function.call(&arguments, &mut self.reader.meter) {
                Err(Fault::OtherTypes) => {}
                result => return result,
            }
        }
        Err(other_types(&arguments))
    }
}

fn presence(member: &Member) -> CelValue {
    match member {
        Member::Present(_) => true.into(),
        Member::Perhaps(_) => CelValue::Unknown,
        Member::Absent | Member::NoHolder(_) => false.into(),
    }
}

fn other_types(operands: &[CelValue]) -> Fault {
    let types: Vec<_> = operands.iter().map(CelValue::type_name).collect();
    Fault::invalid(format_args!("this cannot be done with {}", types.join(" and ")))
}

fn not_optional(value: &CelValue) -> Fault {
    Fault::invalid(format_args!(
        "this takes an optional, such as `a.?b`, and not a value of type {}",
        value.type_name()
    ))
}

/// A key, for a message.
fn spelt(key: &CelValue) -> String {
    match key {
        CelValue::Text(text) => format!("`{}`", &text[..text.floor_char_boundary(1 << 10)]),
        CelValue::Bool(truth) => truth.to_string(),
        CelValue::Int(number) => number.to_string(),
        CelValue::Uint(number) => number.to_string(),
        other => format!("of type {}", other.type_name()),
    }
}
