//! How a function is declared.

use crate::expression::fault::Fault;
use crate::expression::meter::Meter;
use crate::expression::value::CelValue;

/// It gets itself, so that one body can serve several names. Arguments of the wrong types give [`Fault::OtherTypes`].
pub(super) type Body = fn(&Function, &[CelValue], &mut Meter<'_>) -> Result<CelValue, Fault>;

pub(in crate::expression) struct Function {
    pub name: &'static str,
    /// Whether its first argument is written before it, as in `text.trim()`.
    pub is_method: bool,
    /// How it is called, as in `TEXT.split(SEPARATOR[, COUNT])`. This also says how many arguments it takes.
    pub usage: &'static str,
    /// Refuses a literal argument, at its position, that could never work.
    pub check_literal: fn(usize, &CelValue) -> Result<(), String>,
    body: Body,
}

impl Function {
    /// `usage` is `name(A, B)`, `space.name(A)` or, for a method, `A.name(B[, C])`, with each argument in capitals.
    pub(super) const fn new(usage: &'static str, body: Body) -> Self {
        let bytes = usage.as_bytes();
        let is_method = bytes[0].is_ascii_uppercase();
        let start = if is_method { position_of(bytes, b'.') + 1 } else { 0 };
        let name = usage.split_at(position_of(bytes, b'(')).0.split_at(start).1;
        Self { name, is_method, usage, check_literal: |_, _| Ok(()), body }
    }

    /// The same function, whose literal arguments are checked when it is compiled.
    pub(super) const fn checking(self, check_literal: fn(usize, &CelValue) -> Result<(), String>) -> Self {
        Self { check_literal, ..self }
    }

    /// Whether it can be called with `count` arguments, counting what a method is called on.
    pub fn takes(&self, count: usize) -> bool {
        let (_, listed) = self.usage.split_once('(').unwrap_or_default();
        let most = usize::from(self.is_method) + if listed == ")" { 0 } else { listed.split(',').count() };
        (most - listed.matches('[').count()..=most).contains(&count)
    }

    pub fn call(&self, arguments: &[CelValue], meter: &mut Meter<'_>) -> Result<CelValue, Fault> {
        (self.body)(self, arguments, meter)
    }
}

const fn position_of(bytes: &[u8], wanted: u8) -> usize {
    let mut position = 0;
    while bytes[position] != wanted {
        position += 1;
    }
    position
}
