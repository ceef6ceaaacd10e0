//! What the parts of the evaluator share: the state of a walk through a tree, and the ways to ask for a node's value.

use super::fault::Stop;
use super::reader::Reader;
use super::tree::{Kind, Node};
use super::value::CelValue;
use crate::model::value::Truth;

pub(super) struct State<'a> {
    pub reader: Reader<'a>,
    /// The values of the variables in scope, the outermost first.
    pub locals: Vec<CelValue>,
}

/// Whatever evaluates the nodes inside another.
pub(super) trait Walk<'a> {
    fn state(&mut self) -> &mut State<'a>;
    /// The value of `node`, which may be unread.
    fn value(&mut self, node: &Node) -> Result<CelValue, Stop>;
    /// The value of `node`, which must be a boolean. Nothing that it allocates outlives it.
    fn truth(&mut self, node: &Node) -> Result<Truth, Stop>;

    fn reader(&mut self) -> &mut Reader<'a> {
        &mut self.state().reader
    }

    /// The value of `node`, with its top level read.
    fn opened(&mut self, node: &Node) -> Result<CelValue, Stop> {
        let value = self.value(node)?;
        self.reader().open(value).map_err(|fault| Stop::at(fault, &node.span))
    }

    /// The value of `node`, for one who only looks at it.
    #[inline]
    fn operand<'n>(&mut self, node: &'n Node) -> Result<Operand<'n>, Stop> {
        Ok(match &node.kind {
            Kind::Literal(value) => Operand::Literal(value),
            Kind::Local(slot) => Operand::Local(*slot),
            _ => Operand::Computed(self.value(node)?),
        })
    }
}

/// A value that is left where it lies. Threads share values, so even a copy that allocates nothing is slow.
pub(super) enum Operand<'n> {
    Literal(&'n CelValue),
    Local(usize),
    Computed(CelValue),
}

impl Operand<'_> {
    pub fn value<'v>(&'v self, locals: &'v [CelValue]) -> &'v CelValue {
        match self {
            Self::Literal(value) => value,
            Self::Local(slot) => &locals[*slot],
            Self::Computed(value) => value,
        }
    }
}
