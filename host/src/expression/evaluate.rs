//! Walking a tree. An unknown gives an unknown, except where the other operands decide the result whatever it is.

use std::borrow::Cow;

use super::fault::{Fault, Stop};
use super::library::{self, Function};
use super::reader::Reader;
use super::tree::{Element, Kind, Node};
use super::value::{CelValue, Failure, Key, Map, VALUE_BYTES, entry};
use super::walk::{State, Walk};
use super::{comprehension, logic, members};
use crate::model::value::Truth;

pub(super) struct Evaluator<'a> {
    state: State<'a>,
    inputs: &'a dyn Fn(&str) -> CelValue,
}

impl<'a> Walk<'a> for Evaluator<'a> {
    fn state(&mut self) -> &mut State<'a> {
        &mut self.state
    }

    fn value(&mut self, node: &Node) -> Result<CelValue, Stop> {
        self.evaluate(node).map_err(|stop| stop.within(&node.span))
    }

    fn truth(&mut self, node: &Node) -> Result<Truth, Stop> {
        let held = self.reader().meter.held();
        let truth = match &node.kind {
            Kind::Test(test) => logic::decide(self, test),
            _ => self.opened(node).and_then(|value| Ok(logic::truth_of(&value)?)),
        };
        self.reader().meter.release_to(held);
        truth.map_err(|stop| stop.within(&node.span))
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(reader: Reader<'a>, inputs: &'a dyn Fn(&str) -> CelValue) -> Self {
        Self { state: State { reader, locals: Vec::new() }, inputs }
    }

    pub fn into_reader(self) -> Reader<'a> {
        self.state.reader
    }

    fn evaluate(&mut self, node: &Node) -> Result<CelValue, Stop> {
        self.reader().meter.work(1)?;
        match &node.kind {
            Kind::Literal(value) => Ok(value.clone()),
            Kind::Input(name) => {
                let input = (self.inputs)(name);
                match input.as_special::<Failure>() {
                    Some(failure) => Err(Fault::invalid(&failure.0).into()),
                    None => Ok(input),
                }
            }
            Kind::Local(slot) => Ok(self.state.locals[*slot].clone()),
            Kind::Fields { holder, fields } => members::fields(self, holder, fields),
            Kind::Index { is_optional, sides } => members::index(self, sides, *is_optional),
            Kind::Test(_) => Ok(self.truth(node)?.into()),
            Kind::List(items) => self.list(items),
            Kind::Map(entries) => self.map(entries),
            Kind::Choice(parts) => match self.truth(&parts[0])? {
                Truth::Yes => self.value(&parts[1]),
                Truth::No => self.value(&parts[2]),
                Truth::Undecided => Ok(CelValue::Unknown),
            },
            Kind::Add(sides) => self.add(sides),
            Kind::Size(operand) => {
                let value = self.value(operand)?;
                Ok(self.reader().size(value)?)
            }
            Kind::Spell(operand) => self.spell(operand),
            // As on the API server, a value that is not optional stands for itself.
            Kind::Fallback { unwraps, sides } => Ok(match self.value(&sides[0])? {
                CelValue::Optional(None) => self.value(&sides[1])?,
                CelValue::Optional(Some(inner)) if *unwraps => (*inner).clone(),
                other => other,
            }),
            Kind::MapOptional { wraps, sides } => self.map_optional(*wraps, sides),
            Kind::Comprehension(parts) => comprehension::evaluate(self, parts),
            Kind::Call { functions, arguments } => {
                let mut values = Vec::with_capacity(arguments.len());
                for argument in arguments {
                    values.push(self.value(argument)?);
                }
                Ok(self.call(functions, &mut values)?)
            }
        }
    }

    /// `element`, unless it is optional and none.
    fn element(&mut self, element: &Element) -> Result<Option<CelValue>, Stop> {
        if !element.is_optional {
            return Ok(Some(self.value(&element.node)?));
        }
        match self.opened(&element.node)? {
            CelValue::Unknown => Ok(Some(CelValue::Unknown)),
            CelValue::Optional(inner) => Ok(inner.map(|inner| (*inner).clone())),
            other => Err(Fault::not_optional(&other).into()),
        }
    }

    fn list(&mut self, elements: &[Element]) -> Result<CelValue, Stop> {
        self.reader().meter.allocate((1 + elements.len()) * VALUE_BYTES)?;
        let (mut items, mut has_known_length) = (Vec::with_capacity(elements.len()), true);
        for element in elements {
            let item = self.element(element)?;
            has_known_length &= !(element.is_optional && matches!(item, Some(CelValue::Unknown)));
            items.extend(item);
        }
        Ok(if has_known_length { items.into() } else { CelValue::Unknown })
    }

    fn map(&mut self, written: &[(Node, Element)]) -> Result<CelValue, Stop> {
        self.reader().meter.allocate((1 + written.len()) * 2 * VALUE_BYTES)?;
        let (mut entries, mut has_known_keys) = (Map::with_capacity(written.len()), true);
        for (key, element) in written {
            match (self.opened(key)?, self.element(element)?) {
                (CelValue::Unknown, _) => has_known_keys = false,
                (_, None) => {}
                (key, Some(value)) => {
                    let cause = format_args!("a value of type {} cannot be a key", key.type_name());
                    let new = Key::of(&key).ok_or_else(|| Fault::invalid(cause))?;
                    self.reader().meter.scan(new.length())?;
                    if entry(&entries, &key).is_some() {
                        return Err(Fault::invalid(format_args!("the key {} appears twice", key.spelt_as_key())).into());
                    }
                    entries.insert(new, value);
                }
            }
        }
        Ok(if has_known_keys { entries.into() } else { CelValue::Unknown })
    }

    /// Joining lists reads none of their items.
    fn add(&mut self, [ours, theirs]: &[Node; 2]) -> Result<CelValue, Stop> {
        match (self.opened(ours)?, self.opened(theirs)?) {
            (CelValue::List(ours), CelValue::List(theirs)) => {
                self.reader().meter.allocate((ours.len() + theirs.len()) * VALUE_BYTES)?;
                Ok(CelValue::List(ours.iter().chain(theirs.iter()).cloned().collect()))
            }
            (ours, theirs) => Ok(self.call(&[&library::ADD], &mut [ours, theirs])?),
        }
    }

    fn spell(&mut self, operand: &Node) -> Result<CelValue, Stop> {
        let value = self.value(operand)?;
        let opened = self.reader().open(value.clone())?;
        if let CelValue::Unread(written, _) = &value
            && written.is_number_or_boolean()
            && let Some(Cow::Borrowed(spelling)) = written.spelling()
        {
            return Ok(spelling.into());
        }
        Ok(self.call(&library::all().filter(|it| it.name == "string").collect::<Vec<_>>(), &mut [opened])?)
    }

    fn map_optional(&mut self, wraps: bool, [optional, body]: &[Node; 2]) -> Result<CelValue, Stop> {
        let inner = match self.opened(optional)? {
            CelValue::Optional(Some(inner)) => (*inner).clone(),
            empty @ (CelValue::Optional(None) | CelValue::Unknown) => return Ok(empty),
            other => return Err(Fault::not_optional(&other).into()),
        };
        self.state.locals.push(inner);
        let mapped = self.value(body);
        self.state.locals.pop();
        Ok(if wraps { CelValue::optional(Some(mapped?)) } else { mapped? })
    }

    fn call(&mut self, functions: &[&Function], arguments: &mut [CelValue]) -> Result<CelValue, Fault> {
        // All are read even after an unknown, since the result hangs on each of them.
        for argument in &mut *arguments {
            let unread = std::mem::replace(argument, CelValue::Unknown);
            *argument = self.reader().read_all(unread)?.unwrap_or(CelValue::Unknown);
        }
        if arguments.iter().any(|argument| matches!(argument, CelValue::Unknown)) {
            return Ok(CelValue::Unknown);
        }
        for function in functions {
            match function.call(arguments, &mut self.reader().meter) {
                Err(Fault::OtherTypes) => {}
                result => return result,
            }
        }
        Err(Fault::not_with(arguments))
    }
}
