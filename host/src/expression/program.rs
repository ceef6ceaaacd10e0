//! A compiled expression, and the three kinds of result that can be asked of it.

use super::compile::{Name, compile};
use super::error::{Error, SyntaxError};
use super::evaluate::Evaluator;
use super::export::export;
use super::fault::Stop;
use super::meter::Meter;
use super::optionals::may_be_optional;
use super::reader::Reader;
use super::tree::Node;
use super::value::CelValue;
use super::walk::Walk;
use crate::model::value::{Marks, Truth, Value};

/// An expression whose syntax, names and functions have been checked.
pub struct Expression {
    source: String,
    root: Node,
}

/// What one evaluation is given.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// The value of each name that was declared. It is asked only for those that are used.
    pub values: &'a dyn Fn(&str) -> CelValue,
    /// It is asked every few microseconds of work, and ends the evaluation by saying no.
    pub may_go_on: &'a dyn Fn() -> bool,
}

/// A result, and what it hangs on.
pub struct Evaluated<T> {
    /// The result.
    pub result: T,
    /// The marks of all that was read to get it.
    pub marks: Marks,
    /// The unknowns of the inputs that were met on the way.
    pub unknowns: Vec<Value>,
}

impl Expression {
    /// Checks `source`, which may use `names`.
    pub fn compile(source: &str, names: &[Name<'_>]) -> Result<Self, SyntaxError> {
        match compile(source, names, false)? {
            (_, Some(slip)) => Err(slip),
            (root, None) => Ok(Self { root, source: source.to_owned() }),
        }
    }

    /// The same for an expression that was written for another CEL, and so may compare an optional with anything.
    pub fn compile_foreign(source: &str, names: &[Name<'_>]) -> Result<Self, SyntaxError> {
        Ok(Self { root: compile(source, names, false)?.0, source: source.to_owned() })
    }

    /// The same for one of an admission policy. A call of a function that inlay lacks asks for the input `NAME()`.
    pub fn compile_for_admission(source: &str, names: &[Name<'_>]) -> Result<Self, SyntaxError> {
        Ok(Self { root: compile(source, names, true)?.0, source: source.to_owned() })
    }

    /// Whether it may have no value.
    pub fn may_be_none(&self) -> bool {
        may_be_optional(&self.root)
    }

    /// Its text.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether it is true. Any value but a boolean is an error.
    pub fn decide(&self, inputs: Inputs<'_>) -> Result<Evaluated<Truth>, Error> {
        self.run(inputs, |evaluator| evaluator.truth(&self.root))
    }

    /// Its value, with the marks of all that was read. Nothing for an optional that is none.
    pub fn compute(&self, inputs: Inputs<'_>) -> Result<Evaluated<Option<Value>>, Error> {
        self.run(inputs, |evaluator| {
            let value = evaluator.value(&self.root)?;
            let exported = export(evaluator.reader(), &value, 0)?;
            Ok(exported.map(|value| value.marked(&evaluator.reader().marks)))
        })
    }

    /// Its value in CEL's own types, unless any part of that is unknown.
    pub fn evaluate(&self, inputs: Inputs<'_>) -> Result<Evaluated<Option<CelValue>>, Error> {
        self.run(inputs, |evaluator| {
            let value = evaluator.value(&self.root)?;
            Ok(evaluator.reader().read_all(value)?)
        })
    }

    /// Its value as an input for another expression, with all still unread that it has only moved.
    pub fn hold(&self, inputs: Inputs<'_>) -> Result<Evaluated<CelValue>, Error> {
        self.run(inputs, |evaluator| evaluator.value(&self.root))
    }

    fn run<T>(
        &self,
        inputs: Inputs<'_>,
        work: impl FnOnce(&mut Evaluator<'_>) -> Result<T, Stop>,
    ) -> Result<Evaluated<T>, Error> {
        let mut evaluator = Evaluator::new(Reader::new(Meter::new(inputs.may_go_on)), inputs.values);
        let result = work(&mut evaluator);
        let Reader { marks, unknowns, .. } = evaluator.into_reader();
        let result = result.map_err(|stop| Error::new(stop, &self.source, &self.root.span, marks.secret))?;
        Ok(Evaluated { result, marks, unknowns: unknowns.into_values().collect() })
    }
}
