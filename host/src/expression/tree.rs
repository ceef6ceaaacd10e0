//! An expression whose names and functions have been resolved.

use std::cmp::Ordering;
use std::ops::Range;

use super::library::Function;
use super::value::CelValue;

pub(super) struct Node {
    pub kind: Kind,
    /// Its text, but for the brackets at its ends.
    pub span: Range<usize>,
}

pub(super) enum Kind {
    Literal(CelValue),
    /// One of the names that the caller declared.
    Input(String),
    /// The variable of a comprehension, counted from the outermost.
    Local(usize),
    /// `holder.key` or `holder[key]`, or with a `?`.
    Member {
        holder: Box<Node>,
        key: Box<Node>,
        is_optional: bool,
    },
    /// `has(holder.key)`.
    Has {
        holder: Box<Node>,
        key: CelValue,
    },
    List(Vec<Element>),
    Map(Vec<(Node, Element)>),
    /// `||` if `decisive` is true, and `&&` if it is false.
    Logic {
        decisive: bool,
        sides: Box<[Node; 2]>,
    },
    /// `test ? then : otherwise`.
    Choice(Box<[Node; 3]>),
    Equals {
        negated: bool,
        sides: Box<[Node; 2]>,
    },
    /// `<` and its like, with the orderings for which it is true.
    Order {
        accepted: &'static [Ordering],
        sides: Box<[Node; 2]>,
    },
    In(Box<[Node; 2]>),
    Add(Box<[Node; 2]>),
    Size(Box<Node>),
    /// `string(...)`, which spells a number of the user's as it was written.
    Spell(Box<Node>),
    /// `optional.hasValue()`.
    HasValue(Box<Node>),
    /// `optional.orValue(other)` if it `unwraps`, and else `optional.or(other)`.
    Fallback {
        unwraps: bool,
        sides: Box<[Node; 2]>,
    },
    /// `optional.optMap(x, body)` if it `wraps`, and else `optional.optFlatMap(x, body)`.
    MapOptional {
        wraps: bool,
        sides: Box<[Node; 2]>,
    },
    Comprehension(Box<Comprehension>),
    /// The first of `functions` that takes these arguments. They share a name, and there is at least one.
    Call {
        functions: Vec<&'static Function>,
        arguments: Vec<Node>,
    },
}

/// An item of a list or the value of an entry. An optional one is left out if it is none.
pub(super) struct Element {
    pub node: Node,
    pub is_optional: bool,
}

pub(super) struct Comprehension {
    pub form: Form,
    pub range: Node,
    /// Whether it names the index or the key, and then the value. Otherwise it names a list's item or a map's key.
    pub has_two_variables: bool,
    pub filter: Option<Node>,
    pub body: Node,
}

/// What a comprehension makes of the values of its body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    All,
    Exists,
    ExistsOne,
    /// A list of them.
    List,
    /// A map from each index or key to its value.
    Map,
    /// A map with all their entries.
    Entries,
    /// The items, in the order of those values.
    Sorted,
}
